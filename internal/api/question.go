package api

import (
	"bytes"
	"cmp"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/read/text"
	"github.com/headwater-bi/headwater/internal/render"
	"github.com/headwater-bi/headwater/internal/viewer"
)

const mediaJSON = "application/json"

var mediaTypes = map[render.Format]string{
	render.JSON: mediaJSON,
	render.CSV:  "text/csv; charset=utf-8",
	render.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// commonParams are those that every question takes beside its own.
var commonParams = []app.Param{
	{Name: "as_of", Doc: "answer as of a past date or time, in UTC", Text: new("")},
	{Name: "format", Doc: "json (the default), csv or xlsx", Text: new("")},
	{Name: "limit", Doc: "at most this many rows; without it, all of them", Number: new(0)},
	{Name: "offset", Doc: "skip this many rows", Number: new(0)},
	{Name: "cursor", Doc: "go on in the same answer, as the link to the next page does", Text: new("")},
}

// endpoint is one form of a question.
type endpoint struct {
	app.Question
	form app.Form
}

func endpoints() (all []endpoint) {
	for _, q := range app.Questions() {
		for _, form := range q.Forms {
			all = append(all, endpoint{q, form})
		}
	}
	return all
}

func (e endpoint) path() string {
	if e.Name == "list" {
		return path.Join(base, "items", e.form.Switch)
	}
	return pathOf(e.Name + " " + e.form.Switch)
}

func pathOf(command string) string { return base + "/" + strings.Join(strings.Fields(command), "/") }

// slug names what is at a path, for a file or an operation.
func slug(path string) string {
	return strings.ReplaceAll(strings.TrimPrefix(path, base+"/"), "/", "-")
}

// params lists the question's own parameters, then the common ones whose names it has not taken.
func (e endpoint) params() []app.Param {
	params := e.NewParams().Fields
	for _, common := range commonParams {
		if !slices.ContainsFunc(params, func(p app.Param) bool { return p.Name == common.Name }) {
			params = append(params, common)
		}
	}
	return params
}

// request is a question as an address asks it.
type request struct {
	call   app.Call
	format render.Format
	paging paging
}

func (e endpoint) parse(query string) (r request, err error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return r, answer.Refuse("the address cannot be read: %w", err)
	}
	if err := checkNames(values, e.params()); err != nil {
		return r, err
	}
	r.call = app.Call{Name: e.Name, Form: e.form.Switch, Values: url.Values{}}
	for _, own := range e.NewParams().Fields {
		if values.Has(own.Name) {
			r.call.Values[own.Name] = values[own.Name]
			values.Del(own.Name)
		}
	}
	if asOf := values.Get("as_of"); asOf != "" {
		if r.call.AsOf, err = text.ParseDeadline(asOf); err != nil {
			return r, answer.Refuse("as_of: %w", err)
		}
	}
	if r.format = cmp.Or(render.Format(strings.ToLower(values.Get("format"))), render.JSON); mediaTypes[r.format] == "" {
		return r, answer.Refuse("format takes json, csv or xlsx, not %q", values.Get("format"))
	}
	if r.paging, err = parsePaging(values); err == nil && r.paging != (paging{}) && r.format != render.JSON {
		return r, answer.Refuse("%s is always exported in full, so it takes no limit, offset or cursor", r.format)
	}
	return r, err
}

// checkNames refuses what would otherwise be ignored, since a misspelt filter gives a wrong answer that looks right.
func checkNames(values url.Values, params []app.Param) error {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(names, name) {
			return answer.Refuse("there is no parameter %q here; the parameters are %s", name, cmp.Or(answer.List(names), "none"))
		}
		if len(values[name]) > 1 {
			return answer.Refuse("%s is given more than once", name)
		}
	}
	return nil
}

func (f *face) ask(w http.ResponseWriter, r *http.Request, e endpoint) error {
	asked, err := e.parse(r.URL.RawQuery)
	if err != nil {
		return err
	}
	p, err := f.page(r.Context(), viewer.From(r.Context()), asked)
	if err != nil {
		return err
	}
	var body bytes.Buffer
	if err := render.Write(&body, asked.format, p, render.Options{BOM: true}); err != nil {
		return err
	}
	w.Header().Set(headerTotal, strconv.Itoa(p.total))
	w.Header().Set(headerGaps, strconv.Itoa(len(p.parts.Gaps)))
	if p.next != "" {
		next := r.URL.Query()
		next.Del("offset")
		next.Set("cursor", p.next)
		w.Header().Set("Link", "<"+f.prefix+e.path()+"?"+next.Encode()+`>; rel="next"`)
	}
	if asked.format != render.JSON {
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": slug(e.path()) + "." + string(asked.format)}))
	}
	send(w, http.StatusOK, mediaTypes[asked.format], body.Bytes())
	return nil
}
