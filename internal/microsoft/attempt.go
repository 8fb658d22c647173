package microsoft

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	// MaxBody is the largest reply accepted, after decompression: 1 GiB.
	MaxBody = 1 << 30
	// maxErrorBody is as much of an error as is worth reading.
	maxErrorBody = 64 << 10
)

var (
	errSilent   = errors.New("the service stopped answering")
	errTooLarge = errors.New("the reply is larger than the limit of 1 GiB")
)

// attempt sends the call once and judges the outcome.
func (e *exchange) attempt(ctx context.Context, token string) (reply, *fault) {
	r, err := e.send(ctx, token)
	var f *fault
	switch {
	case r.status != 0 && !r.succeeded():
		f = faultOf(r) // The status says enough even if the body was cut off.
	case err != nil:
		f = brokenConnection(err)
	case e.call.longRunning && r.status == http.StatusAccepted:
		if r.operationID() == "" {
			f = unusable(r, errors.New("it names no operation"))
		}
	default:
		if err := e.call.Check(r.body); err != nil {
			f = unusable(r, err)
		}
	}
	if f != nil {
		f.hide(token)
		return reply{}, f
	}
	return r, nil
}

func brokenConnection(err error) *fault {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return &fault{kind: final, message: err.Error() + "; if a proxy inspects TLS here, name its certificate as the CA file"}
	}
	if errors.Is(err, errTooLarge) {
		return &fault{kind: final, message: err.Error()}
	}
	return &fault{kind: passing, message: err.Error()}
}

// reply is as much of an HTTP response as arrived.
type reply struct {
	status int
	header http.Header
	body   []byte
}

func (r reply) succeeded() bool { return r.status/100 == 2 }

// send goes to the RoundTripper itself, with no http.Client, so no redirect can be followed.
func (e *exchange) send(ctx context.Context, token string) (reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	request, err := e.request(ctx, token)
	if err != nil {
		return reply{}, err
	}
	watchdog := time.AfterFunc(e.opts.HeaderTimeout, func() { cancel(errSilent) })
	defer watchdog.Stop()

	response, err := e.opts.Transport.RoundTrip(request)
	if err != nil {
		return reply{}, explained(ctx, err)
	}
	defer func() { _ = response.Body.Close() }()
	// Not every RoundTripper ends a blocked read when its context does.
	defer context.AfterFunc(ctx, func() { _ = response.Body.Close() })()

	r := reply{status: response.StatusCode, header: response.Header}
	limit := e.maxBody
	if !r.succeeded() {
		limit = maxErrorBody
	} else if response.ContentLength > limit {
		return r, errTooLarge
	}
	r.body, err = io.ReadAll(io.LimitReader(watched{response.Body, watchdog, e.opts.IdleTimeout}, limit+1))
	if int64(len(r.body)) > limit {
		return r, errTooLarge
	}
	r.body = bytes.TrimPrefix(r.body, []byte("\ufeff"))
	return r, explained(ctx, err)
}

func (e *exchange) request(ctx context.Context, token string) (*http.Request, error) {
	address := e.service.URL + e.call.Path
	if e.call.Query != "" {
		address += "?" + e.call.Query
	}
	request, err := http.NewRequestWithContext(ctx, e.call.method(), address, bytes.NewReader(e.call.Body))
	if err != nil {
		return nil, fmt.Errorf("build the request: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", e.opts.UserAgent)
	if e.call.Body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return request, nil
}

// explained replaces "context canceled" by the reason for it.
func explained(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// watched is a body that puts off a watchdog each time it is read.
type watched struct {
	body     io.Reader
	watchdog *time.Timer
	idle     time.Duration
}

func (w watched) Read(p []byte) (int, error) {
	w.watchdog.Reset(w.idle)
	return w.body.Read(p)
}
