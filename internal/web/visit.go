package web

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/read/text"
	"github.com/headwater-bi/headwater/internal/viewer"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

// visit is one request, and the page that is being made for it.
type visit struct {
	ui.Page
	site   *site
	route  page
	w      http.ResponseWriter
	r      *http.Request
	query  url.Values
	viewer viewer.Viewer
	asOf   time.Time

	gaps []answer.Gap
	// exports holds what each table would export, by the table's id.
	exports map[string]answer.Reply
	status  int
	// answered is set by a page that has written its own reply.
	answered bool
}

func (s *site) visit(w http.ResponseWriter, r *http.Request, p page) *visit {
	return &visit{
		Page: ui.Page{Title: p.title}, site: s, route: p, w: w, r: r, query: r.URL.Query(), viewer: viewer.From(r.Context()),
		exports: map[string]answer.Reply{}, status: http.StatusOK,
	}
}

func (v *visit) serve() {
	switch err := v.build(); {
	case err != nil:
		v.fail(err)
	case v.answered:
	case v.query.Has("export"):
		v.export()
	default:
		v.write(v.frame())
	}
}

func (v *visit) build() (err error) {
	v.restoreSubject()
	if date := v.query.Get("as_of"); date != "" {
		if v.asOf, err = text.ParseDeadline(date); err != nil {
			v.query.Del("as_of")
			return answer.Refuse("as_of: %w", err)
		}
	}
	if v.route.scanned {
		return v.ifScanned(func() error { return v.route.show(v) })
	}
	return v.route.show(v)
}

// ifScanned shows something, or else says that there is no scan to show it from.
func (v *visit) ifScanned(show func() error) error {
	scope, err := v.site.app.Scope(v.r.Context(), v.asOf)
	switch {
	case err != nil:
		return err
	case scope.View.Snapshot > 0:
		return show()
	}
	v.Add(ui.NewCard("", v.nothingStored()))
	return nil
}

func (v *visit) write(block ui.Block) {
	v.answered = true
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.status)
	if err := ui.Draw(v.w, block); err != nil && v.r.Context().Err() == nil {
		slog.ErrorContext(v.r.Context(), "cannot draw a page", "route", v.route.pattern, "error", err)
	}
}

// redirect sends the browser on to an address made by href.
func (v *visit) redirect(address string) {
	v.answered = true
	http.Redirect(v.w, v.r, address, http.StatusSeeOther)
}

func (v *visit) may(question, form string) bool { return v.site.app.May(v.viewer, question, form) }

// askAside answers a question whose gaps do not bear on the page, such as the choices of a filter.
func askAside[A answer.Reply](v *visit, question, form string, values url.Values) (A, error) {
	reply, err := v.site.app.Ask(v.r.Context(), v.viewer, app.Call{Name: question, Form: form, Values: values, AsOf: v.asOf})
	typed, isTyped := reply.(A)
	if err == nil && !isTyped {
		err = fmt.Errorf("%s answered with a %T, not a %T", question, reply, typed)
	}
	return typed, err
}

// ask answers a question as the viewer, and puts its date and gaps on the page.
func ask[A answer.Reply](v *visit, question, form string, values url.Values) (A, error) {
	a, err := askAside[A](v, question, form, values)
	if err == nil {
		v.note(a)
	}
	return a, err
}

func (v *visit) note(a answer.Reply) {
	parts := a.Parts()
	v.gaps, v.Observed = append(v.gaps, parts.Gaps...), cmp.Or(v.Observed, parts.AsOf)
}
