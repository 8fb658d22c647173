package simulator_test

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/headwater-bi/headwater/internal/simulator"
)

// authority returns options that confine azidentity to the client's server, behind TLS.
func authority(t *testing.T, c *client) azcore.ClientOptions {
	// These would send the library elsewhere, past any transport.
	for _, name := range []string{"AZURE_REGIONAL_AUTHORITY_NAME", "MSAL_FORCE_REGION", "AZURE_AUTHORITY_HOST"} {
		t.Setenv(name, "")
	}
	server := httptest.NewTLSServer(c.Server)
	t.Cleanup(server.Close)
	only := &http.Client{Transport: onlyHost{server.Listener.Addr().String(), server.Client().Transport}}
	return azcore.ClientOptions{
		Cloud: cloud.Configuration{ActiveDirectoryAuthorityHost: server.URL}, Transport: only, Retry: policy.RetryOptions{MaxRetries: -1},
	}
}

type onlyHost struct {
	host string
	next http.RoundTripper
}

func (o onlyHost) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Host != o.host {
		return nil, http.ErrNotSupported
	}
	return o.next.RoundTrip(r)
}

func signIn(t *testing.T, credential azcore.TokenCredential, audience simulator.Audience) (string, error) {
	token, err := credential.GetToken(t.Context(), policy.TokenRequestOptions{Scopes: []string{string(audience) + "/.default"}})
	return token.Token, err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAzidentitySignsIn(t *testing.T) {
	c := newClient(t, simulator.Options{DevicePolls: 1})
	options := authority(t, c)
	secret := func(value string) azcore.TokenCredential {
		return must(azidentity.NewClientSecretCredential(c.tenant.ID, simulator.ClientID, value,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true}))
	}
	prompts := 0
	for name, credential := range map[string]azcore.TokenCredential{
		"secret": secret(simulator.ClientSecret),
		"assertion": must(azidentity.NewClientAssertionCredential(c.tenant.Domain, simulator.ClientID,
			func(context.Context) (string, error) { return "signed.by.certificate", nil },
			&azidentity.ClientAssertionCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})),
		"device code": must(azidentity.NewDeviceCodeCredential(&azidentity.DeviceCodeCredentialOptions{
			ClientOptions: options, DisableInstanceDiscovery: true, TenantID: c.tenant.ID,
			UserPrompt: func(context.Context, azidentity.DeviceCodeMessage) error { prompts++; return nil },
		})),
	} {
		for audience, path := range map[simulator.Audience]string{simulator.PowerBI: "admin/capacities", simulator.Graph: "/" + string(simulator.OpLabels)} {
			var err error
			if c.token, err = signIn(t, credential, audience); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			c.get(path, http.StatusOK)
		}
	}
	equal(c.t, "prompts", prompts, 1)
	if _, err := signIn(t, secret("wrong"), simulator.PowerBI); err == nil || !strings.Contains(err.Error(), "AADSTS7000215") {
		t.Errorf("a wrong secret gave %v", err)
	}
}

func TestTokensAreCheckedAndExpire(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		for _, c.token = range []string{"nonsense", c.IssueToken(simulator.Graph)} {
			c.get("admin/capacities", http.StatusUnauthorized)
		}
		c.token = c.IssueToken(simulator.PowerBI)
		c.get("/"+string(simulator.OpLabels), http.StatusUnauthorized)
		time.Sleep(time.Hour - time.Second)
		c.get("admin/capacities", http.StatusOK)
		time.Sleep(time.Second)
		contains(c.t, c.get("admin/capacities", http.StatusForbidden).body, "TokenExpired", true)
		c.get("/v1/admin/tenantsettings", http.StatusUnauthorized)
	})
}

func TestSetUpFaultsBarTheApplicationButNotAPerson(t *testing.T) {
	for _, options := range []simulator.Options{{AdminAPIOff: true}, {AdminConsent: true}} {
		simulate(t, options, func(c *client) {
			c.token = c.IssueToken(simulator.PowerBI)
			claims := must(base64.RawURLEncoding.DecodeString(strings.Split(c.token, ".")[1]))
			contains(c.t, string(claims), `"roles":["Tenant.Read.All"]`, options.AdminConsent)
			contains(c.t, c.get("admin/capacities", http.StatusUnauthorized).body, "PowerBINotAuthorizedException", true)
			c.get("groups", http.StatusOK)
			c.token = c.IssueUserToken(simulator.PowerBI)
			c.get("admin/capacities", http.StatusOK)
		})
	}
	simulate(t, simulator.Options{NoLabelPermission: true}, func(c *client) {
		c.get("/"+string(simulator.OpLabelsBeta), http.StatusForbidden)
	})
}
