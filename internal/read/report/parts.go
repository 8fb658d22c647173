package report

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// This file reads the parts that PBIR and the legacy layout write alike.

// describe fills in a visual from its body and the settings of its container.
func (r *reader) describe(v *tabular.Visual, body, container jsondoc.Node) {
	v.Type = r.text(body.Get("visualType"))
	v.Title = setting(container, "title", "text")
	v.Open = strings.EqualFold(v.Type, "qnaVisual") ||
		strings.EqualFold(setting(container, "visualLink", "type"), "Qna")
	if page := setting(container, "visualTooltip", "section"); page != "___AUTO___" {
		v.Tooltip = page
	}
}

// setting gives a formatting property whose value is fixed text.
func setting(objects jsondoc.Node, object, property string) string {
	for _, entry := range objects.List(object) {
		if value := entry.Get("properties").Get(property).Get("expr").Get("Literal").Get("Value").Text(); value != "" {
			return strings.Clone(unquote(value))
		}
	}
	return ""
}

func (r *reader) settings(settings jsondoc.Node) {
	const personalised = "readers may personalise its visuals with any field, and what they save is not in the definition"
	if settings.Get("allowInlineExploration").Bool() && !slices.Contains(r.Limits, personalised) {
		r.Limits = append(r.Limits, personalised)
	}
}

func (r *reader) extension(n jsondoc.Node) {
	for _, entity := range r.list(n, "entities") {
		for _, m := range r.list(entity, "measures") {
			r.Measures = append(r.Measures, tabular.ReportMeasure{
				Table: r.text(entity.Get("name")), Name: r.text(m.Get("name")), Expression: r.text(m.Get("expression")),
			})
		}
	}
}

// bookmark reads one, or each in a group.
func (r *reader) bookmark(n jsondoc.Node) {
	for _, child := range n.List("children") {
		r.bookmark(child)
	}
	state := n.Get("explorationState")
	if !state.IsObject() {
		if n.Get("children").Absent() {
			r.problem("a bookmark has no saved state")
		}
		return
	}
	f := r.finder()
	f.walk(state, tabular.AsState)
	r.Bookmarks = append(r.Bookmarks, tabular.Bookmark{Name: r.text(n.Get("name")), Title: r.text(n.Get("displayName")), Place: r.at, Uses: f.uses})
}

// usesIn lists the references anywhere in a value.
func (r *reader) usesIn(n jsondoc.Node, as string) []tabular.Use {
	f := r.finder()
	f.walk(n, as)
	return f.uses
}
