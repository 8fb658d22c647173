package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// The states of an item's definition.
const (
	DefinitionCurrent = "current"
	DefinitionStale   = "stale"
	// DefinitionPartial is current, but some of its files could not be read.
	DefinitionPartial = "partial"
	DefinitionNone    = "none"
)

// DefinitionsParams narrows the list of definitions.
type DefinitionsParams struct {
	Item  string `query:"item" arg:"[ITEM]" doc:"a workspace, a model with its reports, or one item"`
	Kind  string `query:"kind" doc:"only this kind: model, report or dataflow"`
	State string `query:"state" doc:"only this state: current, stale, partial or none"`
}

// DefinitionList has a row for each model, report and dataflow.
type DefinitionList = answer.Answer[DefinitionsSummary, DefinitionRow]

// DefinitionsSummary counts the items by state, whichever state is listed.
type DefinitionsSummary struct {
	Current int `json:"current"`
	Stale   int `json:"stale"`
	Partial int `json:"partial"`
	None    int `json:"none"`
}

// Narrate gives the counts.
func (s DefinitionsSummary) Narrate() []string {
	held := s.Current + s.Stale + s.Partial
	line := fmt.Sprintf("Definitions are held for %s of %s", answer.Number(held), answer.Count(held+s.None, "item"))
	if held == 0 {
		return []string{line + ". Add some with headwater import or headwater collect --definitions."}
	}
	return []string{fmt.Sprintf("%s: %s current, %s stale and %s partly read.", line, answer.Number(s.Current), answer.Number(s.Stale), answer.Number(s.Partial))}
}

// DefinitionRow is an item and its definition.
type DefinitionRow struct {
	ID          string      `json:"id"`
	Kind        answer.Text `json:"kind" table:"Kind"`
	Name        answer.Text `json:"name" table:"Name"`
	WorkspaceID answer.Text `json:"workspace_id"`
	Workspace   answer.Text `json:"workspace" table:"Workspace"`
	State       string      `json:"state" table:"State"`
	Format      answer.Text `json:"format"`
	Observed    answer.Time `json:"observed" table:"As of,omitempty"`
	DatedBy     answer.Text `json:"dated_by"`
	Origin      answer.Text `json:"origin" table:"From,omitempty"`
	Hash        answer.Text `json:"hash"`
	// Reason says why a definition is stale, partial or, where the service has said, missing.
	Reason answer.Text `json:"reason" table:"Reason,omitempty"`
}

// ListDefinitions says which items have a definition, from where, and whether it still holds.
func ListDefinitions(ctx context.Context, s Scope, p DefinitionsParams) (DefinitionList, error) {
	a := NewAnswer[DefinitionsSummary, DefinitionRow](s)
	counts := map[string]*int{DefinitionCurrent: &a.Summary.Current, DefinitionStale: &a.Summary.Stale, DefinitionPartial: &a.Summary.Partial, DefinitionNone: &a.Summary.None}
	state := strings.ToLower(p.State)
	if state != "" && counts[state] == nil {
		return a, answer.Refuse("--state takes current, stale, partial or none, not %q", p.State)
	}
	items, workspaces, err := s.definable(ctx, p)
	if err != nil {
		return a, err
	}
	refusals, err := s.View.DefinitionRefusals(ctx)
	if err != nil {
		return a, err
	}
	const perLook = 2000 // bounds the parsed definitions in memory
	for chunk := range slices.Chunk(items, perLook) {
		rows, err := s.definitionRows(ctx, chunk)
		if err != nil {
			return a, err
		}
		for _, item := range chunk {
			row := rows[item.ID]
			row.ID, row.Kind, row.Name, row.State = item.ID, answer.Text(item.Kind), answer.Text(item.Name), cmp.Or(row.State, DefinitionNone)
			row.WorkspaceID, row.Workspace = answer.Text(item.WorkspaceID), answer.Text(workspaces.Name(item.WorkspaceID))
			if row.State == DefinitionNone {
				row.Reason = answer.Text(refusals[item.ID].Reason)
			}
			if *counts[row.State]++; state == "" || state == row.State {
				a.Rows = append(a.Rows, row)
			}
		}
	}
	return a, nil
}

// definable gives the items that the parameters mean, in the order of rows.
func (s Scope) definable(ctx context.Context, p DefinitionsParams) ([]*store.Item, Workspaces, error) {
	canHave := []estate.Kind{estate.Model, estate.Report, estate.Dataflow}
	kind, err := s.ParseKind(ctx, p.Kind)
	if err != nil {
		return nil, nil, err
	}
	if kind != "" && !slices.Contains(canHave, kind) {
		return nil, nil, answer.Refuse("only models, reports and dataflows have definitions")
	}
	items, err := s.around(ctx, p.Item, kind)
	if err != nil {
		return nil, nil, err
	}
	items = slices.DeleteFunc(items, func(i *store.Item) bool { return !slices.Contains(canHave, i.Kind) || kind != "" && i.Kind != kind })
	workspaces := Workspaces{}
	err = workspaces.Load(ctx, s.View, items)
	slices.SortFunc(items, func(a, b *store.Item) int {
		return cmp.Or(cmp.Compare(a.Kind.Rank(), b.Kind.Rank()), CompareNames(workspaces.Name(a.WorkspaceID), workspaces.Name(b.WorkspaceID)),
			CompareNames(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return slices.CompactFunc(items, func(a, b *store.Item) bool { return a.ID == b.ID }), workspaces, err
}

// around gives a workspace's items, a model and its reports, one item, or with no name all items.
func (s Scope) around(ctx context.Context, name string, kind estate.Kind) ([]*store.Item, error) {
	if name == "" {
		items, err := s.View.Items(ctx, kind)
		if err != nil {
			return nil, err
		}
		return Ordinary(ctx, s.View, items)
	}
	item, err := s.Resolve(ctx, ItemParams{Item: name, Kind: string(kind)})
	if err != nil && kind != "" {
		item, err = s.Resolve(ctx, ItemParams{Item: name})
	}
	if err != nil {
		return nil, err
	}
	var others []*store.Item
	switch item.Kind {
	case estate.Workspace:
		others, err = s.View.InWorkspaces(ctx, []string{item.ID})
	case estate.Model:
		others, err = s.View.Dependants(ctx, []string{item.ID})
		others = slices.DeleteFunc(others, func(i *store.Item) bool { return i.Kind != estate.Report })
	case estate.Report, estate.Dataflow:
	default:
		return nil, answer.Refuse("%q is no model, report, dataflow or workspace, so it has no definition", item.Label())
	}
	if err == nil {
		others, err = Ordinary(ctx, s.View, others)
	}
	return append(others, item), err
}

func (s Scope) definitionRows(ctx context.Context, items []*store.Item) (map[string]DefinitionRow, error) {
	rows := map[string]DefinitionRow{}
	for _, kind := range []estate.Kind{estate.Model, estate.Report} {
		err := s.eachDefinition(ctx, kind, items, func(id string, d Definition, parsed ingest.Parsed) {
			row := DefinitionRow{
				Format: answer.Text(parsed.Format()), Observed: answer.Time(d.Observed), DatedBy: answer.Text(d.DatedBy),
				Origin: answer.Text(d.Origin), Hash: answer.Text(d.Hash),
			}
			row.State, row.Reason = stateOf(d, parsed.Problems())
			rows[id] = row
		})
		if err != nil {
			return nil, err
		}
	}
	dataflows, err := ingest.HeldDataflows(ctx, s.View, items)
	for _, item := range items {
		if d, found := dataflows[item.ID]; found && d.Mashup != "" {
			row := DefinitionRow{State: DefinitionCurrent, Format: "m", Observed: answer.Time(d.Observed), Hash: answer.Text(d.Hash)}
			if !d.Describes(&item.Item) {
				row.State, row.Reason = DefinitionStale, answer.Text(ingest.OlderThan(d.Modified, "modified", item.Modified))
			}
			rows[item.ID] = row
		}
	}
	return rows, err
}

func stateOf(d Definition, problems []tabular.Problem) (state string, reason answer.Text) {
	switch {
	case d.Stale:
		return DefinitionStale, answer.Text(d.StaleReason)
	case len(problems) > 0:
		return DefinitionPartial, answer.Text(fmt.Sprintf("%s could not be read; the first is %s", answer.Count(len(problems), "part"), problems[0]))
	}
	return DefinitionCurrent, ""
}

// DefinitionVersionsSummary counts the versions.
type DefinitionVersionsSummary struct {
	Versions int `json:"versions"`
}

// Narrate gives the count.
func (s DefinitionVersionsSummary) Narrate() []string {
	return []string{"Found " + answer.Count(s.Versions, "stored version") + "."}
}

// DefinitionVersionRow is one content that a definition has had.
type DefinitionVersionRow struct {
	ID          string      `json:"id"`
	Kind        answer.Text `json:"kind" table:"Kind"`
	Name        answer.Text `json:"name" table:"Name"`
	WorkspaceID answer.Text `json:"workspace_id"`
	Workspace   answer.Text `json:"workspace" table:"Workspace"`
	Since       answer.Time `json:"since" table:"First seen"`
	Observed    answer.Time `json:"observed" table:"Last seen"`
	DatedBy     string      `json:"dated_by" table:"Dated by"`
	Origin      answer.Text `json:"origin" table:"From"`
	Hash        string      `json:"hash"`
}

// ListDefinitionVersions lists each item's versions, oldest first.
func ListDefinitionVersions(ctx context.Context, s Scope, p DefinitionsParams) (answer.Answer[DefinitionVersionsSummary, DefinitionVersionRow], error) {
	a := NewAnswer[DefinitionVersionsSummary, DefinitionVersionRow](s)
	if p.State != "" {
		return a, answer.Refuse("--state is about an item's present definition, so it does not go with --versions")
	}
	items, workspaces, err := s.definable(ctx, p)
	if err != nil {
		return a, err
	}
	versions, err := s.DefinitionVersions(ctx, items)
	for _, item := range items {
		for _, v := range versions[item.ID] {
			a.Rows = append(a.Rows, DefinitionVersionRow{
				item.ID, answer.Text(item.Kind), answer.Text(item.Name), answer.Text(item.WorkspaceID), answer.Text(workspaces.Name(item.WorkspaceID)),
				answer.Time(v.Since), answer.Time(v.Observed), v.DatedBy, answer.Text(v.Origin), v.Hash,
			})
		}
	}
	a.Summary.Versions = len(a.Rows)
	return a, err
}
