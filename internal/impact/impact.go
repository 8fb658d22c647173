// Package impact answers what breaks if an item changes, and whom to tell.
package impact

import (
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// Params names what is going to change.
type Params struct {
	catalog.ItemParams
	All     bool `query:"all" doc:"include deleted and system items and app copies"`
	Summary bool `query:"summary" doc:"write one paragraph for a change request, without the table"`
}

// Impact is the answer to Assess: one row per item downstream.
type Impact = answer.Answer[Summary, Row]

// Affected is the verdict on an item that depends on the changed one.
const Affected = "affected"

// Row is one dependent item.
type Row struct {
	Risk Level `json:"risk" table:"Risk"`
	catalog.Entry
	CrossWorkspace bool        `json:"cross_workspace" table:"Cross-workspace,omitempty,alert"`
	Modified       answer.Time `json:"modified" table:"Modified,omitempty"`
	ModifiedBy     answer.Text `json:"modified_by"`
	Verdict        string      `json:"verdict"`
	RiskReason     string      `json:"risk_reason"`
	// Path runs from the changed item to this one.
	Path    answer.Path `json:"path" table:"Path"`
	Tiles   []string    `json:"tiles"`
	InApp   bool        `json:"in_app"`
	Deleted answer.Time `json:"deleted" table:"Deleted,omitempty"`
}

// assessment is what both the items and the people of an impact are drawn from.
type assessment struct {
	catalog.Scope
	graph    *catalog.Graph
	impact   Impact
	contacts []Contact
}

// Assess lists what depends on an item.
func Assess(ctx context.Context, s catalog.Scope, p Params) (Impact, error) {
	a, err := assess(ctx, s, p)
	if err != nil {
		return Impact{}, err
	}
	return a.impact, nil
}

func assess(ctx context.Context, s catalog.Scope, p Params) (*assessment, error) {
	root, err := subject(ctx, s, p.ItemParams, p.All)
	if err != nil {
		return nil, err
	}
	graph, err := s.Downstream(ctx, root, p.All)
	if err != nil {
		return nil, err
	}
	a := &assessment{Scope: s, graph: graph, impact: catalog.NewAnswer[Summary, Row](s)}
	a.addRows()
	a.findContacts()
	a.summarise()
	if err := a.addGaps(ctx); err != nil {
		return nil, err
	}
	a.impact.Gaps = answer.SortGaps(a.impact.Gaps)
	a.narrate(p.Summary)
	return a, nil
}

// subject takes an app's copy, which is what an app's address names, to mean its original.
func subject(ctx context.Context, s catalog.Scope, p catalog.ItemParams, all bool) (*store.Item, error) {
	item, err := s.Resolve(ctx, p)
	if err != nil || item.CopyOf == "" || all {
		return item, err
	}
	found, err := s.View.ByID(ctx, []string{item.CopyOf})
	if original := found[item.CopyOf]; original != nil && original.Live() {
		return original, err
	}
	return item, err
}

func (a *assessment) addRows() {
	g := a.graph
	tiles := map[string][]string{}
	for id := range g.Items {
		for _, step := range g.Steps(id) {
			if len(step.Tiles) > 0 {
				tiles[step.To] = catalog.MergeTiles(tiles[step.To], step.Tiles)
			}
		}
	}
	rows := make([]*Row, len(g.Order))
	for i, id := range g.Order {
		item := g.Items[id]
		rows[i] = &Row{
			Entry: a.Entry(item, g.Workspaces), CrossWorkspace: item.WorkspaceID != g.Root.WorkspaceID,
			Modified: answer.Time(item.Modified), ModifiedBy: answer.Text(item.ModifiedBy), Verdict: Affected,
			Path: g.Path(id), Tiles: tiles[id], InApp: g.InApp[id], Deleted: answer.Time(item.Deleted),
		}
		rows[i].Risk, rows[i].RiskReason = rateItem(a.Settings.Risk, g.Root, item)
	}
	slices.SortFunc(rows, func(x, y *Row) int {
		if x.Risk != y.Risk {
			return y.Risk.rank() - x.Risk.rank()
		}
		return x.Compare(&y.Entry)
	})
	a.impact.Rows = make([]Row, len(rows))
	for i, row := range rows {
		a.impact.Rows[i] = *row
	}
}

func (a *assessment) summarise() {
	g := a.graph
	t := tally(g)
	sum := &a.impact.Summary
	*sum = Summary{
		Item: a.Entry(g.Root, g.Workspaces), Dependants: len(g.Order), Kinds: t.kinds,
		Reports: t.kinds[string(estate.Report)], OtherWorkspaces: len(t.otherWorkspaces), Certified: t.certified,
		People: len(a.contacts), SystemItems: g.SystemItems, ScanAgeDays: a.DaysOld(), Partial: a.Incomplete(),
	}
	sum.Risk, sum.RiskReasons = rate(a.Settings.Risk, t)
}
