package microsoft

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"
)

const (
	// maxFailures is how many attempts may fail, about half a minute's worth. Throttles are not failures.
	maxFailures = 8
	// maxExpiries is larger, since calls share a token: one call's new token can be dead before its turn comes.
	maxExpiries = 30
	// maxThrottles and throttleBudget end a call that the service never lets through.
	maxThrottles   = 200
	throttleBudget = 12 * time.Hour
)

// exchange is the state of one call across its attempts.
type exchange struct {
	*Client
	call    Call
	service Service
	meter   *meter

	failures, throttles, expiries int
	// excused counts the failures that other calls' successes, last seen at seenSuccesses, have let off.
	excused       int
	seenSuccesses int64
	refused       bool          // the last attempt was refused, and its token discarded
	waited        time.Duration // for quota and throttles
}

func (e *exchange) run(ctx context.Context) (reply, error) {
	for {
		token, err := e.admit(ctx)
		if err != nil {
			return reply{}, err
		}
		r, f := e.attempt(ctx, token)
		if f == nil {
			e.successes.Add(1)
			r.body = withoutToken(r.body, token)
			return r, nil
		}
		if err := ctx.Err(); err != nil {
			return reply{}, err
		}
		if err := e.prepareRetry(ctx, f, token); err != nil {
			return reply{}, err
		}
	}
}

// withoutToken covers a short reply, such as a scan's status, that quotes the request in an error.
func withoutToken(body []byte, token string) []byte {
	const shortReply, shortestToken = 16 << 10, 8
	if len(body) > shortReply || len(token) < shortestToken {
		return body
	}
	return bytes.ReplaceAll(body, []byte(token), []byte("[hidden]"))
}

// admit waits for room in the quota, then gets a token, then counts the call.
// In that order no token grows old in the queue, and a slow or failed sign-in spends no quota.
func (e *exchange) admit(ctx context.Context) (string, error) {
	for {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if until, why := e.meter.next(); until.After(time.Now()) {
			if err := e.queue(ctx, why, until); err != nil {
				return "", err
			}
			continue
		}
		token, err := e.token(ctx)
		if err != nil {
			return "", err
		}
		if taken, err := e.meter.take(ctx); taken || err != nil {
			return token, err
		}
	}
}

func (e *exchange) token(ctx context.Context) (string, error) {
	for n := 1; ; n++ {
		token, err := e.opts.Tokens.Token(ctx, e.service.Scope)
		failure, ok := errors.AsType[*SignInError](err)
		if !ok || !failure.Temporary || n == maxFailures {
			return token, err
		}
		until := time.Now().Add(max(retryPause(n), failure.RetryAfter))
		if err := e.wait(ctx, Wait{"sign-in", Retrying, until}); err != nil {
			return "", err
		}
	}
}

// queue waits for quota or a throttle, unless that would take more patience than is left.
func (e *exchange) queue(ctx context.Context, why Reason, until time.Time) error {
	w := Wait{e.call.Quota.Name, why, until}
	if e.waited += time.Until(until); e.waited > e.patience {
		return &QuotaError{w}
	}
	return e.wait(ctx, w)
}

// prepareRetry does what should come before the next attempt, or returns why there will be none.
func (e *exchange) prepareRetry(ctx context.Context, f *fault, token string) error {
	refusedBefore := e.refused
	e.refused = f.kind == denied || f.kind == expired
	switch f.kind {
	case throttled:
		return e.slowDown(ctx, f.retryAfter)
	case denied, expired:
		return e.renew(ctx, f, token, refusedBefore)
	case passing:
		if err := e.meter.hold(ctx, f.retryAfter); err != nil {
			return err
		}
		return e.pause(ctx, f)
	default:
		return f.report(e.call, verdictOn(f.code))
	}
}

// slowDown holds every caller back if the service named a time. If not, as when too many scans are running, only this one waits.
func (e *exchange) slowDown(ctx context.Context, retryAfter time.Duration) error {
	if err := e.meter.hold(ctx, retryAfter); err != nil {
		return err
	}
	e.throttles++
	until := time.Now().Add(cmp.Or(retryAfter, backOff(e.throttles, time.Second, 2*time.Minute)))
	if e.throttles == maxThrottles {
		return &QuotaError{Wait{e.call.Quota.Name, Throttled, until}}
	}
	return e.queue(ctx, Throttled, until)
}

func (e *exchange) renew(ctx context.Context, f *fault, token string, refusedBefore bool) error {
	if refusedBefore && f.kind == denied {
		return f.report(e.call, ErrNotAuthorized)
	}
	renewable := e.opts.Tokens.Discard(e.service.Scope, token)
	switch {
	case !refusedBefore:
		return nil
	case !renewable, e.expiries+2 == maxExpiries:
		return f.report(e.call, ErrTokenExpired)
	}
	e.expiries++
	return e.wait(ctx, Wait{e.call.Quota.Name, Retrying, time.Now().Add(backOff(e.expiries, 250*time.Millisecond, 2*time.Second))})
}

// pause counts a failure and backs off, or gives up after too many.
func (e *exchange) pause(ctx context.Context, f *fault) error {
	// While other calls get through, the service is only unreliable, and as many tries again are worth making.
	if seen := e.successes.Load(); seen != e.seenSuccesses && e.failures > 0 && e.excused < maxFailures {
		e.excused, e.seenSuccesses = e.excused+1, seen
	} else if e.failures, e.seenSuccesses = e.failures+1, seen; e.failures == maxFailures {
		return f.report(e.call, ErrUnavailable)
	}
	return e.wait(ctx, Wait{e.call.Quota.Name, Retrying, time.Now().Add(retryPause(e.failures))})
}

func retryPause(failures int) time.Duration {
	return backOff(failures, 250*time.Millisecond, 30*time.Second)
}
