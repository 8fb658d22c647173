package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// How a definition found its item.
const (
	byFlag       = "--item"
	byID         = "id"
	byLogicalID  = "logical id"
	byConnection = "connection"
	byName       = "name"
)

// match is what is known of which item a definition belongs to.
type match struct {
	item *store.Item
	by   string
	// candidates are what it could be, while item is nil.
	candidates []*store.Item
	// failure says why it is not to be stored.
	failure string
}

// settle takes the candidates if there are any, and the item if there is just one.
func (m *match) settle(by string, candidates []*store.Item) bool {
	if len(candidates) > 0 {
		m.by, m.candidates = by, candidates
	}
	if len(candidates) == 1 {
		m.item = candidates[0]
	}
	return len(candidates) > 0
}

// matcher finds the scanned items of definitions, and never guesses.
type matcher struct {
	// items are the models, reports and dataflows that can have a definition.
	items      []*store.Item
	workspaces map[string]string
	logical    map[string][]string
	// item and workspace are the flags.
	item, workspace string
}

func newMatcher(ctx context.Context, view *store.View, item, workspace string) (*matcher, error) {
	m := &matcher{workspaces: map[string]string{}, item: strings.TrimSpace(item), workspace: strings.TrimSpace(workspace)}
	items, err := view.Items(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, i := range items {
		if i.Kind == estate.Workspace && i.Live() {
			m.workspaces[i.ID] = i.Name
		} else if i.Live() && i.CopyOf == "" && (i.Kind == estate.Model || i.Kind == estate.Report || i.Kind == estate.Dataflow) {
			m.items = append(m.items, i)
		}
	}
	m.logical, err = view.ItemsByLogicalID(ctx)
	return m, err
}

func only(items []*store.Item, keep func(*store.Item) bool) (kept []*store.Item) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (m *matcher) isWorkspace(id, text string) bool {
	given, _ := idIn(text, "")
	return id == given || estate.SameName(m.workspaces[id], text)
}

// eligible lists the items of a definition's kind that pass a test, in the workspace if one was given.
func (m *matcher) eligible(f *foundDefinition, test func(*store.Item) bool) []*store.Item {
	return only(m.items, func(i *store.Item) bool {
		sameType := i.Kind != estate.Report || i.Type == "" || i.Paginated() == f.paginated
		return i.Kind == f.Kind && sameType && test(i) && (m.workspace == "" || m.isWorkspace(i.WorkspaceID, m.workspace))
	})
}

func (m *matcher) isFlagged(i *store.Item) bool {
	id, _ := idIn(m.item, "")
	return i.ID == id || estate.SameName(i.Name, m.item) || estate.SameName(m.workspaces[i.WorkspaceID]+"/"+i.Name, m.item)
}

func (f *foundDefinition) isNamed(i *store.Item) bool {
	return f.identity.Name != "" && estate.SameName(i.Name, f.identity.Name)
}

// matchAll lets models and their reports settle each other's doubts.
func (m *matcher) matchAll(found []*foundDefinition) {
	found = slices.DeleteFunc(slices.Clone(found), func(f *foundDefinition) bool { return f.failure != "" })
	doubt := m.checkFlags(found)
	for _, f := range found {
		if f.failure = doubt; doubt == "" {
			m.matchAlone(f, found)
		}
	}
	for range 2 {
		for _, f := range found {
			if f.Kind == estate.Report && doubt == "" {
				m.matchByModel(f)
				m.matchModelOf(f)
			}
		}
	}
	for _, f := range found {
		if f.failure == "" && f.item == nil {
			f.failure = m.whyUnmatched(f)
		} else if f.isNamesakeOnly() {
			f.item, f.failure = nil, "the one report of that name is not on the model that came with it; if it is the same report, say so with --item"
		}
	}
	refuseRivals(found)
}

// checkFlags says why the flags cannot be followed. Then nothing is attached, since the user meant something else.
func (m *matcher) checkFlags(found []*foundDefinition) string {
	known := m.workspace == ""
	for id := range m.workspaces {
		known = known || m.isWorkspace(id, m.workspace)
	}
	switch {
	case len(m.workspaces) == 0:
		return "no scan is stored yet, so there is no item to attach it to; import or collect one first"
	case !known:
		return fmt.Sprintf("no stored workspace matches --workspace %q", m.workspace)
	case m.item != "" && !slices.ContainsFunc(found, func(f *foundDefinition) bool { return len(m.flagged(f, found)) > 0 }):
		return fmt.Sprintf("--item %q matches no stored item of this kind, or there are several definitions and none has its name", m.item)
	}
	return ""
}

// flagged gives the items that --item means, if it is meant for this definition: the only one of its kind, or one with that name.
func (m *matcher) flagged(f *foundDefinition, all []*foundDefinition) []*store.Item {
	if m.item == "" {
		return nil
	}
	alone := !slices.ContainsFunc(all, func(other *foundDefinition) bool {
		return other.Kind == f.Kind && other.paginated == f.paginated && other.identity.Name != f.identity.Name
	})
	return m.eligible(f, func(i *store.Item) bool { return m.isFlagged(i) && (alone || f.isNamed(i)) })
}

func (m *matcher) matchAlone(f *foundDefinition, all []*foundDefinition) {
	id, logical := estate.NormalID(f.identity.ItemID), estate.NormalID(f.identity.LogicalID)
	_ = f.settle(byFlag, m.flagged(f, all)) ||
		f.settle(byID, m.eligible(f, func(i *store.Item) bool { return i.ID == id || i.ID == logical })) ||
		f.settle(byLogicalID, m.eligible(f, func(i *store.Item) bool { return slices.Contains(m.logical[logical], i.ID) })) ||
		f.settle(byName, m.eligible(f, func(i *store.Item) bool { return !i.System && f.isNamed(i) }))
}

// linkedModels gives the ids of the scanned models that a report's definition points to.
func (m *matcher) linkedModels(f *foundDefinition) (ids []string) {
	switch {
	case f.link.ID != "":
		return []string{estate.NormalID(f.link.ID)}
	case f.link.Path != "" && f.model != nil && f.model.item != nil:
		return []string{f.model.item.ID}
	}
	for _, i := range m.items {
		if f.link.Name != "" && i.Kind == estate.Model && estate.SameName(i.Name, f.link.Name) && (f.link.Workspace == "" || m.isWorkspace(i.WorkspaceID, f.link.Workspace)) {
			ids = append(ids, i.ID)
		}
	}
	return ids
}

// matchByModel tells reports of one name apart by their model. Any report may share a model, so that alone only suggests candidates.
func (m *matcher) matchByModel(f *foundDefinition) {
	if f.item != nil {
		return
	}
	models := m.linkedModels(f)
	bound := func(i *store.Item) bool {
		return slices.ContainsFunc(modelsOf(i), func(id string) bool { return slices.Contains(models, id) })
	}
	if f.by == "" {
		f.candidates = m.eligible(f, bound)
	} else {
		f.settle(byConnection, only(f.candidates, bound))
	}
}

// matchModelOf finds a model from the report that came with it. Another name counts only if the report's match is certain.
func (m *matcher) matchModelOf(report *foundDefinition) {
	model := report.model
	if model == nil || model.item != nil || model.failure != "" {
		return
	}
	ids := m.linkedModels(report)
	if report.item != nil && report.link.Path != "" {
		ids = modelsOf(report.item)
	}
	linked := func(i *store.Item) bool { return slices.Contains(ids, i.ID) }
	if model.by != "" {
		model.settle(byConnection, only(model.candidates, linked))
	} else if report.by == byFlag || report.by == byID {
		model.settle(byConnection, m.eligible(model, linked))
	}
}

// isNamesakeOnly reports whether a report has its item's name and yet, as its project shows, another model.
func (f *foundDefinition) isNamesakeOnly() bool {
	if f.by != byName || f.item == nil || f.link.Path == "" || f.model == nil || f.model.item == nil {
		return false
	}
	bound := modelsOf(f.item)
	return len(bound) > 0 && !slices.Contains(bound, f.model.item.ID)
}

func (m *matcher) whyUnmatched(f *foundDefinition) string {
	if f.by != "" {
		return fmt.Sprintf("it could be any of %d items; choose with --item or --workspace", len(f.candidates))
	}
	if f.export != nil {
		return fmt.Sprintf("it does not say which dataflow it is about, and none is named %q; import it with --item", f.identity.Name)
	}
	place := ""
	if m.workspace != "" {
		place = " in " + m.workspace
	}
	return fmt.Sprintf("no stored %s%s is named %q; say which it is with --item", f.Kind.Noun(), place, f.identity.Name)
}

// refuseRivals fails different definitions that claim one item, unless dates in their paths make them its history.
func refuseRivals(found []*foundDefinition) {
	claims := map[string][]*foundDefinition{}
	for _, f := range found {
		if f.item != nil {
			claims[f.item.ID] = append(claims[f.item.ID], f)
		}
	}
	for _, rivals := range claims {
		for _, f := range rivals {
			at := slices.IndexFunc(rivals, func(other *foundDefinition) bool {
				history := f.DatedBy == datedByPath && other.DatedBy == datedByPath && !f.At.Equal(other.At)
				same := f.packed.Hash != "" && f.packed.Hash == other.packed.Hash
				return other != f && !history && !same && f.export == nil
			})
			if at >= 0 {
				f.failure = fmt.Sprintf("%s defines the same item differently; import only the one that is published", rivals[at].Origin)
			}
		}
	}
}

// describe lists items as their id and Workspace/Name.
func (m *matcher) describe(items []*store.Item) []string {
	lines := make([]string, len(items))
	for n, i := range items {
		lines[n] = fmt.Sprintf("%s  %s/%s", i.ID, m.workspaces[i.WorkspaceID], i.Name)
	}
	slices.Sort(lines)
	return lines
}
