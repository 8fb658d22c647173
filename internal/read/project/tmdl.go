package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/tmdl"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

var errNoTMDL = errors.New("it declares no model: there is no model.bim, and no TMDL in it or in its definition folder")

// declaration is a TMDL node with its file, joined with its other parts.
type declaration struct {
	*tmdl.Node
	file    string
	members []*declaration
	// translations stand for the members of a culture.
	translations translations
	// partial finds the members that several files may add to, by keyword and name.
	partial map[[2]string]*declaration
}

func (d *declaration) place() tabular.Place { return tabular.Place{File: d.file, Line: d.Line} }

// assembly joins TMDL files into one model.
type assembly struct {
	model    declaration
	problems []tabular.Problem
	// whole is true once the model itself has been declared, and not only parts of it.
	whole bool
}

// readTMDL rewrites the files as a model.bim and reads that, so that the two formats cannot disagree.
func (t *Tree) readTMDL(d *tabular.ModelDefinition, item Item) {
	a := assembly{model: declaration{Node: &tmdl.Node{Word: "model"}}}
	names := slices.DeleteFunc(slices.Clone(item.Files), func(name string) bool { return extension(name) != ".tmdl" })
	documents := make([]document, len(names))
	inParallel(len(names), func(i int) { documents[i] = t.parseTMDL(names[i]) })
	for i, name := range names {
		a.addFile(name, documents[i])
	}
	if !a.whole && len(a.model.members) == 0 && len(a.problems)+len(d.Problems) == 0 {
		a.problems = append(a.problems, problem(item.Path, errNoTMDL))
	}
	var w bimWriter
	w.object(&a.model, objectKind{})
	d.Problems = slices.Concat(d.Problems, a.problems, w.problems)
	err := jsondoc.Visit(w.json, func(root jsondoc.Node) { readModel(d, root, w.placeOf) })
	if err != nil {
		d.Problems = append(d.Problems, problem(item.Path, err))
	}
	if !a.whole && (item.main != "" || strings.EqualFold(item.Name, "tables")) {
		d.Model.RelationshipsKnown = false
	}
}

// document is one TMDL file.
type document struct {
	nodes  []*tmdl.Node
	faults []tmdl.Error
}

func (t *Tree) parseTMDL(name string) (d document) {
	data, err := readText(t.guarded(), name)
	if err != nil {
		return document{faults: []tmdl.Error{{Reason: withoutPath(err).Error()}}}
	}
	d.nodes, d.faults = tmdl.Parse(string(data))
	return d
}

func (a *assembly) addFile(name string, d document) {
	for _, fault := range d.faults {
		a.fail(name, fault.Line, fault.Reason)
	}
	if len(d.nodes)+len(d.faults) == 0 && strings.Contains(strings.ToLower("/"+name), "/tables/") {
		a.fail(name, 0, "it is empty")
	}
	a.addOutermost(name, d.nodes)
}

func (a *assembly) fail(file string, line int, reason string) {
	a.problems = append(a.problems, tabular.Problem{Place: tabular.Place{File: file, Line: line}, Reason: reason})
}

func (a *assembly) addOutermost(file string, nodes []*tmdl.Node) {
	for _, node := range nodes {
		switch _, known := objectKinds[strings.ToLower(node.Word)]; {
		case node.Is("createOrReplace"):
			a.addOutermost(file, node.Children)
		case node.Is("database"):
			a.addOutermost(file, slices.DeleteFunc(node.Children, func(n *tmdl.Node) bool { return !n.Is("model") }))
		case node.Is("model"):
			a.whole = a.whole || !node.Ref
			a.model.Node, a.model.file = node, file
			a.addAll(&a.model, file, node.Children)
		case known && node.Form != tmdl.Property, node.Is("annotation"), node.Ref:
			a.addAll(&a.model, file, []*tmdl.Node{node})
		default:
			a.fail(file, node.Line, fmt.Sprintf("%.40q is not something that a model can hold", node.Word))
		}
	}
}

func (a *assembly) addAll(parent *declaration, file string, nodes []*tmdl.Node) {
	for _, node := range nodes {
		word := strings.ToLower(node.Word)
		// A bare ref only gives an order, and Power BI ignores one whose file is gone.
		if node.Ref && len(node.Children) == 0 {
			continue
		}
		if word == "translations" {
			parent.translations.addTMDL(0, node.Children)
			continue
		}
		if word == "annotation" || word == "changedproperty" || word == "linguisticmetadata" {
			a.refuseObjectsUnder(file, node)
			continue
		}
		a.addAll(parent.member(node, word, file), file, node.Children)
	}
}

// refuseObjectsUnder keeps wrong indentation from hiding an object inside something that is left out.
func (a *assembly) refuseObjectsUnder(file string, node *tmdl.Node) {
	for _, child := range node.Children {
		if child.Name != "" {
			a.fail(file, child.Line, misplaced(child.Word, node.Word))
		}
	}
}

func misplaced(word, parent string) string {
	return fmt.Sprintf("a %.40s cannot stand directly in a %.40s; check its indentation", word, parent)
}

// member adds a node, or finds the earlier part of an object that may be declared in parts.
func (d *declaration) member(node *tmdl.Node, word, file string) *declaration {
	key := [2]string{word, strings.ToLower(node.Name)}
	if earlier := d.partial[key]; earlier != nil {
		// The part with the most in it is where a reader would look for the object.
		description := cmp.Or(earlier.Description, node.Description)
		if len(node.Children) > len(earlier.Children) {
			earlier.Node, earlier.file = node, file
		}
		earlier.Description = description
		return earlier
	}
	added := &declaration{Node: node, file: file}
	d.members = append(d.members, added)
	if word == "table" || word == "role" || word == "calculationgroup" || word == "perspective" || word == "cultureinfo" {
		if d.partial == nil {
			d.partial = map[[2]string]*declaration{}
		}
		d.partial[key] = added
	}
	return added
}
