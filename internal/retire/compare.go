package retire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

// How a replacement can fail to match. It is Unknown where the numbers may or may not differ.
const (
	Missing   = "missing"
	Renamed   = "renamed"
	Different = "different"
)

// Difference is one part of the old model.
type Difference struct {
	Difference string `json:"difference" table:"Difference"`
	Kind       string `json:"kind" table:"Kind"`
	Field      string `json:"field" table:"Field"`
	Reason     string `json:"reason" table:"Detail"`
	// UsedBy lists the reports known to use it. None does not mean unused.
	UsedBy []answer.Ref `json:"used_by" table:"Used by,omitempty"`
	// Properties hold the two definitions, with credentials masked.
	Properties []drift.Property `json:"properties"`
	node       fields.Node
}

type comparison struct {
	old, next *fields.Graph
	result    drift.Result
	changes   map[fields.Node][]drift.Change
	rows      []Difference
}

func folded(n fields.Node) fields.Node {
	return fields.Node{Kind: n.Kind, Table: estate.Fold(n.Table), Name: estate.Fold(n.Name)}
}

func compare(old, next *tabular.Model) *comparison {
	c := &comparison{old: trace.Fields(old), next: trace.Fields(next), changes: map[fields.Node][]drift.Change{}}
	c.result = drift.Compare(drift.Side{Model: old, OtherReaders: true, MaskDAX: catalog.MaskDAX}, drift.Side{Model: next, OtherReaders: true, MaskDAX: catalog.MaskDAX})
	for _, change := range c.result.Changes {
		switch n := (fields.Node{Kind: fields.Kind(change.Kind), Table: string(change.Table), Name: change.Name}); {
		case change.Change == drift.Added && change.Severity == drift.Safe:
		case n.Kind == fields.Column || n.Kind == fields.Measure:
			c.changes[folded(n)] = append(c.changes[folded(n)], change)
		case change.Severity != drift.Safe:
			c.addOther(change)
		}
	}
	for _, table := range old.Tables {
		for _, column := range table.Columns {
			if !strings.HasPrefix(column.Name, "RowNumber-") {
				c.addField(fields.Node{Kind: fields.Column, Table: table.Name, Name: column.Name})
			}
		}
		for _, measure := range table.Measures {
			c.addField(fields.Node{Kind: fields.Measure, Table: table.Name, Name: measure.Name})
		}
	}
	return c
}

// addOther is for tables, queries, relationships, roles and the like.
func (c *comparison) addOther(change drift.Change) {
	row := Difference{Difference: Different, Kind: change.Kind, Field: change.Label, Reason: change.Reason, Properties: change.Properties}
	switch {
	case !change.Direct:
		row.Difference = Unknown
	case change.Change == drift.Removed:
		row.Difference, row.Reason = Missing, "The replacement does not have it."
	case change.Change == drift.Added:
		row.Reason = "Only the replacement has it, and it can change the numbers."
	case change.Change == drift.Renamed:
		row.Difference, row.Reason = Renamed, "The replacement calls it "+string(change.NewName)+"."
	}
	if change.Kind == string(fields.Table) {
		row.node = fields.Node{Kind: fields.Table, Table: change.Name}
	} else if change.Kind == string(fields.Hierarchy) {
		row.node = fields.Node{Kind: fields.Hierarchy, Table: string(change.Table), Name: change.Name}
	}
	c.rows = append(c.rows, row)
}

func (c *comparison) addField(n fields.Node) {
	row := Difference{Kind: string(n.Kind), Field: n.Table + "[" + n.Name + "]", node: n}
	twin, held := c.twin(n)
	if !held {
		row.Difference, row.Reason = Missing, "The replacement does not have it."
		c.rows = append(c.rows, row)
		return
	}
	c.judge(&row, twin)
	if folded(twin) != folded(n) {
		if row.Difference != Different {
			row.Difference = Renamed
		}
		row.Reason = strings.TrimSpace("The replacement has it as " + twin.Table + "[" + twin.Name + "]. " + row.Reason)
	}
	if row.Difference != "" {
		c.rows = append(c.rows, row)
	}
}

// twin is the replacement's field of the same name, or else the one that drift takes for it.
func (c *comparison) twin(n fields.Node) (fields.Node, bool) {
	if twin, held := c.next.Spelled(n); held {
		return twin, true
	}
	table := n.Table
	for _, change := range c.result.Changes {
		if change.Kind == string(fields.Table) && change.Change == drift.Renamed && estate.SameName(change.Name, n.Table) {
			table = string(change.NewName)
		}
	}
	guess := fields.Node{Kind: n.Kind, Table: table, Name: n.Name}
	for _, change := range c.changes[folded(n)] {
		guess.Table, guess.Name = cmp.Or(string(change.NewTable), guess.Table), cmp.Or(string(change.NewName), guess.Name)
	}
	return c.next.Spelled(guess)
}

// judge goes by meaning, so the same text over other measures differs, and another layout does not.
func (c *comparison) judge(row *Difference, twin fields.Node) {
	changes := c.changes[folded(row.node)]
	at := slices.IndexFunc(changes, func(ch drift.Change) bool { return ch.Change == drift.Changed && ch.Severity != drift.Safe })
	if at >= 0 {
		row.Difference, row.Reason, row.Properties = Unknown, changes[at].Reason, changes[at].Properties
		if changes[at].Direct {
			row.Difference = Different
			return
		}
	}
	if row.node.Kind != fields.Measure {
		return
	}
	before, knownBefore := c.old.Meaning(row.node)
	after, knownAfter := c.next.Meaning(twin)
	switch {
	case !knownBefore || !knownAfter:
		row.Difference, row.Reason = Unknown, "DAX in it or under it was withheld or not understood."
	case before != after:
		row.Difference, row.Reason = Different, strings.TrimSpace("It rests on something that is defined differently. "+row.Reason)
	}
}
