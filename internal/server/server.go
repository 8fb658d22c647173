// Package server puts the site and the API on the network, and decides who gets in.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/server/entra"
	"github.com/headwater-bi/headwater/internal/viewer"
)

const (
	readTimeout   = time.Minute
	answerTimeout = 5 * time.Minute
	uploadTimeout = time.Hour
	// shutdownGrace is less than the 30 seconds that service managers commonly allow.
	shutdownGrace = 20 * time.Second
)

// Options are what the settings do not say.
type Options struct {
	// Demo lets a visitor change roles, and takes another port if the default one is busy.
	Demo    bool
	Version string
	Log     *slog.Logger
}

// Server serves one App.
type Server struct {
	options Options
	address address
	// entra is nil when people sign in by one-time links.
	entra       *entra.Client
	certificate *certificate
	listener    net.Listener

	app         *app.App
	scheduler   *app.Scheduler
	api, site   *mount
	crossOrigin *http.CrossOriginProtection
	limits      limits
	metrics     *metrics
}

// NewLog returns the logger that the settings describe.
func NewLog(w io.Writer, settings config.Server) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(settings.LogLevel)) // the setting allows only names that it knows
	options := &slog.HandlerOptions{Level: level}
	if settings.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// Listen takes the address, before any store is made. Bad settings are an *answer.Refusal.
func Listen(ctx context.Context, settings config.Settings, options Options) (*Server, error) {
	s := &Server{options: options}
	err := s.configure(settings)
	if err != nil {
		return nil, &answer.Refusal{Reason: err}
	}
	var network net.ListenConfig
	s.listener, err = network.Listen(ctx, "tcp", s.address.listen)
	if err != nil && options.Demo && s.address.listen == config.DefaultListen {
		s.listener, err = network.Listen(ctx, "tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	s.address.bind(s.listener.Addr(), settings.Server)
	return s, nil
}

func (s *Server) configure(settings config.Settings) (err error) {
	if s.address, err = readAddress(settings.Server); err != nil {
		return err
	}
	if settings.Server.TLS != (config.TLS{}) {
		if s.certificate, err = loadCertificate(settings.Server.TLS, s.options.Log); err != nil {
			return err
		}
	}
	switch {
	case !settings.Server.OIDC.IsSet():
	case s.options.Demo:
		err = errors.New("the demo lets anyone be an administrator, so it cannot be served to a team")
	default:
		s.entra, err = entra.New(settings.Server.OIDC, settings.Network)
	}
	return err
}

// Attach gives the server what to serve. It comes between Listen and Serve.
func (s *Server) Attach(ctx context.Context, a *app.App) (err error) {
	s.app = a
	if s.scheduler, err = a.NewScheduler(s.options.Log); err != nil {
		return err
	}
	s.limits = newLimits(a.Settings.Server.RequestsPerSecond)
	s.metrics = newMetrics(a, s.options)
	s.crossOrigin = http.NewCrossOriginProtection()
	if err := s.crossOrigin.AddTrustedOrigin(s.address.origin); err != nil {
		return err
	}
	s.mountFaces()
	if s.entra != nil {
		return a.AnnounceServer(ctx, "")
	}
	return a.AnnounceServer(ctx, s.URL())
}

// URL is the address that people open, without a final slash.
func (s *Server) URL() string { return s.address.origin + s.address.prefix }

// Addr is where the server listens, which behind a proxy is not its URL.
func (s *Server) Addr() net.Addr { return s.listener.Addr() }

// SignInAddress returns an address that signs the viewer in once. With Entra ID it is only the home page.
func (s *Server) SignInAddress(ctx context.Context, v viewer.Viewer) (string, error) {
	if s.entra != nil {
		return s.URL() + "/", nil
	}
	return s.app.SignInLink(ctx, s.URL(), v)
}

// Close frees the address of a server that is not serving.
func (s *Server) Close() { _ = s.listener.Close() }

// Serve answers requests and keeps the schedule until the context ends. It then lets requests finish, and returns nil.
func (s *Server) Serve(ctx context.Context) error {
	log := s.options.Log
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var unused unusedConnections
	web := &http.Server{
		Handler: http.HandlerFunc(s.serveHTTP), ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug), ConnState: unused.note,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: readTimeout, WriteTimeout: answerTimeout + time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	web.RegisterOnShutdown(unused.close)
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { s.scheduler.Run(ctx) })
	group.Go(func() { s.app.KeepWarm(ctx, log) })
	group.Go(func() {
		<-ctx.Done()
		log.Info("stopping")
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if web.Shutdown(grace) != nil {
			log.Warn("cutting off requests that have not finished")
			_ = web.Close() // it can fail only to close the listener again
		}
	})
	log.Info("serving", "url", s.URL(), "listen", s.Addr().String(), "version", s.options.Version)
	var err error
	if s.certificate != nil {
		web.TLSConfig = &tls.Config{GetCertificate: s.certificate.current, MinVersion: tls.VersionTLS12}
		err = web.ServeTLS(s.listener, "", "")
	} else {
		err = web.Serve(s.listener)
	}
	stop()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// unusedConnections are those that browsers open ahead of need. Shutdown would wait five seconds for them.
type unusedConnections struct{ open sync.Map }

func (u *unusedConnections) note(conn net.Conn, state http.ConnState) {
	if state == http.StateNew {
		u.open.Store(conn, true)
	} else {
		u.open.Delete(conn)
	}
}

func (u *unusedConnections) close() {
	for conn := range u.open.Range {
		_ = conn.(net.Conn).Close() // nothing was sent on it
	}
}
