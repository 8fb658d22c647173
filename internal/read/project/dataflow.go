package project

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/m"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

var errNoDataflow = errors.New(`it is JSON but not a dataflow: there is no "pbi:mashup" document`)

// dataflow reads a model.json, or the mashup.pq of a Gen2 dataflow.
func (t *Tree) dataflow(item Item) *tabular.Dataflow {
	d := &tabular.Dataflow{Identity: item.Identity, File: item.main, Problems: slices.Clone(item.Problems)}
	data, err := readText(t.guarded(), item.main)
	switch {
	case err != nil:
	case extension(item.main) == ".pq":
		d.Mashup = string(data)
		section, faults := m.ParseSection(d.Mashup)
		if len(section.Members) == 0 {
			d.Mashup, err = "", errors.New("it is not a Power Query section document with any query in it")
			break
		}
		for _, fault := range faults[:min(len(faults), 1)] {
			d.Problems = append(d.Problems, tabular.Problem{Place: tabular.Place{File: item.main, Line: fault.Line}, Reason: fault.Reason})
		}
	default:
		err = jsondoc.Visit(data, func(root jsondoc.Node) {
			d.Name, d.Mashup = cmp.Or(root.First("name"), d.Name), root.Get("pbi:mashup").First("document")
			for _, node := range root.List("entities") {
				d.Entities = append(d.Entities, entity(node))
			}
		})
		if err == nil && d.Mashup == "" {
			err = errNoDataflow
		}
	}
	if err != nil {
		d.Problems = append(d.Problems, problem(item.main, err))
	}
	return d
}

func entity(node jsondoc.Node) tabular.Entity {
	e := tabular.Entity{Name: node.First("name")}
	for _, attribute := range node.List("attributes") {
		e.Columns = append(e.Columns, tabular.Column{Name: attribute.First("name"), DataType: capitalise(attribute.First("dataType"))})
	}
	if strings.EqualFold(node.First("$type"), "ReferenceEntity") {
		id := node.First("modelId")
		e.LinkedDataflow, e.LinkedEntity = strings.ToLower(id[strings.LastIndexByte(id, '/')+1:]), node.First("source", "name")
	}
	return e
}
