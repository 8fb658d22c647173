package collect

import (
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/microsoft/signin"
	"github.com/headwater-bi/headwater/internal/store"
)

// Outside is how a run meets the world. Its zero value follows the settings.
type Outside struct {
	Transport http.RoundTripper
	Tokens    microsoft.TokenSource
	// Prompt shows a person where to enter a device code.
	Prompt func(message string)
}

// connection is settings that have been checked. Making one contacts nobody.
type connection struct {
	Outside
	settings config.Settings
	cloud    microsoft.Cloud
}

func connect(settings config.Settings, outside Outside) (*connection, error) {
	c := &connection{Outside: outside, settings: settings}
	if err := c.prepare(); err != nil {
		return nil, &answer.Refusal{Reason: err}
	}
	return c, nil
}

func (c *connection) prepare() (err error) {
	network := c.settings.Network
	if share := c.settings.Collect.QuotaPercent; share < 1 || share > 100 {
		return errors.New("collect.quota_percent must be from 1 to 100")
	}
	if c.cloud, err = microsoft.CloudNamed(network.Cloud); err != nil {
		return err
	}
	if network.APIURL != "" {
		if c.cloud, err = c.cloud.WithAPIURL(network.APIURL); err != nil {
			return err
		}
	}
	if network.FabricURL != "" {
		if c.cloud, err = c.cloud.WithFabricURL(network.FabricURL); err != nil {
			return err
		}
	}
	if network.Authority != "" {
		c.cloud.Authority = network.Authority
	}
	if c.Transport == nil {
		if c.Transport, err = (microsoft.Network{Proxy: network.Proxy, CAFile: network.CAFile}).Transport(); err != nil {
			return err
		}
	}
	if c.Tokens == nil {
		c.Tokens, err = c.signIn()
	}
	return err
}

func (c *connection) signIn() (microsoft.TokenSource, error) {
	s := c.settings.SignIn
	method := signin.Method(s.Method)
	if method == "" && os.Getenv("PBI_TOKEN") == "" {
		return nil, errors.New("no way to sign in is chosen: set sign_in.method in the settings (headwater init writes them), " +
			"pass --sign-in, or put a ready token in PBI_TOKEN")
	}
	if method == "" {
		method = signin.ReadyToken
	}
	return signin.New(c.cloud, signin.Settings{
		Method: method, TenantID: s.TenantID, ClientID: s.ClientID,
		SecretFile: s.SecretFile, CertificateFile: s.CertificateFile, FederatedTokenFile: s.FederatedTokenFile,
	}, signin.Options{Transport: c.Transport, Prompt: c.Prompt})
}

func (c *connection) client(ledger microsoft.Ledger, onWait func(microsoft.Wait)) (*microsoft.Client, error) {
	timeout := c.settings.Network.Timeout
	return microsoft.New(microsoft.Options{
		Cloud: c.cloud, Tokens: c.Tokens, Transport: c.Transport, Share: float64(c.settings.Collect.QuotaPercent) / 100,
		Ledger: ledger, HeaderTimeout: timeout, IdleTimeout: timeout, OnWait: onWait,
	})
}

// claims signs in. A token that is not a readable JWT is still good, and has no claims.
func (c *connection) claims(ctx context.Context) (signin.Claims, error) {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		token, err := c.Tokens.Token(ctx, c.cloud.PowerBI.Scope)
		if err == nil {
			claims, _ := signin.ReadClaims(token)
			return claims, nil
		}
		failure, ok := errors.AsType[*microsoft.SignInError](err)
		if !ok || !failure.Temporary || attempt == attempts {
			return signin.Claims{}, err
		}
		if err := microsoft.Sleep(ctx, max(failure.RetryAfter, time.Duration(attempt)*time.Second)); err != nil {
			return signin.Claims{}, err
		}
	}
}

// checkIdentity stops another tenant's credentials from replacing, and so deleting, this one's content.
func (r *run) checkIdentity(ctx context.Context, c *connection) error {
	claims, err := c.claims(ctx)
	if err != nil || claims.TenantID == "" {
		return err
	}
	bookmark := store.Bookmark[string]{In: r.state, Name: "entra tenant"}
	known, err := bookmark.Load(ctx)
	switch {
	case err != nil || known == claims.TenantID:
		return err
	case known != "":
		return answer.Refuse("the stored tenant %q was collected from the Entra tenant %s, but this sign-in is to %s; keep it under another --tenant",
			r.Settings.Tenant, known, claims.TenantID)
	}
	return bookmark.Save(ctx, claims.TenantID)
}
