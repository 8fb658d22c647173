package drift_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/lang/m"
	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/testenv"
)

func TestMain(tests *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "6", "rapid.checks": "10", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(tests.Run())
}

// scrambler rewrites a model without changing what it means.
type scrambler struct{ *rapid.T }

func shuffled[T any](s scrambler, list []T, each func(*T)) []T {
	list = rapid.Permutation(list).Draw(s.T, "order")
	for i := range list {
		each(&list[i])
	}
	return list
}

// pad puts filler in at some offsets, which are in order.
func (s scrambler) pad(text string, offsets []int) string {
	filler := rapid.SampledFrom([]string{"", " ", "\r\n\t", " /* note */ ", " // note\n"}).Draw(s.T, "filler")
	var out strings.Builder
	done := 0
	for _, at := range offsets {
		if at > done {
			out.WriteString(text[done:at] + filler)
			done = at
		}
	}
	return out.String() + text[done:]
}

func (s scrambler) dax(text string) string {
	tree, problems := dax.Parse(text)
	var starts []int
	dax.Walk(tree, func(e dax.Expr) bool {
		starts = append(starts, e.Range().Start)
		return problems == nil
	})
	return s.pad(text, starts)
}

func (s scrambler) m(text string) string {
	var ends []int
	for token := range m.Tokens(text) {
		if token.Kind == m.Comma || token.Kind == m.LeftParen || token.Kind == m.Equal {
			ends = append(ends, token.End)
		}
	}
	return s.pad(text, ends)
}

func (s scrambler) table(t *tabular.Table) {
	t.LineageTag += "x"
	t.Columns = shuffled(s, t.Columns, func(c *tabular.Column) { c.LineageTag, c.Expression = c.LineageTag+"x", s.dax(c.Expression) })
	t.Measures = shuffled(s, t.Measures, func(c *tabular.Measure) { c.LineageTag, c.Expression = "", s.dax(c.Expression) })
	t.Hierarchies = shuffled(s, t.Hierarchies, func(*tabular.Hierarchy) {})
	t.Partitions = shuffled(s, t.Partitions, func(p *tabular.Partition) {
		switch p.Kind {
		case tabular.MPartition:
			p.Expression = s.m(p.Expression)
		case tabular.CalculatedPartition:
			p.Expression = s.dax(p.Expression)
		}
	})
}

func (s scrambler) model(model tabular.Model) *tabular.Model {
	model.Tables = shuffled(s, model.Tables, s.table)
	model.Relationships = shuffled(s, model.Relationships, func(r *tabular.Relationship) { r.Name += "-redrawn" })
	model.Expressions = shuffled(s, model.Expressions, func(e *tabular.Expression) { e.Text = s.m(e.Text) })
	model.Functions = shuffled(s, model.Functions, func(f *tabular.Function) { f.Expression = s.dax(f.Expression) })
	model.Roles = shuffled(s, model.Roles, func(r *tabular.Role) {
		r.Filters = shuffled(s, r.Filters, func(f *tabular.Filter) { f.Expression = s.dax(f.Expression) })
	})
	return &model
}

func TestReformattedAndReorderedShowsNothing(t *testing.T) {
	check := func(t *testing.T, model *tabular.Model) {
		hash := drift.Meaning(model)
		rapid.Check(t, func(t *rapid.T) {
			other := scrambler{t}.model(*model)
			if r := drift.Compare(drift.Side{Model: model}, drift.Side{Model: other}); len(r.Changes)+len(r.NotCompared) > 0 || len(r.Ignored) == 0 {
				t.Fatalf("changes %v, not compared %v, ignored %v", r.Changes, r.NotCompared, r.Ignored)
			}
			if drift.Meaning(other) != hash {
				t.Fatal("the hash changed")
			}
		})
	}
	t.Run("shop", func(t *testing.T) { check(t, edited(t)) })
	for _, name := range []string{"salessense", "dax-functions-svg", "contoso-composite"} {
		t.Run(name, func(t *testing.T) {
			p, err := project.Open(testenv.Shared(t, "samples/models/projects/"+name))
			if err != nil {
				t.Fatal(err)
			}
			check(t, p.Models[0].Model)
		})
	}
}
