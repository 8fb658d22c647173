package simulator

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strconv"
	"time"
)

// ServeHTTP answers a request. Like any handler, it drops a connection by
// panicking with http.ErrAbortHandler. A hung request lasts until its context ends.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	out := s.respond(r)
	if out.status != 0 {
		maps.Copy(w.Header(), out.header)
		w.Header().Set("Content-Length", strconv.Itoa(len(out.body)))
		w.WriteHeader(out.status)
		// A failed write means that the client has gone, and nobody is left to tell.
		_, _ = w.Write(out.sent())
		_ = http.NewResponseController(w).Flush()
	}
	if out.ending == hung {
		<-r.Context().Done()
	}
	if out.ending != completed {
		panic(http.ErrAbortHandler)
	}
}

// Transport returns a transport that serves every request in process, whatever
// its scheme and host, and so can reach nothing else. As on a socket, a hung
// connection blocks until the request's context ends and a dropped one gives
// an unexpected EOF.
func (s *Server) Transport() http.RoundTripper { return transport{s} }

type transport struct{ server *Server }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer func() { _ = r.Body.Close() }()
	}
	ctx := r.Context()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	out := t.server.respond(r)
	end := func() error {
		switch out.ending {
		case hung:
			<-ctx.Done()
			return context.Cause(ctx)
		case dropped:
			return io.ErrUnexpectedEOF
		}
		return io.EOF
	}
	if out.status == 0 {
		return nil, end()
	}
	out = out.with("Date", time.Now().UTC().Format(http.TimeFormat)).with("Content-Length", strconv.Itoa(len(out.body)))
	return &http.Response{
		Status: fmt.Sprintf("%d %s", out.status, http.StatusText(out.status)), StatusCode: out.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: out.header, Request: r,
		ContentLength: int64(len(out.body)), Body: io.NopCloser(io.MultiReader(bytes.NewReader(out.sent()), lastRead(end))),
	}, nil
}

// lastRead is a reader with no data, only a way of ending.
type lastRead func() error

func (end lastRead) Read([]byte) (int, error) { return 0, end() }

// Listener is a Server on a loopback port.
type Listener struct {
	// URL is the scheme, address and port, with no final slash.
	URL string

	server *http.Server
	done   chan struct{}
	err    error
}

// Listen serves plain HTTP on a free loopback port until the Listener is closed.
func (s *Server) Listen(ctx context.Context) (*Listener, error) {
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the simulator: %w", err)
	}
	l := &Listener{
		URL:    "http://" + socket.Addr().String(),
		server: &http.Server{Handler: s, ReadHeaderTimeout: time.Minute},
		done:   make(chan struct{}),
	}
	go func() {
		defer close(l.done)
		if err := l.server.Serve(socket); !errors.Is(err, http.ErrServerClosed) {
			l.err = err
		}
	}()
	return l, nil
}

// Close stops listening and ends every connection, hung ones included.
func (l *Listener) Close() error {
	err := l.server.Close()
	<-l.done
	return errors.Join(err, l.err)
}
