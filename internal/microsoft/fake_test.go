package microsoft

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// step answers one request.
type step func(*http.Request) (*http.Response, error)

func answer(status int, body string, header ...string) step {
	return func(*http.Request) (*http.Response, error) {
		response := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
		for pair := range slices.Chunk(header, 2) {
			response.Header.Set(pair[0], pair[1])
		}
		return response, nil
	}
}

const goodBody = `{"value":[1]}`

var good = answer(http.StatusOK, goodBody)

type arrival struct {
	at          time.Duration
	host, token string
}

// service plays its steps in order and repeats the last.
type service struct {
	steps []step
	start time.Time

	mu       sync.Mutex
	arrivals []arrival
}

func serve(steps ...step) *service { return &service{steps: steps, start: time.Now()} }

func (s *service) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	next := s.steps[min(len(s.arrivals), len(s.steps)-1)]
	s.arrivals = append(s.arrivals, arrival{time.Since(s.start), r.URL.Host, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")})
	s.mu.Unlock()
	return next(r)
}

// tokens issues a new token after each discard, and each half hour.
type tokens struct {
	fixed    bool
	failures []error

	mu     sync.Mutex
	serial int
	issued time.Time
}

func (s *tokens) Token(context.Context, string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.failures) > 0 {
		err := s.failures[0]
		s.failures = s.failures[1:]
		return "", err
	}
	if time.Since(s.issued) > 30*time.Minute {
		s.serial, s.issued = s.serial+1, time.Now()
	}
	return fmt.Sprint("token-", s.serial), nil
}

func (s *tokens) Discard(_, _ string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.fixed {
		s.issued = time.Time{}
	}
	return !s.fixed
}

// ledger keeps one quota.
type ledger struct {
	mu     sync.Mutex
	calls  []time.Time
	held   time.Time
	broken error
}

func (l *ledger) Load(context.Context, string, time.Time) ([]time.Time, time.Time, error) {
	return l.calls, l.held, nil
}

func (l *ledger) RecordCall(_ context.Context, _ string, at time.Time) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, at)
	return l.broken
}

func (l *ledger) RecordHold(_ context.Context, _ string, until time.Time) error {
	l.held = until
	return nil
}

func newClient(t *testing.T, transport http.RoundTripper, opts Options) *Client {
	t.Helper()
	opts.Transport = transport
	if opts.Cloud.PowerBI.URL == "" {
		opts.Cloud.PowerBI.URL = "https://api.test"
	}
	if opts.Tokens == nil {
		opts.Tokens = &tokens{}
	}
	c, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func listCall(limits ...Limit) Call {
	return Call{Path: "/things", Quota: Quota{"things", limits}, Check: func(body []byte) error {
		reply, err := Decode[struct{ Value List }](body)
		if err == nil && !reply.Value.Present {
			return errors.New("no list")
		}
		return err
	}}
}

func succeeds(t *testing.T, c *Client, call Call) {
	t.Helper()
	if body, err := c.Do(t.Context(), call); err != nil || string(body) != goodBody {
		t.Errorf("got %q, %v", body, err)
	}
}
