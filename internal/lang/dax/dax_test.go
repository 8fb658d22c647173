package dax

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// valid pairs a text with its canonical form, which shows the tree.
func valid() [][2]string {
	return [][2]string{
		{`sum ( Sales [Amount] )`, `SUM('sales'[amount])`},
		{`'Bob''s'[a]]b] & "say ""hi"""`, `('bob''s'[a]]b] & "say ""hi""")`},
		{"1 -- [a]\r\n+ 2 // [b]\n+ /* [c] \n -- */ 3", `(1 + 2 + 3)`},
		{`"-- /* [a]" & [b -- c]`, `("-- /* [a]" & [b -- c])`},
		{`1 + 2 * 3 ^ 4 & 5 = 6 && 7 || 8`, `(((((1 + (2 * (3 ^ 4))) & 5) = 6) && 7) || 8)`},
		{`((1 - 2)) - (3 - 4)`, `(1 - 2 - (3 - 4))`},
		{`-2 ^ 2 * +3`, `((- (2 ^ 2)) * (+ 3))`},
		{`2 ^ -1`, `(2 ^ (- 1))`},
		{`not [a] in {1, 2} && NOT([b])`, `((NOT ([a] IN {1,2})) && (NOT [b]))`},
		{`([a], [b]) IN {(1, "x"), (2, "y")}`, `(([a],[b]) IN {(1,"x"),(2,"y")})`},
		{`007 + .50 + 1. + 1E+3 == dt"2024-02-29"`, `((7 + 5e-01 + 1e+00 + 1e+03) == dt"2024-02-29")`},
		{`t.dist.2t(VAR.P(T[x]), @Freedom)`, `T.DIST.2T(VAR.P('t'[x]),@freedom)`},
		{`Orders[Day].[Year] + [Day] . [Month]`, `('orders'[day].[year] + [day].[month])`},
		{`RANKX(T, [m], , DESC,)`, `RANKX('t',[m],,'desc',)`},
		{`DATATABLE("a", STRING, {{"x", }, {, 1}})`, `DATATABLE("a",'string',{{"x",},{,1}})`},
		{`IF(true, TRUE(), 'true')`, `IF(TRUE(),TRUE(),'true')`},
		{`var T = T var b = VAR T = 1 RETURN T return COUNTROWS(t) + b + COUNTROWS('T')`,
			`(VAR 't' VAR (VAR 1 RETURN $2) RETURN (COUNTROWS($1) + $3 + COUNTROWS('t')))`},
		{`1 + VAR a = Sales RETURN [m]`, `(1 + (VAR 'sales' RETURN [m]))`},
		{"\ufeffEtà[Città]\u00a0+ Outlet[Returned]", `('età'[città] + 'outlet'[returned])`},
		{`() => 1`, `(=> 1)`},
		{`(a : scalar INT64 val, t : TABLE, c = (2)) => My.Rate(a, t) * c`,
			`(PARAMETER SCALAR INT64 VAL  PARAMETER TABLE  PARAMETER 2 => (MY.RATE($1,$2) * $3))`},
	}
}

func TestParse(t *testing.T) {
	for _, c := range valid() {
		e, problems := Parse(c[0])
		if got := Canonical(e, nil); got != c[1] || problems != nil {
			t.Errorf("%s\n got %s %v\nwant %s", c[0], got, problems, c[1])
		}
	}
}

type invalidCase struct{ text, problem, fields string }

func invalid() []invalidCase {
	return []invalidCase{
		{"", "1:1 expected a value", ""},
		{"SUM(T[a]", "1:9 expected )", "a"},
		{"[é] +\r\n  * [b]", "2:3 expected a value", "é b"},
		{"IF([a]; [b]; [c]) + [d]", "1:7 expected a comma or a closing bracket", "a b c d"},
		{"[a]) + [b]", "1:4 expected an operator or the end", "a b"},
		{"VAR x = [a] [b] VAR = [c] RETURN [d]", "1:13 expected VAR or RETURN", "a b c d"},
		{"VAR x = [a]", "1:12 expected RETURN", "a"},
		{"F([a], \"open [b]", "1:8 a string is not closed", "a"},
		{"[a] /* [b]", "1:5 a comment is not closed", "a"},
		{"{[a], ()}", "1:8 expected a value", "a"},
		{"let Source = Sql.Database(\"s\") in Source", "1:5 expected an operator or the end", ""},
		{strings.Repeat("F(", 100_000) + "[a]", "1:801 the expression is nested too deeply", "a"},
		{strings.Repeat("- ", 100_000) + "[a]", "1:801 the expression is nested too deeply", "a"},
	}
}

func TestInvalidTextKeepsItsFieldsAndSaysWhere(t *testing.T) {
	for _, c := range invalid() {
		e, problems := Parse(c.text)
		if len(problems) == 0 {
			t.Errorf("%.40q parsed", c.text)
			continue
		}
		if got := fmt.Sprintf("%d:%d %s", problems[0].Line, problems[0].Column, problems[0].Reason); got != c.problem {
			t.Errorf("%.40q: problem %q, want %q", c.text, got, c.problem)
		}
		var fields []string
		Walk(e, func(e Expr) bool {
			if f, ok := e.(*Field); ok {
				fields = append(fields, f.Name)
			}
			return true
		})
		if got := strings.Join(fields, " "); got != c.fields {
			t.Errorf("%.40q: fields %q, want %q", c.text, got, c.fields)
		}
	}
}

func TestWalkReachesEveryKindOfNodeAtItsPlace(t *testing.T) {
	const text = `(p = 0) => VAR v = -T[c] RETURN F({(1, v)}, , 2 3) + 4`
	e, _ := Parse(text)
	var got []string
	Walk(e, func(e Expr) bool {
		got = append(got, reflect.TypeOf(e).Elem().Name()+" "+text[e.Range().Start:e.Range().End])
		return true
	})
	want := []string{
		"Function " + text, "Literal 0", "Let " + text[11:], "Unary -T[c]", "Field T[c]", "Chain F({(1, v)}, , 2 3) + 4",
		"Call F({(1, v)}, , 2 3)", "Table {(1, v)}", "Row (1, v)", "Literal 1", "Name v", "Omitted ", "Bad 2 3", "Literal 2", "Literal 3", "Literal 4",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestCanonicalKeepsRealDifferences(t *testing.T) {
	for _, pair := range [][2]string{
		{`"a"`, `"A"`}, {`1`, `1.0`}, {`[a] = 0`, `[a] == 0`}, {`1 - (2 - 3)`, `1 - 2 - 3`}, {`F(1, , 2)`, `F(1, 2)`},
		{`VAR a = 1 VAR b = 2 RETURN a`, `VAR a = 1 VAR b = 2 RETURN b`},
	} {
		a, _ := Parse(pair[0])
		b, _ := Parse(pair[1])
		if Canonical(a, nil) == Canonical(b, nil) {
			t.Errorf("%s and %s compare equal", pair[0], pair[1])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range valid() {
		f.Add(c[0])
	}
	for _, c := range invalid() {
		f.Add(c.text[:min(len(c.text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, problems := Parse(text)
		Walk(e, func(e Expr) bool {
			if s := e.Range(); s.Start < 0 || s.End < s.Start || s.End > len(text) {
				t.Fatalf("%T spans %v", e, s)
			}
			if _, bad := e.(*Bad); bad && problems == nil {
				t.Fatal("text was skipped without a problem")
			}
			return true
		})
		padded, paddedProblems := Parse("/* [x] */ " + text + "\n")
		if (problems == nil) != (paddedProblems == nil) || problems == nil && Canonical(e, nil) != Canonical(padded, nil) {
			t.Fatal("a comment changed the result")
		}
	})
}
