package certify

import (
	"context"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/read/report"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// Difference is one change of meaning. Credentials are masked.
type Difference struct {
	// What says it in words: "the measure 'Sales'[Revenue] was changed".
	What   string      `json:"what"`
	Before answer.Text `json:"before"`
	After  answer.Text `json:"after"`
	// Code marks DAX, Power Query and SQL.
	Code bool `json:"code"`
}

// comparison is how two contents differ, and what could not be compared.
type comparison struct {
	catalog.Scope
	// of starts each phrase about an item upstream, which is not named since it may be hidden from the reader.
	of          string
	differences []Difference
	doubts      []string
}

func compare(ctx context.Context, s catalog.Scope, before, after Content) (*comparison, error) {
	c := &comparison{Scope: s}
	if before.Owner != "" && before.Owner != after.Owner {
		c.differences = append(c.differences, Difference{What: "its owner has gone or been replaced", Before: answer.Text(before.Owner), After: answer.Text(after.Owner)})
	}
	if err := c.contents(ctx, before, after); err != nil {
		return nil, err
	}
	return c, c.upstream(ctx, before, after)
}

// upstream compares what fed the item then with the same items now.
func (c *comparison) upstream(ctx context.Context, before, after Content) error {
	rewired := len(c.differences) > 0
	for _, was := range before.Upstream {
		c.of = "in a " + was.Kind.Noun() + " upstream, "
		if before.Kind == estate.Report && slices.Contains(before.Inputs, Input{estate.ReadsModel, was.ID}) {
			c.of = "in its model, "
		}
		switch is := after.supplier(was.ID); {
		case is == nil && rewired:
		case is == nil || is.Missing:
			c.doubt("nothing is shown by the current scan")
		case !was.Missing:
			if err := c.contents(ctx, was, *is); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *comparison) doubt(reason string) {
	if reason = c.of + reason; !slices.Contains(c.doubts, reason) {
		c.doubts = append(c.doubts, reason)
	}
}

func (c *comparison) contents(ctx context.Context, before, after Content) (err error) {
	c.inputs(before.Inputs, after.Inputs)
	if before.Late {
		c.doubt("part of its definition was first seen after it was reviewed")
	}
	if after.Doubt != "" {
		c.doubt(after.Doubt)
	}
	switch before.Kind {
	case estate.Model:
		return c.models(ctx, before, after)
	case estate.Report:
		return c.reports(ctx, before, after)
	case estate.Dataflow:
		if before.Queries != "" && after.Queries != "" {
			return c.dataflows(ctx, before, after)
		}
	}
	c.editedUnseen(before, after)
	return nil
}

func (c *comparison) editedUnseen(before, after Content) {
	if after.Modified.After(before.Modified) {
		c.doubt("it was edited on " + answer.Time(after.Modified).Short() + ", and there are no definitions from before and after to compare")
	}
}

// inputs allows for scans made with and without lineage or data source details.
func (c *comparison) inputs(before, after []Input) {
	var lost, gained []string
	for _, kind := range []estate.LinkKind{estate.ReadsSource, estate.ReadsDataflow, estate.ReadsDatamart, estate.ReadsModel, estate.Relation} {
		switch was, is := keysOf(before, kind), keysOf(after, kind); {
		case len(is) == 0:
			lost = append(lost, was...)
		// With any input known, the scan had lineage, and would have shown this one.
		case len(was) == 0 && (len(before) == 0 || kind == estate.ReadsSource || kind == estate.Relation):
			gained = append(gained, is...)
		case !slices.Equal(was, is):
			c.inputsChanged(was, is)
		}
	}
	if lost != nil && gained != nil {
		c.inputsChanged(lost, gained)
	} else if lost != nil {
		c.doubt("the scan no longer shows all that it reads")
	}
}

func (c *comparison) inputsChanged(was, is []string) {
	c.differences = append(c.differences, Difference{What: c.of + "what it reads was changed",
		Before: answer.Text(strings.Join(was, ", ")), After: answer.Text(strings.Join(is, ", "))})
}

// models compares like with like where it can, so that a definition's coming or going is no change.
func (c *comparison) models(ctx context.Context, before, after Content) error {
	was, is := versionsOf(before), versionsOf(after)
	defined, scans := before.Definition != "" && after.Definition != "", before.Schema != "" && after.Schema != ""
	if before.Definition != "" && after.Definition == "" {
		c.doubt("its definition is out of date, so its relationships cannot be compared")
	}
	switch {
	case len(is) == 0:
		c.doubt("its schema is not known now, so it cannot be compared with what was reviewed")
	case len(was) == 0:
		c.doubt("its schema was not known when it was reviewed")
	case !defined && !scans:
		return c.versions(ctx, was[0], is[0])
	}
	if defined {
		found := len(c.differences)
		if err := c.versions(ctx, was[0], is[0]); err != nil || len(c.differences) > found {
			return err
		}
	}
	if scans {
		return c.versions(ctx, was[len(was)-1], is[len(is)-1])
	}
	return nil
}

// version is a model's definition or scan.
type version struct {
	hash    string
	defined bool
}

func versionsOf(c Content) []version {
	return slices.DeleteFunc([]version{{c.Definition, true}, {c.Schema, false}}, func(v version) bool { return v.hash == "" })
}

func (c *comparison) versions(ctx context.Context, before, after version) error {
	if before == after {
		return nil
	}
	var sides [2]drift.Side
	for i, v := range []version{before, after} {
		side := drift.Side{OtherReaders: true, MaskDAX: catalog.MaskDAX}
		var err error
		if !v.defined {
			side.Model, err = scanned(ctx, c.Scope, v.hash)
		} else if parsed, failed := c.DefinitionsByHash(ctx, []string{v.hash}); failed != nil {
			err = failed
		} else if held := parsed[v.hash].Model; held != nil {
			side.Model, side.Unread = held.Model, func(tabular.PartName) bool { return len(held.Problems) > 0 }
		}
		if err != nil {
			return err
		}
		sides[i] = side
	}
	// A definition holds parts that a scan leaves out, which are not additions.
	c.take(drift.Compare(sides[0], sides[1]), before.defined == after.defined)
	return nil
}

func (c *comparison) reports(ctx context.Context, before, after Content) error {
	switch {
	case before.Definition == "" || after.Definition == "":
		c.editedUnseen(before, after)
	case before.Definition != after.Definition:
		was, err := c.reportSide(ctx, before.Definition)
		if err != nil {
			return err
		}
		is, err := c.reportSide(ctx, after.Definition)
		if err != nil {
			return err
		}
		c.take(drift.Compare(was, is), true)
	}
	return nil
}

func (c *comparison) reportSide(ctx context.Context, hash string) (drift.Side, error) {
	parsed, err := c.DefinitionsByHash(ctx, []string{hash})
	if err != nil || parsed[hash].Report == nil {
		return drift.Side{}, err
	}
	_, files, err := ingest.StoredFiles(ctx, c.View, hash)
	if err != nil {
		return drift.Side{}, err
	}
	folder, err := files.FS()
	if err != nil {
		return drift.Side{}, err
	}
	// Both versions get one identity, wherever their files were.
	same := *parsed[hash].Report
	same.Identity, same.Model = tabular.Identity{Path: "report", Name: "report"}, tabular.ModelLink{}
	logic := map[*tabular.Report]tabular.Logic{&same: report.ReadLogic(folder, parsed[hash].Report)}
	return drift.Side{Reports: []*tabular.Report{&same}, Logic: logic, MaskDAX: catalog.MaskDAX}, nil
}

func (c *comparison) dataflows(ctx context.Context, before, after Content) (err error) {
	if before.Queries == after.Queries {
		return nil
	}
	var sides [2]drift.Side
	for i, content := range []Content{before, after} {
		then := c.Scope
		if then.View, err = c.View.At(ctx, content.QueriesSeen); err != nil {
			return err
		}
		held, err := then.DataflowDefinitions(ctx, []string{content.ID})
		if err != nil {
			return err
		}
		sides[i] = drift.Side{Mashup: held[content.ID].Mashup, OtherReaders: true}
	}
	c.take(drift.Compare(sides[0], sides[1]), true)
	return nil
}

// take counts an addition to the item itself, which nobody has reviewed. Upstream, it counts only if it alters what was there.
func (c *comparison) take(result drift.Result, additionsCount bool) {
	var direct, following []Difference
	for _, change := range result.Changes {
		switch {
		case change.Severity == drift.Safe && (change.Change != drift.Added || !additionsCount || c.of != ""):
		case change.Direct:
			direct = append(direct, c.difference(change))
		default:
			following = append(following, c.difference(change))
		}
	}
	if direct == nil {
		direct = following
	}
	c.differences = append(c.differences, direct...)
	for _, unchecked := range result.NotCompared {
		if unchecked.Blind {
			c.doubt(strings.ToLower(unchecked.Reason[:1]) + strings.TrimSuffix(unchecked.Reason[1:], "."))
		}
	}
}

func (c *comparison) difference(change drift.Change) Difference {
	d := Difference{What: c.of + "the " + strings.ReplaceAll(change.Kind, "_", " ") + " " + change.Label + " was " + string(change.Change)}
	if at := slices.IndexFunc(change.Properties, func(p drift.Property) bool { return p.Code }); at >= 0 {
		d.Before, d.After, d.Code = change.Properties[at].Before, change.Properties[at].After, true
		return d
	}
	var before, after []string
	for _, p := range change.Properties {
		before, after = append(before, p.Name+": "+string(p.Before)), append(after, p.Name+": "+string(p.After))
	}
	d.Before, d.After = answer.Text(strings.Join(before, "; ")), answer.Text(strings.Join(after, "; "))
	return d
}

// summary names the first few differences.
func (c *comparison) summary() string {
	var phrases []string
	for _, d := range c.differences {
		phrases = append(phrases, d.What)
	}
	return few(phrases)
}

func few(phrases []string) string {
	const most = 5
	if len(phrases) > most {
		phrases = append(slices.Clone(phrases[:most]), answer.Number(len(phrases)-most)+" more")
	}
	return answer.List(phrases)
}
