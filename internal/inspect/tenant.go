package inspect

import (
	"cmp"
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/usage"
)

const (
	defaultQuietDays = 90
	gapNoDefinition  = "no_definition"
)

// FieldParams says whose fields are asked about.
type FieldParams struct {
	Item string `query:"item" arg:"[ITEM]" doc:"a model, a report for its model, or a workspace (default: the whole tenant)"`
	Kind string `query:"kind" doc:"which kind of item is meant, where several share the name"`
	Days int    `query:"days" doc:"how many days of activity must show no reader outside the reports (default 90)"`
}

// Fields lists the tables, columns and measures of stored models, with their use across the tenant.
func Fields(ctx context.Context, s catalog.Scope, p FieldParams) (Definition, error) {
	in, err := inspectTenant(ctx, s, p, func(Field) bool { return true })
	return in.Definition, err
}

// UnusedFields lists those that provably nothing uses.
func UnusedFields(ctx context.Context, s catalog.Scope, p FieldParams) (Definition, error) {
	in, err := inspectTenant(ctx, s, p, func(f Field) bool { return f.Verdict == Unused })
	return in.Definition, err
}

// BrokenFields lists the references to fields that do not exist.
func BrokenFields(ctx context.Context, s catalog.Scope, p FieldParams) (BrokenReferences, error) {
	in, err := inspectTenant(ctx, s, p, func(Field) bool { return false })
	return in.Broken(), err
}

// census holds what a tenant says of the readers of its models.
type census struct {
	survey
	tenant    *catalog.Loaded
	tally     *usage.Tally
	consumers map[string][]estate.Consumer
	// unclear holds, by workspace, why something there may read any of its models.
	unclear map[string]string
	strays  []stray
	// defined marks the items that have a definition.
	defined map[string][]store.DefinitionVersion
}

// inspectTenant takes one model at a time, and keeps only the rows that are wanted.
func inspectTenant(ctx context.Context, s catalog.Scope, p FieldParams, keep func(Field) bool) (*Inspection, error) {
	in := &Inspection{Definition: catalog.NewAnswer[DefinitionSummary, Field](s)}
	c, err := newCensus(ctx, s, p.Days)
	if err != nil {
		return in, err
	}
	models, named, err := c.models(ctx, p)
	if err != nil {
		return in, err
	}
	passed := 0
	for _, model := range models {
		graph, err := c.tenant.Downstream(ctx, model, false)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return in, err
		}
		if !named && c.defined[model.ID] == nil && !slices.ContainsFunc(graph.Steps(model.ID), func(step catalog.Step) bool { return c.defined[step.To] != nil }) {
			passed++
			continue
		}
		before := len(in.Rows)
		if err := c.inspect(ctx, in, graph); err != nil {
			return in, err
		}
		in.Rows = in.Rows[:before+len(slices.DeleteFunc(in.Rows[before:], func(f Field) bool { return !keep(f) }))]
	}
	if passed > 0 {
		c.gaps = append(c.gaps, answer.Gap{Kind: gapNoDefinition, Reason: catalog.Sentence("left out: %s with no definition of their own or of a report. "+
			"Import the projects, or collect definitions", answer.Count(passed, "model"))})
	}
	in.Gaps = append(in.Gaps, c.gaps...)
	in.finish(len(models) > 1)
	return in, nil
}

func newCensus(ctx context.Context, s catalog.Scope, days int) (*census, error) {
	c := &census{survey: survey{Scope: s, workspaces: catalog.Workspaces{}, gaps: s.ReachGaps()}, unclear: map[string]string{}}
	log, err := usage.Open(ctx, s, cmp.Or(days, defaultQuietDays))
	if err != nil {
		return nil, err
	}
	if c.tenant, err = s.Load(ctx); err != nil {
		return nil, err
	}
	for _, item := range ofKind(c.tenant.Items, estate.Workspace) {
		c.workspaces[item.ID] = item
	}
	if c.tally, err = log.Tally(ctx, c.tenant.Items); err != nil {
		return nil, err
	}
	if c.consumers, err = s.OutsideConsumers(ctx); err != nil {
		return nil, err
	}
	if c.defined, err = s.DefinitionVersions(ctx, slices.Concat(ofKind(c.tenant.Items, estate.Model), ofKind(c.tenant.Items, estate.Report))); err != nil {
		return nil, err
	}
	c.gaps = append(c.gaps, log.Gaps...)
	c.unreadGaps(c.tenant.Items)
	return c, c.findUnclear(ctx)
}

// models lists those that are asked about, and says whether the one model was named.
func (c *census) models(ctx context.Context, p FieldParams) (models []*store.Item, named bool, err error) {
	models = ofKind(c.tenant.Items, estate.Model)
	if p.Item == "" && p.Kind != "" {
		return nil, false, answer.Refuse("--kind says which ITEM is meant, so it needs one")
	}
	if p.Item != "" {
		item, err := c.Resolve(ctx, catalog.ItemParams{Item: p.Item, Kind: p.Kind})
		if err != nil {
			return nil, false, err
		}
		models = slices.DeleteFunc(models, func(model *store.Item) bool {
			behind := item.Kind == estate.Report && slices.ContainsFunc(item.Links, func(l estate.Link) bool { return l.Target == model.ID })
			return !behind && model.ID != item.ID && model.WorkspaceID != item.ID
		})
		if named = item.Kind != estate.Workspace; named && len(models) == 0 {
			return nil, false, answer.Refuse("%s has no model that is held; name a model, a report or a workspace", c.describe(item))
		}
	}
	if !named {
		models, err = catalog.Ordinary(ctx, c.tenant, models)
	}
	slices.SortFunc(models, func(a, b *store.Item) int {
		return cmp.Or(catalog.CompareNames(c.workspaces.Name(a.WorkspaceID), c.workspaces.Name(b.WorkspaceID)), catalog.CompareNames(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return models, named, err
}

// inspect adds the model at the root of a walk downstream.
func (c *census) inspect(ctx context.Context, in *Inspection, graph *catalog.Graph) error {
	item := graph.Root
	s := &subject{InModel: InModel{Model: cmp.Or(item.Name, item.ID), ModelID: answer.Text(item.ID), Workspace: answer.Text(c.workspaces.Name(item.WorkspaceID))}}
	if err := c.define(ctx, s, item); err != nil {
		return err
	}
	if s.ModelDefinition == nil {
		c.gaps = append(c.gaps, catalog.SchemaGap(item, c.workspaces))
		return nil
	}
	if err := c.addDependants(ctx, s, graph); err != nil {
		return err
	}
	if err := c.doubtOutside(ctx, s, item); err != nil {
		return err
	}
	in.add(s)
	return nil
}

// define gives a subject its fresh definition, or else what the scan shows, or else its stale definition.
func (c *census) define(ctx context.Context, s *subject, item *store.Item) error {
	definitions, err := c.ModelDefinitions(ctx, []*store.Item{item})
	d, held := definitions[item.ID]
	if err != nil || held && !d.Stale {
		s.ModelDefinition = d.Model
		return err
	}
	if held {
		c.gaps = append(c.gaps, d.StaleGap(item, c.workspaces))
		s.doubt("its definition is stale")
		partial := *d.Model.Model
		partial.RelationshipsKnown = false
		s.ModelDefinition = &tabular.ModelDefinition{Model: &partial}
	} else {
		s.doubt("its definition is not held, and a scan shows no relationships, sort orders, hierarchies or calculation items")
	}
	if item.Schema == "" {
		return nil
	}
	return c.EachSchema(ctx, []string{item.Schema}, func(_ string, scanned *tabular.Model) {
		if len(scanned.Tables) > 0 {
			s.ModelDefinition = &tabular.ModelDefinition{Model: scanned}
		}
	})
}
