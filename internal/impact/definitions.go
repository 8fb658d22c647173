package impact

import (
	"context"
	"maps"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

// The kinds of gap about definitions.
const (
	gapFieldsNotChecked = "fields_not_checked"
	gapIncomplete       = "incomplete_definition"
)

// openDefinitions fetches the reports' definitions, and opens models by theirs where those are fresh and whole.
func (s *insides) openDefinitions(ctx context.Context, items []*store.Item) error {
	if len(items) == 0 {
		return nil
	}
	// An app's copy has a row only when it differs from its original, whose definition it would be given.
	reports, err := s.ReportDefinitions(ctx, slices.DeleteFunc(slices.Clone(items), func(i *store.Item) bool { return i.CopyOf != "" }))
	if err != nil {
		return err
	}
	maps.Copy(s.reports, reports)
	models, err := s.ModelDefinitions(ctx, items)
	for _, item := range items {
		switch d, held := models[item.ID]; {
		case !held:
		case d.Stale || len(d.Model.Problems) > 0:
			s.unused[item.ID] = d
		default:
			model := sortable(d.Model.Model)
			s.opened[item.ID] = insideModel(item, model, trace.Summarise(model))
		}
	}
	return err
}

// sortable copies the lists that are sorted here, since definitions are shared.
func sortable(shared *tabular.Model) *tabular.Model {
	model := *shared
	model.Tables = slices.Clone(model.Tables)
	for i := range model.Tables {
		table := &model.Tables[i]
		table.Columns, table.Measures = slices.Clone(table.Columns), slices.Clone(table.Measures)
	}
	return &model
}

// addDefinitionGaps says how far definitions took the answer. It must see the items that are about to be dropped.
func (c *change) addDefinitionGaps() {
	var scanned, undefined int
	defined := false
	for _, id := range append([]string{c.graph.Root.ID}, c.graph.Order...) {
		item, h, in := c.graph.Items[id], c.harms[id], c.opened[id]
		switch {
		case h == nil:
		case h.report != nil:
			defined = true
			c.addReportGaps(item, h)
		case h.effect == "":
		case item.Kind == estate.Report:
			undefined++
		case in != nil && in.model != nil && in.model.RelationshipsKnown:
			defined = true
		case item.Kind == estate.Model:
			scanned++
		}
		if h != nil && item.Kind == estate.Model {
			c.addModelGaps(item, h)
		}
	}
	if !defined {
		c.gap(gapFieldsNotChecked, "", "a scan shows neither which fields a report uses nor a model's relationships, so a relationship on a lost column would break unseen")
		return
	}
	if undefined > 0 {
		c.gap(gapFieldsNotChecked, "", "the fields of %s were not checked, for want of a definition of the report or of its model", answer.Count(undefined, "report"))
	}
	if scanned > 0 {
		c.gap(gapFieldsNotChecked, "", "for %s only a scan could be used, which shows no relationships, sort orders, calculation items or format strings", answer.Count(scanned, "semantic model"))
	}
}

func (c *change) addModelGaps(item *store.Item, h *harm) {
	name := catalog.Describe(item, c.graph.Workspaces)
	if d, held := c.unused[item.ID]; held && d.Stale {
		c.gaps = append(c.gaps, d.StaleGap(item, c.graph.Workspaces))
	} else if held {
		c.gap(gapIncomplete, item.ID, "the definition of %s was not used, since %s could not be read in full", name, d.Model.Problems[0].File)
	}
	for node, f := range h.fates {
		if node.Kind == fields.SecurityFilter && f.effect == LosesField {
			c.gap("security_filter", item.ID, "a security filter of %s would break, and its role's members may then lose everything built on that model", name)
			break
		}
	}
}

func (c *change) addReportGaps(item *store.Item, h *harm) {
	name, d := catalog.Describe(item, c.graph.Workspaces), c.reports[item.ID]
	if d.Stale {
		c.gaps = append(c.gaps, d.StaleGap(item, c.graph.Workspaces))
	} else if h.report.doubt != "" {
		c.gap(gapIncomplete, item.ID, "%s may use more than is listed: %s", name, h.report.doubt)
	}
	for _, limit := range d.Report.Limits {
		c.gap("report_limit", item.ID, "in %s, %s", name, limit)
	}
	if h.effect == "" {
		c.ruledOut = append(c.ruledOut, item)
	}
}

// doubtTiles keeps the dashboards of a report that its definition rules out, since a tile has its own copy of the visual's query.
func (r *ripple) doubtTiles(g *catalog.Graph, model, report *store.Item) {
	from := r.harms[model.ID]
	for _, step := range g.Steps(report.ID) {
		if item := g.Items[step.To]; item.Kind == estate.Dashboard {
			reason := "has a tile from " + catalog.Describe(report, nil) + ", which keeps the fields that it had when it was pinned"
			r.harm(item).raise(from.uncheckedEffect(), false, reason, from.route().into(item))
		}
	}
}

// uncheckedEffect is what a model's harm does to a reader whose fields are not known.
func (h *harm) uncheckedEffect() Effect {
	if h.reached {
		return FieldsNotChecked
	}
	return NotChecked
}

// doubtApp keeps a report that its definition rules out, unless every app has taken it since it was last saved.
func (r *ripple) doubtApp(ctx context.Context, model, report *store.Item) error {
	if r.copies[model.ID] == nil {
		graph, err := r.Downstream(ctx, model, true)
		if err != nil {
			return err
		}
		r.copies[model.ID] = slices.DeleteFunc(slices.Collect(maps.Values(graph.Items)), func(i *store.Item) bool { return i.CopyOf == "" })
	}
	behind := func(copied *store.Item) bool {
		return copied.CopyOf == report.ID && (report.Modified.IsZero() || copied.Modified.Before(report.Modified))
	}
	if from := r.harms[model.ID]; slices.ContainsFunc(r.copies[model.ID], behind) {
		r.harm(report).raise(from.uncheckedEffect(), false, "does not use it as it is now, but an app may show an older version", from.route().into(report))
	}
	return nil
}
