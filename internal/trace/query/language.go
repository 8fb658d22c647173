package query

import (
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// Language is what a table's source is written in. A scan gives them all in one field.
type Language int

// The languages of a table's source.
const (
	M Language = iota
	// DAX is a calculated table.
	DAX
	// BareName is the name of a table that is read in place, in a lake or another model.
	BareName
	// SQL is the query of a partition in an older model.
	SQL
)

// LanguageOf decides by the first tokens of a table's source what it is written in.
func LanguageOf(source string) Language {
	var o opening
	for t := range m.Tokens(source) {
		switch {
		case o.count == 0 && t.Kind == m.Let:
			return M
		case o.count == 0 && t.Kind == m.Minus && strings.HasPrefix(source[t.Start:], "--"):
			// M has no such comment. What follows it is DAX or SQL.
			return afterDashes(source[t.Start:])
		case t.Kind == m.Comment:
			o.code = true
		default:
			o.add(t, source)
		}
	}
	o.code = o.code || strings.Contains(strings.TrimSpace(source), "\n")
	return o.language()
}

func afterDashes(source string) Language {
	for strings.HasPrefix(source, "--") {
		_, source, _ = strings.Cut(source, "\n")
		source = strings.TrimSpace(source)
	}
	for t := range m.Tokens(source) {
		if word := strings.ToUpper(t.Value(source)); t.Kind != m.Comment {
			if startsSQL(word) {
				return SQL
			}
			break
		}
	}
	return DAX
}

// opening is what the tokens of a text show.
type opening struct {
	count int
	// first is the first token that is not a round bracket, and second follows it.
	first, second m.Token
	word          string
	bracketed     bool
	// code is set by signs that names do not hold; onlyM and onlyDAX by those of one language.
	code, onlyM, onlyDAX, from bool
}

func (o *opening) add(t m.Token, source string) {
	switch {
	case o.count == 0 && t.Kind == m.LeftParen:
		o.bracketed = true
		return
	case o.count == 0:
		o.first, o.word = t, source[t.Start:t.End]
	case o.count == 1:
		o.second = t
	}
	o.count++
	switch t.Kind {
	case m.Quoted, m.Arrow, m.Each, m.Then, m.Otherwise, m.Meta:
		o.onlyM = true
	case m.Text, m.Equal, m.LeftBracket, m.LeftBrace:
		o.code = true
	case m.Illegal:
		o.onlyDAX = o.onlyDAX || source[t.Start] == '\''
	case m.Identifier:
		o.from = o.from || strings.EqualFold(source[t.Start:t.End], "from")
	}
}

func (o *opening) language() Language {
	upper := strings.ToUpper(o.word)
	called := o.second.Kind == m.LeftParen
	switch {
	case o.count == 0, o.first.Kind == m.Quoted:
		return M
	case startsSQL(upper) && (o.from || strings.HasPrefix(upper, "EXEC") && o.word == upper && o.count > 1):
		return SQL
	case o.word == "'", upper == "VAR" && o.code, called && isDAXTableFunction(upper):
		return DAX
	case o.first.Kind == m.LeftBrace && !o.onlyM:
		return DAX
	case called && o.onlyDAX && o.code && !o.onlyM:
		return DAX
	case o.code, called && o.second.Start == o.first.End, o.onlyM && (o.bracketed || o.first.Kind != m.Identifier):
		return M
	}
	return BareName
}

func startsSQL(word string) bool {
	return word == "SELECT" || word == "WITH" || word == "EXEC" || word == "EXECUTE" || word == "DECLARE" || word == "SET"
}

func isDAXTableFunction(name string) bool {
	switch name {
	case "ADDCOLUMNS", "ADDMISSINGITEMS", "ALL", "ALLEXCEPT", "ALLNOBLANKROW", "ALLSELECTED", "CALCULATETABLE",
		"CALENDAR", "CALENDARAUTO", "COLUMNSTATISTICS", "CROSSJOIN", "DATATABLE", "DATEADD", "DATESBETWEEN",
		"DATESINPERIOD", "DATESMTD", "DATESQTD", "DATESYTD", "DETAILROWS", "DISTINCT", "EXCEPT", "FILTER", "FILTERS",
		"FIRSTDATE", "FIRSTNONBLANK", "GENERATE", "GENERATEALL", "GENERATESERIES", "GROUPBY", "INDEX", "INTERSECT",
		"LASTDATE", "LASTNONBLANK", "NATURALINNERJOIN", "NATURALLEFTOUTERJOIN", "OFFSET", "RELATEDTABLE", "ROW",
		"SAMPLE", "SELECTCOLUMNS", "SUBSTITUTEWITHINDEX", "SUMMARIZE", "SUMMARIZECOLUMNS", "TOPN", "TOPNSKIP",
		"TREATAS", "UNION", "VALUES", "WINDOW":
		return true
	}
	return strings.HasPrefix(name, "INFO.")
}
