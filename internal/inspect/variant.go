package inspect

import (
	"fmt"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
)

// Variant is one definition of a measure under one name, in any number of models.
type Variant struct {
	// Group numbers the variants that are compared with each other. The best comes first.
	Group   int    `json:"group"`
	Measure string `json:"measure" table:"Measure"`
	// Definition is equal for equal meanings.
	Definition string `json:"definition"`
	// Models hold it, the best first. The DAX and the difference are that one's.
	Models []Holder `json:"models"`
	In     string   `json:"-" table:"Model"`
	// Endorsement is the highest of the models.
	Endorsement answer.Text `json:"endorsement" table:"Endorsement,omitempty"`
	Audience
	Advice
	// Differs is how it departs from the group's first: text, underlying or name.
	Differs answer.Text `json:"differs"`
	// Underlying names the measures beneath it where a difference begins.
	Underlying []string    `json:"underlying"`
	Difference answer.Text `json:"difference"`
	Verdict    string      `json:"-" table:"Verdict"`
	Expression string      `json:"expression"`
	OneLine    string      `json:"-" table:"DAX"`
}

// Holder is a model that has a variant, and the table that it is in there.
type Holder struct {
	ID        string      `json:"id"`
	Name      answer.Text `json:"name"`
	Workspace answer.Text `json:"workspace"`
	Owner     answer.Text `json:"owner"`
	Table     string      `json:"table"`
}

// String gives Workspace/Name, as other commands accept it.
func (h Holder) String() string { return string(h.Workspace) + "/" + string(h.Name) }

func (c *measureComparison) rows(groups [][]*variant) []Variant {
	total := 0
	for _, group := range groups {
		total += len(group)
	}
	rows := make([]Variant, 0, total)
	for n, group := range groups {
		standings := make([]*standing, len(group))
		for i, v := range group {
			standings[i] = v.standing
		}
		for i, advice := range advise(standings) {
			rows = append(rows, c.row(n+1, group[i], group[0], advice))
		}
	}
	return rows
}

func (c *measureComparison) row(group int, v, against *variant, advice Advice) Variant {
	const definitionDigits = 16
	m := v.first()
	r := Variant{
		Group: group, Measure: m.name, Definition: m.meaning[:definitionDigits], Expression: catalog.MaskDAX(m.dax),
		Endorsement: answer.Text(v.standing.endorsement), Audience: v.standing.Audience, Advice: advice,
	}
	for _, in := range v.copies {
		r.Models = append(r.Models, Holder{in.model.ID, answer.Text(in.model.Name),
			answer.Text(c.workspaces.Name(in.model.WorkspaceID)), answer.Text(in.model.Owner), in.table})
	}
	if r.In = v.copies[0].model.Label(); v.standing.models > 1 {
		r.In += " +" + answer.Number(v.standing.models-1)
	}
	if v != against {
		r.explain(m, against.copies[0])
	}
	r.Verdict, r.OneLine = advice.verdict(string(r.Difference)), oneLine(r.Expression)
	return r
}

// oneLine keeps a long expression from widening every row of a table that goes to a file.
func oneLine(dax string) string {
	const longest = 100
	line := strings.Join(strings.Fields(dax), " ")
	if len(line) > longest {
		return strings.ToValidUTF8(line[:longest], "") + "…"
	}
	return line
}

func (r *Variant) explain(m *measure, other held) {
	if m.meaning == other.meaning {
		r.Differs, r.Difference = "name", answer.Text(fmt.Sprintf("same as [%s] in %s", other.name, other.model.Label()))
		return
	}
	r.Underlying = m.changedBeneath(other.measure)
	var causes []string
	if r.Differs = "underlying"; !m.sameText(other.measure) {
		r.Differs, causes = "text", []string{"its own text"}
	}
	for _, name := range r.Underlying {
		causes = append(causes, "["+name+"]")
	}
	if len(causes) == 0 {
		causes = []string{"a column, table or function beneath it"}
	}
	r.Difference = answer.Text("differs in " + answer.List(causes))
}
