package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/route"
	"github.com/headwater-bi/headwater/internal/viewer"
)

const (
	largestForm   = 1 << 20
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// exchange is one request's response, with what the log should say of it.
type exchange struct {
	http.ResponseWriter
	status  int
	pattern string
	viewer  viewer.Viewer
	// answering is called when the response begins.
	answering func()
}

func (x *exchange) WriteHeader(status int) {
	x.begin(status)
	x.ResponseWriter.WriteHeader(status)
}

func (x *exchange) Write(data []byte) (int, error) {
	x.begin(http.StatusOK)
	return x.ResponseWriter.Write(data)
}

func (x *exchange) begin(status int) {
	if x.status == 0 && x.answering != nil {
		x.answering()
	}
	x.status = cmp.Or(x.status, status)
}

// Unwrap lets http.ResponseController reach the connection.
func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{ResponseWriter: w}
	r, inside := s.withoutPrefix(r)
	defer s.record(x, r, time.Now())
	defer s.survive(x, r)
	s.setHeaders(w.Header())
	monitoring := isMonitoring(r.URL.Path)
	switch {
	case !s.address.admitsHost(r, monitoring):
		http.Error(x, "This server does not answer to that name. If it should, set server.public_url or server.hosts.", http.StatusMisdirectedRequest)
	case inside || monitoring:
		s.dispatch(x, r)
	case r.URL.Path == s.address.prefix:
		http.Redirect(x, r, s.address.prefix+"/", http.StatusFound)
	default:
		http.Error(x, "Headwater is at "+s.URL()+"/. A proxy in front of it must pass on the whole path.", http.StatusNotFound)
	}
}

func (s *Server) withoutPrefix(r *http.Request) (_ *http.Request, inside bool) {
	prefix := s.address.prefix
	if prefix == "" || !strings.HasPrefix(r.URL.EscapedPath(), prefix+"/") {
		return r, prefix == ""
	}
	stripped, u := *r, *r.URL
	u.Path, u.RawPath = strings.TrimPrefix(u.Path, prefix), strings.TrimPrefix(u.RawPath, prefix)
	stripped.URL = &u
	return &stripped, true
}

func (s *Server) setHeaders(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store") // a handler of public files sets its own
	if s.address.isSecure() && !isLoopback(hostName(strings.TrimPrefix(s.address.origin, "https://"))) {
		h.Set("Strict-Transport-Security", "max-age=31536000")
	}
}

// dispatch finds who asks and for what, and lets them in or refuses.
func (s *Server) dispatch(x *exchange, r *http.Request) {
	who, ok := s.identify(x, r)
	if !ok {
		return
	}
	x.viewer = who.Viewer
	r = r.WithContext(viewer.With(r.Context(), who.Viewer))
	if !s.limits.requests.wait(r.Context(), who.key) {
		s.tooMany(x, r, "Too many requests at once. Wait a moment, and try again.")
		return
	}
	if r.Method == http.MethodGet && r.URL.Path == "/" && r.URL.Query().Has(app.LinkParameter) && s.entra == nil {
		s.spendLink(x, r)
		return
	}
	m := s.mountFor(r)
	found, ok := m.find(r)
	if !ok {
		s.refuseUnknown(x, r, m.allowed(r))
		return
	}
	x.pattern = found.Pattern
	if status, detail := s.objection(r, found, who.Viewer); status != 0 {
		s.refuse(x, r, status, detail)
		return
	}
	s.run(x, r, found, m.mux)
}

func (s *Server) refuseUnknown(w http.ResponseWriter, r *http.Request, allowed []string) {
	if len(allowed) == 0 {
		s.refuse(w, r, http.StatusNotFound, "There is nothing at this address.")
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	s.refuse(w, r, http.StatusMethodNotAllowed, "This address takes only "+strings.Join(allowed, ", ")+".")
}

func onlyReads(r *http.Request) bool {
	return r.Method == http.MethodGet || r.Method == http.MethodHead
}

// objection returns status 0 if the viewer may use the route.
func (s *Server) objection(r *http.Request, to route.Route, v viewer.Viewer) (status int, detail string) {
	allowed := v.Role.Includes(to.Role) || v.Role == app.MetricsScope && r.URL.Path == metricsPath
	switch {
	case s.crossOrigin.Check(r) != nil:
		return http.StatusForbidden, "This request came from another site, so it was not carried out."
	case !allowed && v.Role == "":
		return http.StatusUnauthorized, s.howToSignIn(r)
	case !allowed && to.Role == "":
		return http.StatusForbidden, "No role may use this address."
	case !allowed:
		return http.StatusForbidden, fmt.Sprintf("This needs the %s role, and yours is %s.", to.Role, v.Role)
	case v.ReadOnly && !onlyReads(r):
		return http.StatusForbidden, "This token may only read. One made with --write may act."
	case r.ContentLength > s.largestBody(to):
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("The request is larger than the limit of %d MB.", s.largestBody(to)>>20)
	}
	return 0, ""
}

func (s *Server) largestBody(to route.Route) int64 {
	if to.Upload {
		return max(largestForm, int64(s.app.Settings.Server.UploadMB)<<20)
	}
	return largestForm
}

func (s *Server) run(x *exchange, r *http.Request, to route.Route, handler http.Handler) {
	timeout := answerTimeout
	if to.Upload {
		timeout = uploadTimeout
		// If these fail, the usual deadlines stand.
		connection := http.NewResponseController(x)
		_ = connection.SetReadDeadline(time.Now().Add(timeout))
		_ = connection.SetWriteDeadline(time.Now().Add(timeout + time.Minute))
	}
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	defer cancel()
	r = r.WithContext(ctx)
	r.Body = http.MaxBytesReader(x.ResponseWriter, r.Body, s.largestBody(to))
	if onlyReads(r) && to.Role != viewer.Anyone && !isMonitoring(r.URL.Path) {
		x.answering = s.limits.questions.enter(ctx)
		defer x.answering()
	}
	// The http package removes an upload's temporary files only from its own copy of the request.
	defer func() {
		if r.MultipartForm != nil {
			_ = r.MultipartForm.RemoveAll()
		}
	}()
	handler.ServeHTTP(x, r)
}

// survive answers a handler's panic, or cuts the connection if half an answer has gone, lest it pass for the whole.
func (s *Server) survive(x *exchange, r *http.Request) {
	fault := recover()
	if fault == nil {
		return
	}
	if fault == http.ErrAbortHandler { //nolint:errorlint // net/http compares it so
		panic(fault)
	}
	s.options.Log.Error("a handler panicked", "path", r.URL.Path, "panic", fault, "stack", string(debug.Stack()))
	if x.status != 0 {
		panic(http.ErrAbortHandler)
	}
	clear(x.Header())
	s.setHeaders(x.Header())
	s.refuse(x, r.WithContext(viewer.With(r.Context(), x.viewer)), http.StatusInternalServerError, "Headwater failed to answer; the server's log says why.")
}

// record logs no query string or header, which is where secrets and people's searches are.
func (s *Server) record(x *exchange, r *http.Request, began time.Time) {
	took, status := time.Since(began), cmp.Or(x.status, http.StatusOK)
	s.metrics.count(x.pattern, status, took)
	level := slog.LevelInfo
	if status < http.StatusBadRequest && (isMonitoring(r.URL.Path) || strings.HasPrefix(r.URL.Path, "/static/")) {
		level = slog.LevelDebug
	}
	s.options.Log.LogAttrs(r.Context(), level, "request",
		slog.String("method", r.Method), slog.String("path", r.URL.Path[:min(len(r.URL.Path), 300)]), slog.Int("status", status),
		slog.Int64("ms", took.Milliseconds()), slog.String("viewer", cmp.Or(x.viewer.Person, x.viewer.Name)), slog.String("client", s.address.client(r).String()))
}
