package certify

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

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
	// Meaning is drift's hash of a model.
	Meaning string `json:"meaning"`
	// Schema, Definition and Queries are the hashes of a model's scan, a model's or report's files, and a dataflow's export.
	Schema      string    `json:"schema"`
	Definition  string    `json:"definition"`
	Queries     string    `json:"queries"`
	QueriesSeen time.Time `json:"queries_seen"`
	Modified    time.Time `json:"modified"`
	Inputs      []Input   `json:"inputs"`
	// Model is a report's.
	Model *Content `json:"model"`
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
	sub.content.Meaning = drift.Meaning(sub.tables)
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
				sub.content.Model = &sub.model.content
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

// learn fills in what was not known at the review, so that later versions have something to be compared with.
func (c *Content) learn(now Content) (learnt bool) {
	if c.Schema == "" && now.Schema != "" {
		c.Schema, learnt = now.Schema, true
	}
	if c.Definition == "" && now.Definition != "" {
		c.Definition, learnt = now.Definition, true
	}
	if c.Queries == "" && now.Queries != "" {
		c.Queries, c.QueriesSeen, learnt = now.Queries, now.QueriesSeen, true
	}
	known := slices.Clone(c.Inputs)
	for _, in := range now.Inputs {
		if len(keysOf(known, in.Kind)) == 0 {
			c.Inputs, learnt = append(c.Inputs, in), true
		}
	}
	switch {
	case now.Model == nil:
	case c.Model == nil:
		c.Model, learnt = now.Model, true
	case c.Model.learn(*now.Model):
		learnt = true
	}
	return learnt
}

func keysOf(inputs []Input, kind estate.LinkKind) (keys []string) {
	for _, in := range inputs {
		if in.Kind == kind {
			keys = append(keys, in.Key)
		}
	}
	return keys
}
