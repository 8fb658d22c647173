package server

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/viewer"
)

const sessionCookie = "session"

// caller is who sent a request. Its key is what rates are counted by.
type caller struct {
	viewer.Viewer
	key string
}

func takesTokens(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, apiRoot) || r.URL.Path == metricsPath
}

// network is the key of a caller who has not signed in. One IPv6 customer holds a whole /64.
func (s *Server) network(r *http.Request) string {
	client := s.address.client(r)
	network, _ := client.Prefix(min(client.BitLen(), 64)) // the length is in range
	return network.String()
}

// identify gives a caller without a role to a request that proves nothing. If it returns false it has answered.
func (s *Server) identify(w http.ResponseWriter, r *http.Request) (caller, bool) {
	anyone := caller{key: s.network(r)}
	if r.URL.Path == "/healthz" || r.URL.Path == "/readyz" {
		return anyone, true
	}
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") && takesTokens(r) {
		return s.identifyToken(w, r, strings.TrimSpace(secret))
	}
	secret := s.readCookie(r, sessionCookie)
	if secret == "" {
		return anyone, true
	}
	v, err := s.app.SessionViewer(r.Context(), secret)
	switch {
	case errors.Is(err, app.ErrNoCredential), err == nil && v.Operator && s.entra != nil:
		return anyone, true
	case err != nil:
		s.fail(w, r, err)
		return anyone, false
	}
	return caller{v, "person " + cmp.Or(v.Person, secret)}, true
}

func (s *Server) identifyToken(w http.ResponseWriter, r *http.Request, secret string) (caller, bool) {
	v, err := s.app.TokenViewer(r.Context(), secret)
	if errors.Is(err, app.ErrNoCredential) {
		s.refuseSignIn(w, r, http.StatusUnauthorized, "The API token is unknown, expired or revoked.")
	} else if err != nil {
		s.fail(w, r, err)
	}
	return caller{v, "token " + secret}, err == nil
}

// refuseSignIn counts a failure. Good credentials are never held back by it, since a whole office can share an address.
func (s *Server) refuseSignIn(w http.ResponseWriter, r *http.Request, status int, detail string) {
	if !s.limits.failedSignIns.wait(r.Context(), s.network(r)) {
		s.tooMany(w, r, "Too many sign-ins have failed. Wait a moment, and try again.")
		return
	}
	s.refuse(w, r, status, detail)
}

// cookie describes one of ours. Browsers share a host's cookies among its ports, so the name holds the port.
func (s *Server) cookie(purpose string) *http.Cookie {
	c := &http.Cookie{Name: "headwater_" + purpose, Path: s.address.prefix + "/", HttpOnly: true, Secure: s.address.isSecure(), SameSite: http.SameSiteLaxMode}
	if origin, err := url.Parse(s.address.origin); err == nil && origin.Port() != "" {
		c.Name += "_" + origin.Port()
	}
	switch {
	case c.Secure && c.Path == "/":
		c.Name = "__Host-" + c.Name // which no sibling host can set
	case c.Secure:
		c.Name = "__Secure-" + c.Name
	}
	return c
}

func (s *Server) readCookie(r *http.Request, purpose string) string {
	c, err := r.Cookie(s.cookie(purpose).Name)
	if err != nil {
		return ""
	}
	return c.Value
}

// setCookie removes the cookie if the value is empty.
func (s *Server) setCookie(w http.ResponseWriter, purpose, value string, life time.Duration) {
	c := s.cookie(purpose)
	c.Value, c.MaxAge = value, int(life.Seconds())
	if value == "" {
		c.MaxAge = -1
	}
	http.SetCookie(w, c)
}
