package inspect

import (
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// stray is a report that is tied to no model at hand.
type stray struct {
	id, called string
	link       tabular.ModelLink
	fields     map[tabular.PartName]bool
	// anywhere is true if it must be taken for a reader of every model.
	anywhere bool
}

func newStray(r *tabular.Report, id, called string) stray {
	return stray{id: id, called: called, link: r.Model, fields: fieldsOf(impliedModel(r))}
}

// fieldsOf gives the columns and measures in lower case. A measure has no table, as a report can name the wrong one.
func fieldsOf(model *tabular.Model) map[tabular.PartName]bool {
	set := map[tabular.PartName]bool{}
	for _, table := range model.Tables {
		for i := range table.Columns {
			set[tabular.PartName{Table: strings.ToLower(table.Name), Name: strings.ToLower(table.Columns[i].Name)}] = true
		}
		for i := range table.Measures {
			set[tabular.PartName{Name: strings.ToLower(table.Measures[i].Name)}] = true
		}
	}
	return set
}

// doubtStrays notes those that may be on the model. It can be published under another name, so having most of a report's fields counts too.
func (s *subject) doubtStrays(strays []stray, name string) {
	if len(strays) == 0 {
		return
	}
	held := fieldsOf(s.model())
	for _, r := range strays {
		shared := 0
		for field := range r.fields {
			if held[field] {
				shared++
			}
		}
		named := r.link.ID != "" && r.link.ID == string(s.ModelID) || r.link.Name != "" && estate.SameName(r.link.Name, name)
		if r.anywhere || named || 2*shared > len(r.fields) {
			s.doubt("%s may use it, but is not clearly tied to it", r.called)
		}
	}
}
