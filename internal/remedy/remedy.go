// Package remedy holds the only client that can change a tenant.
//
// Call it from a job, after the decision is committed. Every write is harmless to repeat.
package remedy

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/microsoft/session"
	"github.com/headwater-bi/headwater/internal/microsoft/signin"
)

// ErrOff is returned by Connect unless writes are switched on.
var ErrOff = errors.New("writes.enabled is off")

// Client changes one tenant.
type Client struct{ transport *microsoft.Client }

// Connect checks the settings, and contacts nobody. It signs in as collection does.
func Connect(settings config.Settings) (*Client, error) {
	if !settings.Writes.Enabled {
		return nil, ErrOff
	}
	if signin.Method(settings.SignIn.Method) == signin.DeviceCode {
		return nil, errors.New("writing needs a sign-in that works unattended; set sign_in.method")
	}
	s, err := session.Open(settings, session.Outside{})
	if err != nil {
		return nil, err
	}
	transport, err := s.Client(microsoft.Options{})
	return &Client{transport}, err
}

// MayPass reports whether a failure is worth another try.
func MayPass(err error) bool {
	if refusal, ok := errors.AsType[*microsoft.SignInError](err); ok {
		return refusal.Temporary
	}
	_, throttled := errors.AsType[*microsoft.QuotaError](err)
	return throttled || errors.Is(err, microsoft.ErrUnavailable)
}

// explain names the right that a refused call needs.
func explain(err error, needs string) error {
	if failure, ok := errors.AsType[*microsoft.Error](err); ok && (failure.Status == http.StatusUnauthorized || failure.Status == http.StatusForbidden) {
		return fmt.Errorf("%w; the sign-in needs %s", err, needs)
	}
	return err
}
