package impact

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/fields"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// inside is the queries of a model or dataflow, with the tables that they load.
type inside struct {
	item    *store.Item
	queries *query.Document
	tables  []loadedTable
	// model is nil for a dataflow, and graph until it is needed.
	model *tabular.Model
	graph *fields.Graph
	// dax is all the model's DAX in lower case, once it is needed.
	dax string
	// rests remembers the nodes under each one, for the reports that share them.
	rests map[fields.Node][]fields.Node
}

type loadedTable struct {
	name string
	// columns is nil where they are not known.
	columns []tabular.Column
	// mayRename marks a table read in place, whose columns a scan gives only under the model's names for them.
	mayRename bool
	// origins and resolved come from the index where they can, so that only the tables that matter are traced.
	origins  []query.Origin
	resolved bool
}

func (in *inside) fields() *fields.Graph {
	if in.graph == nil {
		in.graph = trace.Fields(in.model)
	}
	return in.graph
}

// insides opens each item once.
type insides struct {
	catalog.Scope
	opened map[string]*inside
	// reports holds the definitions of the reports that have been opened.
	reports map[string]catalog.ReportDefinition
	// unused holds the definitions of models that could not be relied on.
	unused map[string]catalog.ModelDefinition
	offers offers
}

// open gives nil for an item whose definition is not held.
func (s *insides) open(ctx context.Context, item *store.Item) (*inside, error) {
	err := s.openAll(ctx, []*store.Item{item})
	return s.opened[item.ID], err
}

// openAll opens many items in a few queries, on every core.
func (s *insides) openAll(ctx context.Context, items []*store.Item) error {
	var dataflows, fresh []*store.Item
	var dataflowIDs []string
	models := map[string][]*store.Item{}
	for _, item := range items {
		if _, done := s.opened[item.ID]; done {
			continue
		}
		s.opened[item.ID], fresh = nil, append(fresh, item)
		if item.Kind == estate.Dataflow {
			dataflows, dataflowIDs = append(dataflows, item), append(dataflowIDs, item.ID)
		} else if item.Schema != "" {
			models[item.Schema] = append(models[item.Schema], item)
		}
	}
	if len(dataflows) > 0 {
		definitions, err := s.DataflowDefinitions(ctx, dataflowIDs)
		if err != nil {
			return err
		}
		for _, item := range dataflows {
			s.opened[item.ID] = insideDataflow(item, definitions[item.ID])
		}
	}
	// Only a schema with tables has a summary.
	summaries, err := s.View.Traces(ctx, slices.Collect(maps.Keys(models)))
	if err != nil {
		return err
	}
	var mu sync.Mutex
	err = s.EachSchema(ctx, slices.Collect(maps.Keys(summaries)), func(hash string, model *tabular.Model) {
		for _, item := range models[hash] {
			in := insideModel(item, model, summaries[hash])
			mu.Lock()
			s.opened[item.ID] = in
			mu.Unlock()
		}
	})
	if err != nil {
		return err
	}
	return s.openDefinitions(ctx, fresh)
}

func insideModel(item *store.Item, model *tabular.Model, summary trace.Summary) *inside {
	// The service may list parts in any order, and the path shown must not depend on it.
	slices.SortStableFunc(model.Tables, func(a, b tabular.Table) int { return cmp.Compare(a.Name, b.Name) })
	in := &inside{item: item, model: model}
	for i := range model.Tables {
		table := &model.Tables[i]
		slices.SortStableFunc(table.Columns, func(a, b tabular.Column) int { return cmp.Compare(a.Name, b.Name) })
		slices.SortStableFunc(table.Measures, func(a, b tabular.Measure) int { return cmp.Compare(a.Name, b.Name) })
		if trace.Loaded(table) {
			inPlace := len(table.Sources) == 0 || query.LanguageOf(table.Sources[0]) == query.BareName
			named := slices.ContainsFunc(table.Columns, func(c tabular.Column) bool { return c.SourceColumn != "" })
			in.tables = append(in.tables, indexed(loadedTable{name: table.Name, columns: table.Columns, mayRename: inPlace && !named}, summary))
		}
	}
	in.queries = trace.Queries(model)
	return in
}

func indexed(table loadedTable, summary trace.Summary) loadedTable {
	for _, read := range summary.Reads {
		if read.Table == table.name {
			table.origins = append(table.origins, read.Origin)
		}
	}
	table.resolved = !slices.Contains(summary.Unresolved, table.name)
	return table
}

func insideDataflow(item *store.Item, definition estate.DataflowModel) *inside {
	if !definition.Describes(&item.Item) {
		return nil
	}
	in := &inside{item: item, queries: query.ParseSection(definition.Mashup)}
	for _, entity := range definition.Entities {
		table := loadedTable{name: entity.Name}
		for _, attribute := range entity.Attributes {
			table.columns = append(table.columns, tabular.Column{Name: attribute.Name})
		}
		in.tables = append(in.tables, table)
	}
	if len(in.tables) == 0 {
		for _, name := range in.queries.Names() {
			in.tables = append(in.tables, loadedTable{name: name})
		}
	}
	for i := range in.tables {
		result := in.queries.Trace(in.tables[i].name)
		in.tables[i].origins, in.tables[i].resolved = result.Origins, result.Resolved
	}
	slices.SortStableFunc(in.tables, func(a, b loadedTable) int { return cmp.Compare(a.name, b.name) })
	return in
}

// loadedAs gives the names under which a table holds one of its query's outputs.
func (t loadedTable) loadedAs(output string) (names []string) {
	if len(t.columns) == 0 {
		return []string{output}
	}
	for i := range t.columns {
		if c := &t.columns[i]; trace.Stored(c) && strings.EqualFold(trace.SourceName(c), output) {
			names = append(names, c.Name)
		}
	}
	return names
}
