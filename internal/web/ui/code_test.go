package ui

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func coloured(c *Code) (marked []string) {
	for _, piece := range c.Pieces {
		if piece.Class != "" {
			marked = append(marked, piece.Class+" "+strings.TrimSpace(piece.Text))
		}
	}
	return marked
}

func TestCodeIsColoured(t *testing.T) {
	for _, c := range []struct {
		code *Code
		want []string
	}{
		{DAX(`VAR x = SUM ( Sales[Net] ) // "no"` + "\n" + `RETURN x & "--" & 2`),
			[]string{"keyword VAR", "function SUM", "reference Sales", "reference [Net]", `comment // "no"`, "keyword RETURN", `text "--"`, "number 2"}},
		{M(`let #"A b" = Sql.Database("s") /* in */ in 1`),
			[]string{"keyword let", `reference #"A b"`, "function Sql.Database", `text "s"`, "comment /* in */", "keyword in", "number 1"}},
		{Compare("[Cost] + [Freight]", "[Cost]").Before, []string{"removed + [Freight]"}},
	} {
		if got := coloured(c.code); !slices.Equal(got, c.want) {
			t.Errorf("%s is coloured %q, want %q", c.code, got, c.want)
		}
	}
}

func TestColouringKeepsAnyTextWhole(t *testing.T) {
	texts := rapid.StringMatching(`[a1][a-cA-C0-9 \n"'\[\]()/*#@.é-]{0,30}[a1]`)
	for seed := range 300 {
		text, other := texts.Example(seed), texts.Example(seed+1)
		d := Compare(text, other)
		if got := []string{DAX(text).String(), M(text).String(), d.Before.String(), d.After.String()}; !slices.Equal(got, []string{text, text, text, other}) {
			t.Fatalf("%q and %q came out as %q", text, other, got)
		}
	}
}

func TestAChartDrawsUnknownUnlikeZero(t *testing.T) {
	chart := NewChart("Views", "view", []Point{{"Mon", new(0)}, {"Tue", nil}, {"Wed", new(30)}})
	zero, unknown, tall := chart.Bars[0], chart.Bars[1], chart.Bars[2]
	if zero.Height != 0 || zero.Unknown || !unknown.Unknown || unknown.Tip != "Tue: unknown" || tall.Height != 75 || chart.Lines[2].Text != "40" {
		t.Errorf("the chart is %+v", chart)
	}
}
