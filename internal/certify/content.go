package certify

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// Content is what the store held of an item at one time. An empty field was not known.
type Content struct {
	ID   string      `json:"id"`
	Kind estate.Kind `json:"kind"`
	// Meaning is drift's hash of a model, or of a report's model.
	Meaning string `json:"meaning"`
	// Owner is empty for a report, whose scan names only who made or edited it.
	Owner string `json:"owner"`
	// Schema, Definition and Queries are the hashes of a model's scan, a model's or report's files, and a dataflow's export.
	Schema      string    `json:"schema"`
	Definition  string    `json:"definition"`
	Queries     string    `json:"queries"`
	QueriesSeen time.Time `json:"queries_seen"`
	Modified    time.Time `json:"modified"`
	Inputs      []Input   `json:"inputs"`
	// Blanks counts the expressions that Schema lacks, and Withheld says that it has none.
	Blanks   int  `json:"blanks"`
	Withheld bool `json:"withheld"`
	// Doubt says why a model may have changed although its hashes have not.
	Doubt string `json:"doubt"`
	// Late marks content of which part was first seen after the review.
	Late bool `json:"late"`
	// Upstream are the models, dataflows and datamarts that feed it at any distance. Missing marks one in no current scan.
	Upstream []Content `json:"upstream"`
	Missing  bool      `json:"missing"`
}

// Input is something that the scan's lineage says an item reads.
type Input struct {
	Kind estate.LinkKind `json:"kind"`
	// Key is an item's id, or where a data source points, since its id changes with its gateway.
	Key string `json:"key"`
}

// subject is an item with all that is stored of it now.
type subject struct {
	*store.Item
	content Content
	// tables is a model's current definition, or else its scan. It is nil if neither has tables.
	tables *tabular.Model
	// doubt says why tables may be out of date or incomplete.
	doubt string
	// report and dataflow are nil unless they are current.
	report   *tabular.Report
	dataflow *estate.DataflowModel
	// model is a report's, if that is in a scan.
	model *subject
}

func load(ctx context.Context, s catalog.Scope, item *store.Item) (*subject, error) {
	sub := &subject{Item: item, content: Content{ID: item.ID, Kind: item.Kind, Modified: item.Modified}}
	links := slices.DeleteFunc(slices.Clone(item.Links), func(l estate.Link) bool { return l.FromQuery || l.Target == "" })
	var ids []string
	for _, link := range links {
		ids = append(ids, link.Target)
	}
	targets, err := s.View.ByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	sub.content.Inputs = inputsOf(links, targets)
	if item.Kind != estate.Report {
		sub.content.Owner = approval.Person(item.Owner)
	}
	switch item.Kind {
	case estate.Model:
		err = sub.loadModel(ctx, s)
	case estate.Report:
		err = sub.loadReport(ctx, s, targets)
	case estate.Dataflow:
		err = sub.loadDataflow(ctx, s)
	}
	return sub, err
}

func inputsOf(links []estate.Link, targets map[string]*store.Item) (inputs []Input) {
	unnamed := false
	for _, link := range links {
		switch target := targets[link.Target]; {
		case link.Kind == estate.Copies || link.Kind == estate.Pushes:
		case link.Kind != estate.ReadsSource:
			inputs = append(inputs, Input{link.Kind, link.Target})
		case target == nil || target.Connection == nil:
			unnamed = true
		default:
			inputs = append(inputs, Input{link.Kind, strings.ToLower(target.Connection.Connector + " " + target.Connection.Name())})
		}
	}
	if unnamed { // the rest of the list would look like a change
		inputs = slices.DeleteFunc(inputs, func(in Input) bool { return in.Kind == estate.ReadsSource })
	}
	slices.SortFunc(inputs, func(a, b Input) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key)) })
	return slices.Compact(inputs)
}

func scanned(ctx context.Context, s catalog.Scope, hash string) (model *tabular.Model, err error) {
	if hash != "" {
		err = s.EachSchema(ctx, []string{hash}, func(_ string, found *tabular.Model) { model = found })
	}
	return model, err
}

func (sub *subject) loadModel(ctx context.Context, s catalog.Scope) error {
	schema, err := scanned(ctx, s, sub.Schema)
	if err != nil {
		return err
	}
	if schema != nil && len(schema.Tables) > 0 {
		sub.tables, sub.content.Schema = schema, sub.Schema
		sub.content.Blanks, sub.content.Withheld = blanks(schema), withheld(schema)
		if sub.SchemaProblem != "" {
			sub.doubt = "the service says that its scanned schema may be out of date"
		}
	}
	definitions, err := s.ModelDefinitions(ctx, []*store.Item{sub.Item})
	if held, defined := definitions[sub.ID]; defined && !held.Stale {
		sub.tables, sub.content.Definition, sub.doubt = held.Model.Model, held.Hash, ""
		if len(held.Model.Problems) > 0 {
			sub.doubt = "part of its definition could not be read"
		}
	}
	sub.content.Meaning, sub.content.Doubt = drift.Meaning(sub.tables), sub.doubt
	if sub.tables != nil && withheld(sub.tables) {
		sub.content.Doubt = "the scan lacks its expressions, so a new definition of a measure would not show"
	}
	return err
}

func (sub *subject) loadReport(ctx context.Context, s catalog.Scope, targets map[string]*store.Item) error {
	definitions, err := s.ReportDefinitions(ctx, []*store.Item{sub.Item})
	if err != nil {
		return err
	}
	if held, defined := definitions[sub.ID]; defined && !held.Stale {
		sub.report, sub.content.Definition = held.Report, held.Hash
	}
	for _, in := range sub.content.Inputs {
		if model := targets[in.Key]; in.Kind == estate.ReadsModel && model != nil && model.Kind == estate.Model && model.Live() {
			if sub.model, err = load(ctx, s, model); err == nil {
				sub.content.Meaning = sub.model.content.Meaning
			}
			return err
		}
	}
	return nil
}

func (sub *subject) loadDataflow(ctx context.Context, s catalog.Scope) error {
	definitions, err := s.DataflowDefinitions(ctx, []string{sub.ID})
	held := definitions[sub.ID]
	if err != nil || !held.Describes(&sub.Item.Item) {
		return err
	}
	facts, err := s.View.Facts(ctx, estate.DataflowDefinition, []string{sub.ID})
	sub.dataflow, sub.content.Queries, sub.content.QueriesSeen = &held, facts[sub.ID].Hash, facts[sub.ID].Seen
	return err
}

// blanks counts the expressions and queries that a scan left out.
func blanks(schema *tabular.Model) (n int) {
	for _, t := range schema.Tables {
		if len(t.Sources) == 0 {
			n++
		}
		for _, m := range t.Measures {
			if m.Expression == "" {
				n++
			}
		}
		for _, c := range t.Columns {
			if c.Calculated && c.Expression == "" {
				n++
			}
		}
	}
	return n
}
