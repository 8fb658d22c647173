package review

import (
	"context"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/read/report"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// stored reads one item as it was at a time.
type stored struct {
	catalog.Scope
	review  *review
	item    *store.Item
	written string
}

func (r *review) openStored(ctx context.Context, a address) (v *version, err error) {
	if r.scope == nil {
		return nil, answer.Refuse("%s is a stored version, and there is no store", a.written)
	}
	s := stored{Scope: *r.scope, review: r, written: a.written}
	if !a.at.IsZero() {
		if s.View, err = s.View.At(ctx, a.at); err != nil {
			return nil, err
		}
	}
	// A report often has its model's name, and the model is what is usually meant.
	if s.item, err = s.Resolve(ctx, catalog.ItemParams{Item: a.item, Kind: string(estate.Model)}); err != nil {
		if s.item, err = s.Resolve(ctx, catalog.ItemParams{Item: a.item}); err != nil {
			return nil, err
		}
	}
	if !s.item.Deleted.IsZero() {
		return nil, answer.Refuse("%s had been deleted by then, on %s", a.written, answer.Time(s.item.Deleted).Short())
	}
	v = &version{Project: &tabular.Project{}, excerpt: true, storedID: s.item.ID, logic: map[*tabular.Report]tabular.Logic{}}
	switch s.item.Kind {
	case estate.Model:
		return v, s.addModel(ctx, v)
	case estate.Report:
		if _, err = s.addReports(ctx, v, []*store.Item{s.item}, ""); err == nil && len(v.Reports) == 0 {
			err = answer.Refuse("no current definition is stored for the report %s; import or collect one", a.written)
		}
		return v, err
	case estate.Dataflow:
		return v, s.addDataflow(ctx, v)
	}
	return nil, answer.Refuse("%s is not a model, report or dataflow, so it has no versions to compare", a.written)
}

func identityOf(item *store.Item, logicalID string) tabular.Identity {
	return tabular.Identity{Path: item.ID, Name: item.Name, ItemID: item.ID, LogicalID: logicalID}
}

func (s stored) addModel(ctx context.Context, v *version) error {
	definitions, err := s.ModelDefinitions(ctx, []*store.Item{s.item})
	if err != nil {
		return err
	}
	held, defined := definitions[s.item.ID]
	model := &tabular.ModelDefinition{Model: &tabular.Model{}}
	switch {
	case defined && (!held.Stale || s.item.Schema == ""):
		*model = *held.Model
		if held.Stale {
			s.review.gap(GapNotChecked, "the definition of %s is stale: %s", s.written, held.StaleReason)
		}
	case s.item.Schema != "":
		if defined {
			s.review.gap(GapNotCompared, "for %s the scan was used, since its definition is stale: %s", s.written, held.StaleReason)
		}
		if err := s.EachSchema(ctx, []string{s.item.Schema}, func(_ string, scanned *tabular.Model) { model.Model = scanned }); err != nil {
			return err
		}
	}
	model.Identity = identityOf(s.item, held.LogicalID)
	v.Models = append(v.Models, model)
	graph, err := s.Downstream(ctx, s.item, false)
	if err != nil {
		return err
	}
	var readers []*store.Item
	for _, step := range graph.Steps(s.item.ID) {
		readers = append(readers, graph.Items[step.To])
	}
	v.otherReaders, err = s.addReports(ctx, v, readers, model.Path)
	v.otherReaders = v.otherReaders || len(s.ReachGaps()) > 0
	return err
}

// addReports adds the items that have a current definition, and reports whether any has none.
func (s stored) addReports(ctx context.Context, v *version, items []*store.Item, modelPath string) (lacking bool, err error) {
	definitions, err := s.ReportDefinitions(ctx, items)
	if err != nil {
		return false, err
	}
	for _, item := range items {
		held, defined := definitions[item.ID]
		if !defined || held.Stale {
			lacking = true
			continue
		}
		own := *held.Report
		own.Identity, own.Model.Path = identityOf(item, held.LogicalID), modelPath
		v.Reports = append(v.Reports, &own)
		if v.logic[&own], err = s.logicOf(ctx, held); err != nil {
			return false, err
		}
	}
	return lacking, nil
}

func (s stored) logicOf(ctx context.Context, held catalog.ReportDefinition) (tabular.Logic, error) {
	_, files, err := ingest.StoredFiles(ctx, s.View, held.Hash)
	if err != nil {
		return nil, err
	}
	folder, err := files.FS()
	if err != nil {
		return nil, err
	}
	return report.ReadLogic(folder, held.Report), nil
}

func (s stored) addDataflow(ctx context.Context, v *version) error {
	definitions, err := s.DataflowDefinitions(ctx, []string{s.item.ID})
	if err != nil {
		return err
	}
	if definitions[s.item.ID].Mashup == "" {
		return answer.Refuse("no definition is stored for the dataflow %s; import or collect one", s.written)
	}
	v.Dataflows = append(v.Dataflows, &tabular.Dataflow{Identity: identityOf(s.item, ""), Mashup: definitions[s.item.ID].Mashup})
	return nil
}
