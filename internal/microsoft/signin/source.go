package signin

import (
	"context"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

const (
	// renewEarly is how long before its expiry a token is replaced.
	renewEarly = 5 * time.Minute
	// rememberRefusal keeps many callers from each repeating a sign-in that cannot work, or each prompting.
	rememberRefusal = 30 * time.Second
	// cliTimeout replaces the library's ten seconds, which az often exceeds on Windows.
	cliTimeout = time.Minute
)

// source caches a token for each scope, and fetches one at a time.
type source struct {
	recipe recipe

	// gate guards credential. It is a channel because it is held during a sign-in.
	gate       chan struct{}
	credential credential

	mu     sync.Mutex
	grants map[string]grant // by scope
}

// grant is the outcome of the last sign-in for a scope.
type grant struct {
	token   string
	refusal error
	until   time.Time
	// discarded says that the service refused the token, and tried that a replacement has been asked for since.
	discarded, tried bool
}

func (g grant) current() bool { return time.Now().Before(g.until) }

func (s *source) Token(ctx context.Context, scope string) (string, error) {
	if g := s.grant(scope); g.current() {
		return g.token, g.refusal
	}
	select {
	case s.gate <- struct{}{}:
		defer func() { <-s.gate }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	g := s.grant(scope)
	if g.current() {
		return g.token, g.refusal // Another caller got there first.
	}
	next, failure := s.fetch(ctx, scope, g)
	if failure == nil {
		s.keep(scope, next)
		return next.token, nil
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	next = grant{discarded: g.discarded, tried: true}
	if !failure.Temporary {
		next = grant{discarded: g.discarded, refusal: failure, until: time.Now().Add(rememberRefusal)}
	}
	s.keep(scope, next)
	return "", failure
}

// Discard ignores a token that has already been replaced, so callers refused together cause one renewal.
func (s *source) Discard(scope, token string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.grants[scope].token == token {
		s.grants[scope] = grant{discarded: true}
	}
	return true
}

func (s *source) grant(scope string) grant {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.grants[scope]
}

func (s *source) keep(scope string, g grant) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.grants[scope] = g
}

// fetch signs in. After a discard it has to get past the library's own cache, which would return the same token.
func (s *source) fetch(ctx context.Context, scope string, last grant) (grant, *microsoft.SignInError) {
	request := policy.TokenRequestOptions{Scopes: []string{scope}}
	switch s.recipe.Method {
	case AzureCLI:
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cliTimeout)
		defer cancel()
	case ManagedIdentity, DeviceCode:
		// A new credential would share the process's cache, or prompt again. Asking for claims, even none, skips the cache.
		if last.discarded {
			request.Claims = "{}"
		}
	default:
		// A new credential has an empty cache, and reads a secret that may have been rotated.
		if last.discarded && !last.tried || last.refusal != nil {
			rebuilt, err := s.recipe.build()
			if err != nil {
				return grant{}, &microsoft.SignInError{Cause: err.Error()}
			}
			s.credential = rebuilt
		}
	}
	token, err := s.credential.GetToken(ctx, request)
	if err != nil {
		return grant{}, explain(err, s.recipe.Method, s.credential.secret)
	}
	return grant{token: token.Token, until: token.ExpiresOn.Add(-min(renewEarly, time.Until(token.ExpiresOn)/2))}, nil
}
