package web

import (
	"bytes"
	"mime"
	"net/http"
	"reflect"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/render"
	"github.com/headwater-bi/headwater/internal/route"
)

var exportTypes = map[render.Format]string{
	render.CSV:  "text/csv; charset=utf-8",
	render.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// reordered is an answer whose rows are in a table's order.
type reordered struct {
	answer.Reply
	order []int
}

func (r reordered) Parts() answer.Parts {
	parts := r.Reply.Parts()
	rows := reflect.ValueOf(parts.Rows)
	sorted := reflect.MakeSlice(rows.Type(), 0, rows.Len())
	for _, i := range r.order {
		sorted = reflect.Append(sorted, rows.Index(i))
	}
	parts.Rows = sorted.Interface()
	return parts
}

// export sends every row of one of the page's tables. It comes from the same answer as the page, so the two cannot differ.
func (v *visit) export() {
	name := v.query.Get("export")
	id, ending, _ := strings.Cut(name, ".")
	reply, format := v.exports[id], render.Format(ending)
	if reply == nil || exportTypes[format] == "" {
		v.query.Del("export")
		v.refuse(route.Problem{Status: http.StatusNotFound, Detail: "This page has no such table to export."})
		return
	}
	var file bytes.Buffer
	if err := render.Write(&file, format, reply, render.Options{BOM: true}); err != nil {
		v.fail(err)
		return
	}
	v.download("headwater-"+name, exportTypes[format], &file)
}

func (v *visit) download(name, contentType string, file *bytes.Buffer) {
	v.answered = true
	v.w.Header().Set("Content-Type", contentType)
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	_, _ = file.WriteTo(v.w) // it fails only if the browser has gone
}
