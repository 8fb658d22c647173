// Package remedy holds the only client that can change a tenant.
//
// Call it from a job, after the decision is committed. Every write is harmless to repeat.
package remedy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/microsoft"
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
	network := settings.Network
	cloud, err := microsoft.CloudNamed(network.Cloud)
	if err == nil && network.APIURL != "" {
		cloud, err = cloud.WithAPIURL(network.APIURL)
	}
	if err != nil {
		return nil, err
	}
	cloud.Authority = cmp.Or(network.Authority, cloud.Authority)
	wire, err := microsoft.Network{Proxy: network.Proxy, CAFile: network.CAFile}.Transport()
	if err != nil {
		return nil, err
	}
	tokens, err := signIn(settings, cloud, wire)
	if err != nil {
		return nil, err
	}
	transport, err := microsoft.New(microsoft.Options{
		Cloud: cloud, Tokens: tokens, Transport: verbs{wire}, HeaderTimeout: network.Timeout, IdleTimeout: network.Timeout,
	})
	return &Client{transport}, err
}

func signIn(settings config.Settings, cloud microsoft.Cloud, wire http.RoundTripper) (microsoft.TokenSource, error) {
	who := settings.SignIn
	identity := signin.Settings{Method: cmp.Or(signin.Method(who.Method), signin.ReadyToken), TenantID: who.TenantID, ClientID: who.ClientID}
	if identity.Method == signin.DeviceCode || who.Method == "" && os.Getenv("PBI_TOKEN") == "" {
		return nil, errors.New("writing needs a sign-in that works unattended; set sign_in.method")
	}
	identity.SecretFile, identity.CertificateFile, identity.FederatedTokenFile = who.SecretFile, who.CertificateFile, who.FederatedTokenFile
	return signin.New(cloud, identity, signin.Options{Transport: wire})
}

// verbKey holds a call's HTTP method in its context.
type verbKey struct{}

// verbs adds the methods that change things. The transport that reading shares knows only GET and POST.
type verbs struct{ next http.RoundTripper }

func (v verbs) RoundTrip(r *http.Request) (*http.Response, error) {
	if verb, given := r.Context().Value(verbKey{}).(string); given {
		r = r.Clone(r.Context())
		r.Method = verb
	}
	return v.next.RoundTrip(r)
}

// MayPass reports whether a failure is worth another try.
func MayPass(err error) bool {
	if refusal, ok := errors.AsType[*microsoft.SignInError](err); ok {
		return refusal.Temporary
	}
	_, throttled := errors.AsType[*microsoft.QuotaError](err)
	return throttled || errors.Is(err, microsoft.ErrUnavailable)
}

// explain names the method that was really used, and the right that a refused call needs.
func explain(err error, call, needs string) error {
	if failure, ok := errors.AsType[*microsoft.Error](err); ok {
		failure.Call = call
		if failure.Status == http.StatusUnauthorized || failure.Status == http.StatusForbidden {
			return fmt.Errorf("%w; the sign-in needs %s", err, needs)
		}
	}
	return err
}
