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
	Models []*Holder `json:"models"`
	In     string    `json:"-" table:"Model"`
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

// Holder is a model that has a variant.
type Holder struct {
	ID        string      `json:"id"`
	Name      answer.Text `json:"name"`
	Workspace answer.Text `json:"workspace"`
	Owner     answer.Text `json:"owner"`
}

// String gives Workspace/Name, as other commands accept it.
func (h Holder) String() string { return string(h.Workspace) + "/" + string(h.Name) }

// rows counts all the groups and lists the top ones. It lets go of each once it is listed, since a tenant can have half a million rows.
func (c *measureComparison) rows(groups [][]*variant) []Variant {
	c.summary.Groups, c.variants = len(groups), nil
	listed := 0
	for n, group := range groups {
		if c.summary.Variants += len(group); n < c.top {
			listed = c.summary.Variants
		}
	}
	rows := make([]Variant, 0, listed)
	for n, group := range groups[:min(len(groups), c.top)] {
		groups[n] = nil
		standings := make([]*standing, len(group))
		for i, v := range group {
			standings[i] = v.standing
		}
		for i, advice := range advise(standings) {
			rows = append(rows, newVariant(n+1, group[i], group[0], advice))
		}
	}
	return rows
}

func newVariant(group int, v, against *variant, advice Advice) Variant {
	const definitionDigits = 16
	m := v.first()
	r := Variant{
		Group: group, Measure: m.name, Definition: m.meaning[:definitionDigits], Expression: catalog.MaskDAX(m.dax),
		Endorsement: answer.Text(v.standing.endorsement), Audience: v.standing.Audience, Advice: advice,
	}
	for _, in := range v.copies {
		r.Models = append(r.Models, in.model.holder)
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
	const longest = 80
	line := strings.Join(strings.Fields(dax), " ")
	if len(line) > longest {
		return strings.ToValidUTF8(line[:longest], "") + "…"
	}
	if line == dax {
		return dax // and not a second copy
	}
	return line
}

func (r *Variant) explain(m *measure, other held) {
	if m.meaning == other.meaning {
		r.Differs, r.Difference = "name", answer.Text(fmt.Sprintf("same as [%s] in %s", other.name, other.model.Label()))
		return
	}
	r.Underlying = m.changedBeneath(other.measure)
	beneath := "[" + strings.Join(r.Underlying, "], [") + "]"
	switch same := m.sameText(other.measure); {
	case same && r.Underlying == nil:
		r.Differs, r.Difference = "underlying", "differs in a column, table or function beneath it"
	case same:
		r.Differs, r.Difference = "underlying", answer.Text("differs in "+beneath)
	case r.Underlying == nil:
		r.Differs, r.Difference = "text", "differs in its own text"
	default:
		r.Differs, r.Difference = "text", answer.Text("differs in its own text and "+beneath)
	}
}
