package microsoft

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func hang(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

// trickle sends text a byte at a time. If stall is set it then falls silent instead of ending.
func trickle(text string, pause time.Duration, stall bool) step {
	return func(*http.Request) (*http.Response, error) {
		body, feed := io.Pipe()
		go func() {
			for i := range len(text) {
				time.Sleep(pause)
				_, _ = io.WriteString(feed, text[i:i+1])
			}
			if !stall {
				_ = feed.Close()
			}
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
	}
}

var (
	tokenExpired  = answer(403, `{"error":{"code":"TokenExpired","message":"Access token has expired"}}`)
	notAuthorized = answer(401, `{"error":{"code":"PowerBINotAuthorizedException"}}`, "RequestId", "r-1")
)

func TestFaultsThatPass(t *testing.T) {
	const soon = 250 * time.Millisecond
	for name, c := range map[string]struct {
		fault    step
		min, max time.Duration // until the second attempt, on the simulated clock
		token    string
	}{
		"500":                {answer(500, "<html>oops"), soon / 2, soon, "token-1"},
		"503 with a time":    {answer(503, "", "Retry-After", "20"), 20 * time.Second, 20 * time.Second, "token-1"},
		"cut-off JSON":       {answer(200, `{"value":[`), soon / 2, soon, "token-1"},
		"empty body":         {answer(200, ""), soon / 2, soon, "token-1"},
		"wrong shape":        {answer(200, `{"message":"busy"}`), soon / 2, soon, "token-1"},
		"redirect":           {answer(307, "", "Location", "https://elsewhere.test/things"), soon / 2, soon, "token-1"},
		"dropped":            {func(*http.Request) (*http.Response, error) { return nil, io.ErrUnexpectedEOF }, soon / 2, soon, "token-1"},
		"no header":          {hang, time.Minute, time.Minute + soon, "token-1"},
		"stalled body":       {trickle(`{"va`, 0, true), time.Minute, time.Minute + soon, "token-1"},
		"429":                {answer(429, ""), time.Second / 2, time.Second, "token-1"},
		"429 for an hour":    {answer(429, "", "Retry-After", "3600"), time.Hour, time.Hour, "token-2"},
		"429 fractional":     {answer(429, "", "Retry-After", "2.5"), 10 * soon, 10 * soon, "token-1"},
		"429 with a date":    {answer(429, "", "Retry-After", "Sat, 01 Jan 2000 00:05:00 GMT"), 5 * time.Minute, 5 * time.Minute, "token-1"},
		"429 by their clock": {answer(429, "", "Retry-After", "Sun, 02 Jan 2000 00:05:00 GMT", "Date", "Sun, 02 Jan 2000 00:04:00 GMT"), time.Minute, time.Minute, "token-1"},
		"429 in the body":    {answer(429, `{"message":"Too many. Retry in 90 seconds."}`), 90 * time.Second, 90 * time.Second, "token-1"},
		"try later with 200": {answer(200, `{"message":"Please try again in 57 minutes"}`), 57 * time.Minute, 57 * time.Minute, "token-2"},
		"expired as 403":     {tokenExpired, 0, 0, "token-2"},
		"expired as 401":     {answer(401, ""), 0, 0, "token-2"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := serve(c.fault, good)
				succeeds(t, newClient(t, s, Options{}), listCall())
				if len(s.arrivals) != 2 {
					t.Fatalf("attempts: %v", s.arrivals)
				}
				if a := s.arrivals[1]; a.at < c.min || a.at > c.max || a.token != c.token || a.host != "api.test" {
					t.Errorf("second attempt: %v", a)
				}
			})
		})
	}
}

func TestFaultsThatStay(t *testing.T) {
	for name, c := range map[string]struct {
		fault    step
		fixed    bool
		attempts int
		is       error
		says     string
	}{
		"500":                 {answer(500, "bad\x1b\ntoken-1"), false, 8, ErrUnavailable, "HTTP 500: bad [hidden]"},
		"hung":                {hang, false, 8, ErrUnavailable, "stopped answering"},
		"redirect":            {answer(302, "", "Location", "https://elsewhere.test/x"), false, 8, ErrUnavailable, "leads to elsewhere.test"},
		"not authorised":      {notAuthorized, false, 2, ErrNotAuthorized, "HTTP 401 PowerBINotAuthorizedException (request r-1)"},
		"always expired":      {tokenExpired, false, 30, ErrTokenExpired, "TokenExpired"},
		"ready token expired": {tokenExpired, true, 2, ErrTokenExpired, "PBI_TOKEN"},
		"404":                 {answer(404, `{"errorCode":"EntityNotFound","message":"No."}`), false, 1, ErrNotFound, "EntityNotFound: No."},
		"too large":           {answer(200, strings.Repeat(" ", 101)), false, 1, nil, "larger than the limit"},
		"400":                 {answer(400, `{"error":"InvalidRequest"}`), false, 1, nil, "GET /things: HTTP 400 InvalidRequest"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := serve(c.fault)
				client := newClient(t, s, Options{Tokens: &tokens{fixed: c.fixed}})
				client.maxBody = 100
				_, err := client.Do(t.Context(), listCall())
				failure, ok := errors.AsType[*Error](err)
				if !ok || !errors.Is(failure.Unwrap(), c.is) || !strings.Contains(err.Error(), c.says) || len(s.arrivals) != c.attempts {
					t.Errorf("after %d attempts: %v", len(s.arrivals), err)
				}
			})
		})
	}
}

func TestExpiryMayRecur(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		round := []step{tokenExpired, tokenExpired, answer(429, "", "Retry-After", "3600"), notAuthorized, good}
		client := newClient(t, serve(slices.Repeat(round, 20)...), Options{})
		for range 20 {
			succeeds(t, client, listCall())
		}
	})
}

func TestThrottlesHaveTheirOwnBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serve(answer(429, ""))
		_, err := newClient(t, s, Options{}).Do(t.Context(), listCall())
		if _, ok := errors.AsType[*QuotaError](err); !ok || len(s.arrivals) != maxThrottles {
			t.Fatalf("after %d attempts: %v", len(s.arrivals), err)
		}
		if gap := s.arrivals[50].at - s.arrivals[49].at; gap < 90*time.Second || gap > 2*time.Minute {
			t.Errorf("backed off for %v", gap)
		}
	})
}

func TestSlowBodySurvives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		succeeds(t, newClient(t, serve(trickle("\ufeff"+goodBody, 50*time.Second, false)), Options{}), listCall())
	})
}

func TestSignInIsRetriedOnlyIfTemporary(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wrong, book := &SignInError{Cause: "wrong secret"}, &ledger{}
		source := &tokens{failures: []error{wrong, &SignInError{Temporary: true, RetryAfter: time.Minute}}}
		s := serve(good)
		client, call := newClient(t, s, Options{Tokens: source, Ledger: book}), listCall(Limit{10, time.Hour})
		if _, err := client.Do(t.Context(), call); !errors.Is(err, wrong) {
			t.Errorf("got %v", err)
		}
		succeeds(t, client, call)
		if len(book.calls) != 1 || s.arrivals[0].at != time.Minute {
			t.Errorf("counted %v, sent %v", book.calls, s.arrivals)
		}
	})
}

func TestCancellingEndsAnyWait(t *testing.T) {
	for _, fault := range []step{hang, answer(429, "", "Retry-After", "3600"), answer(500, "")} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			s := serve(fault)
			_, err := newClient(t, s, Options{}).Do(ctx, listCall())
			if !errors.Is(err, context.DeadlineExceeded) || time.Since(s.start) != time.Second {
				t.Errorf("after %v: %v", time.Since(s.start), err)
			}
		})
	}
}

func TestCallsThatAreNeverSent(t *testing.T) {
	s := serve(good)
	client := newClient(t, s, Options{Ledger: &ledger{broken: io.ErrShortWrite}})
	for _, path := range []string{".elsewhere.test/x", "@elsewhere.test", "/groups//users", "/groups/../admin"} {
		if _, err := client.Do(t.Context(), Call{Path: path}); err == nil {
			t.Errorf("%q was accepted", path)
		}
	}
	if _, err := client.Do(t.Context(), Call{API: Fabric, Path: "/x"}); !errors.Is(err, ErrNoService) {
		t.Errorf("without a Fabric host: %v", err)
	}
	if _, err := client.Do(t.Context(), listCall(Limit{10, time.Hour})); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("with a broken ledger: %v", err)
	}
	if len(s.arrivals) != 0 {
		t.Errorf("sent %v", s.arrivals)
	}
}
