package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/scan"
	"github.com/headwater-bi/headwater/internal/store"
)

// Profile is the answer to Show: the item, then one row per part of it.
type Profile = answer.Answer[ProfileSummary, PartRow]

// ProfileSummary is everything known about one item.
type ProfileSummary struct {
	ListRow
	State       answer.Text `json:"state"`
	Created     answer.Time `json:"created"`
	ModifiedBy  answer.Text `json:"modified_by"`
	CertifiedBy answer.Text `json:"certified_by"`
	CapacityID  answer.Text `json:"capacity_id"`
	GatewayID   answer.Text `json:"gateway_id"`
	ProfileFacts
	// Upstream and Downstream are the nearest neighbours.
	Upstream   []answer.Ref `json:"upstream"`
	Downstream []answer.Ref `json:"downstream"`
	// Access is null if the scan was made without access lists.
	Access *[]AccessEntry `json:"access"`
}

// AccessEntry is one line of an item's own access list.
type AccessEntry struct {
	Principal string      `json:"principal"`
	Name      answer.Text `json:"name"`
	Type      answer.Text `json:"type"`
	Right     answer.Text `json:"right"`
	Guest     bool        `json:"guest"`
}

// Show describes one item.
func Show(ctx context.Context, s Scope, p ItemParams) (Profile, error) {
	a := NewAnswer[ProfileSummary, PartRow](s)
	item, err := s.Resolve(ctx, p)
	if err != nil {
		return a, err
	}
	up, err := s.Upstream(ctx, item, false)
	if err != nil {
		return a, err
	}
	down, err := s.Downstream(ctx, item, false)
	if err != nil {
		return a, err
	}
	size, err := s.addParts(ctx, &a, item, up)
	if err != nil {
		return a, err
	}
	labels, err := s.Labels(ctx)
	if err != nil {
		return a, err
	}
	a.Summary = ProfileSummary{
		ListRow: s.listRow(item, up.Workspaces, size, labels), State: answer.Text(item.State),
		Created: answer.Time(item.Created), ModifiedBy: answer.Text(item.ModifiedBy), CertifiedBy: answer.Text(item.CertifiedBy),
		CapacityID: answer.Text(item.CapacityID), Upstream: up.neighbours(), Downstream: down.neighbours(),
	}
	if item.Connection != nil {
		a.Summary.GatewayID = answer.Text(item.Connection.GatewayID)
	}
	if err := s.addAccess(ctx, &a, item); err != nil {
		return a, err
	}
	if err := s.addFacts(ctx, &a, item, up.Workspaces[item.WorkspaceID]); err != nil {
		return a, err
	}
	a.Gaps = answer.SortGaps(slices.Concat(a.Gaps, up.MissingGaps(), unnamedLabelGaps(labels, []*store.Item{item})))
	return a, nil
}

func (g *Graph) neighbours() []answer.Ref {
	var refs []answer.Ref
	for _, step := range g.Steps(g.Root.ID) {
		refs = append(refs, RefTo(g.Items[step.To]))
	}
	slices.SortFunc(refs, func(a, b answer.Ref) int {
		return cmp.Or(estate.Kind(a.Kind).Rank()-estate.Kind(b.Kind).Rank(), CompareNames(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return refs
}

// MissingGaps lists where a walk upstream could not go on.
func (g *Graph) MissingGaps() []answer.Gap {
	var gaps []answer.Gap
	for id, item := range g.Items {
		what := Describe(item, g.Workspaces)
		var reason string
		switch {
		case g.Missing[id] && !item.Live():
			reason = Sentence("%s was deleted by %s", what, item.Deleted.Format("2006-01-02"))
		case g.Missing[id] || item.Kind == "":
			reason = Sentence("%s is in no scan, so its own sources are unknown", what)
		case item.Live() && item.Unlinked():
			reason = Sentence("%s names no source or upstream item, so where its data comes from is unknown", what)
		case item.LinksUnread:
			reason = Sentence("a dependency of %s could not be read", what)
		default:
			continue
		}
		gaps = append(gaps, answer.Gap{Kind: GapMissingItem, Subject: answer.Text(id), Reason: reason})
	}
	return gaps
}

func (s Scope) addAccess(ctx context.Context, a *Profile, item *store.Item) error {
	if item.WorkspaceID == "" {
		return nil
	}
	grants, known, err := s.Access(ctx, item)
	if err != nil {
		return err
	}
	if !known {
		a.Gaps = append(a.Gaps, answer.Gap{Kind: "access_unknown", Subject: answer.Text(item.ID), Reason: "The scan holds no access list for it."})
		return nil
	}
	entries := make([]AccessEntry, len(grants))
	for i, g := range grants {
		entries[i] = AccessEntry{g.ID, answer.Text(g.Name), answer.Text(g.Type), answer.Text(g.Right), g.Guest}
	}
	a.Summary.Access = &entries
	return nil
}

// Access returns an item's own access list. known is false if the scan has none.
func (s Scope) Access(ctx context.Context, item *store.Item) (grants []estate.Grant, known bool, err error) {
	hashes, err := s.View.Evidence(ctx, estate.Workspace, []string{item.WorkspaceID})
	if err != nil || hashes[item.WorkspaceID] == "" {
		return nil, false, err
	}
	evidence, err := s.View.Blob(ctx, hashes[item.WorkspaceID])
	if err != nil {
		return nil, false, err
	}
	return scan.Access(jsondoc.Valid(evidence), item.ID)
}

// Narrate lists the facts that are known.
func (p ProfileSummary) Narrate() []string {
	lines := []string{fmt.Sprintf("%s (%s)", cmp.Or(string(p.Name), p.ID), estate.Kind(p.Kind).Noun())}
	fact := func(label string, parts ...string) {
		if value := strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ", "); value != "" {
			lines = append(lines, fmt.Sprintf("  %-12s %s", label, value))
		}
	}
	fact("Description", string(p.Description))
	fact("Id", p.ID)
	fact("Workspace", string(p.Workspace))
	fact("Type", string(p.Type))
	fact("State", string(p.State))
	fact("Owner", string(p.Owner))
	fact("Endorsement", string(p.Endorsement), string(p.CertifiedBy))
	fact("Label", string(cmp.Or(p.Label, p.LabelID)))
	fact("Created", p.Created.Short())
	fact("Modified", p.Modified.Short(), string(p.ModifiedBy))
	fact("Deleted", p.Deleted.Short())
	fact("Copy of", string(p.CopyOf))
	fact("Capacity", string(cmp.Or(p.Capacity, p.CapacityID)))
	fact("Gateway", string(p.GatewayID))
	p.narrate(fact)
	if p.Misconfigured {
		fact("Problem", "the service lists it as misconfigured")
	}
	fact("Address", string(p.URL))
	if p.Tables != nil {
		fact("Schema", answer.Count(*p.Tables, "table"), answer.Count(*p.Columns, "column"), answer.Count(*p.Measures, "measure"))
	}
	fact("Reads", nameOrCount(p.Upstream))
	if p.Kind == answer.Text(estate.Workspace) {
		fact("Holds", nameOrCount(p.Downstream))
	} else {
		fact("Read by", nameOrCount(p.Downstream))
	}
	if p.Access != nil {
		label := "Access"
		for _, e := range *p.Access {
			fact(label, fmt.Sprintf("%s (%s)", estate.Principal{ID: e.Principal, Name: string(e.Name)}.Label(), cmp.Or(e.Right, "right unknown")))
			label = ""
		}
	}
	return lines
}

// nameOrCount names a few items and counts many.
func nameOrCount(refs []answer.Ref) string {
	const few = 6
	names, counts := []string{}, map[string]int{}
	for _, ref := range refs {
		names = append(names, fmt.Sprintf("%s (%s)", ref, estate.Kind(ref.Kind).Noun()))
		counts[string(ref.Kind)]++
	}
	if len(refs) > few {
		return CountKinds(counts)
	}
	return strings.Join(names, ", ")
}
