package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/review"
)

func changedMeasure(label, before, after string) review.Row {
	return review.Row{Change: drift.Change{
		Change: drift.Changed, Kind: "measure", Label: label, Severity: drift.ChangesMeaning, Direct: true,
		Properties: []drift.Property{{Name: "expression", Before: answer.Text(before), After: answer.Text(after), Code: true}},
	}}
}

func markdownOf(t *testing.T, d review.Diff) string {
	t.Helper()
	var b strings.Builder
	if err := DiffMarkdown(&b, d); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	got := markdownOf(t, review.Diff{Rows: []review.Row{changedMeasure("a|b <i> @team [x](y) *z*\n# h", "1", "2\n```\n3")}})
	for _, want := range []string{`a\|b &lt;i&gt; @&#8288;team \[x\](y) \*z\*\\n#&#8288; h |`, "````diff\n- 1\n+ 2\n+ ```\n+ 3\n````\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	var d review.Diff
	for i := range 1000 {
		d.Rows = append(d.Rows, changedMeasure(strings.Repeat("<", 100), strings.Repeat("a\n", i), "b"))
		d.Gaps = append(d.Gaps, answer.Gap{Reason: fmt.Sprint("Gap number ", i)})
	}
	d.Summary.Tenant = []review.Reach{{Sentence: "Elsewhere.", Items: make([]review.Hit, 5000)}}
	got := markdownOf(t, d)
	if cuts := strings.Count(got, "did not fit"); len(got) > 65536 || cuts != 4 {
		t.Errorf("%d bytes, with %d sections cut short", len(got), cuts)
	}
}

func TestSideBySide(t *testing.T) {
	var b strings.Builder
	sideBySide(&b, "SUM(\n\t売上[a]\n)", "SUM(\n\tSales[b] * 1234567890\n+ \x1b\n)", Options{Width: 41})
	want := `      SUM(      |   SUM(
    -   売上[a] | +   Sales[b] * 12
                | + 34567890
                | + + \x1b
      )         |   )
`
	if b.String() != want {
		t.Errorf("got:\n%swant:\n%s", &b, want)
	}
}

func TestSARIFHasWhatTheSchemaAndGitHubRequire(t *testing.T) {
	row := changedMeasure("[a](b)", "1", "2")
	row.Location = review.Location{File: "bi/My Shop/#1.tmdl"}
	for _, d := range []review.Diff{{}, {Rows: []review.Row{row}}} {
		var b strings.Builder
		if err := DiffSARIF(&b, d, "1.0.0"); err != nil {
			t.Fatal(err)
		}
		got := strings.Join(strings.Fields(b.String()), "")
		want := []string{`"version":"2.1.0"`, `"driver":{"name":"Headwater"`, `"executionSuccessful":true`, `"results":[`}
		if len(d.Rows) > 0 {
			want = append(want, `"ruleId":"meaning","level":"warning","message":{"text":"The`, `{"uri":"bi/My%20Shop/%231.tmdl"},"region":{"startLine":1}`)
		}
		for _, part := range want {
			if !strings.Contains(got, part) {
				t.Errorf("no %s in %s", part, got)
			}
		}
		for _, text := range []string{"shortDescription", "fullDescription", "help"} {
			if strings.Count(got, `"`+text+`":{"text":"`) != len(sarifRules) {
				t.Errorf("a rule lacks its %s", text)
			}
		}
		if strings.Contains(got, "null") || strings.Contains(got, `""`) {
			t.Errorf("the schema allows no null, and GitHub no empty text: %s", got)
		}
	}
}
