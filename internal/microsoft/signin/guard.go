package signin

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// clientOptions confines azidentity to the hosts that the method needs.
func clientOptions(c microsoft.Cloud, method Method, opts Options) (azcore.ClientOptions, error) {
	authority, err := microsoft.BaseURL(c.Authority)
	if err == nil && !strings.HasPrefix(authority, "https:") {
		err = errors.New("it must use https, even on loopback")
	}
	if err != nil {
		return azcore.ClientOptions{}, fmt.Errorf("the sign-in authority: %w", err)
	}
	transport := opts.Transport
	if transport == nil {
		if transport, err = (microsoft.Network{}).Transport(); err != nil {
			return azcore.ClientOptions{}, err
		}
	}
	if method == ManagedIdentity {
		transport = withoutProxy(transport)
	} else {
		transport = confined{authority, transport}
	}
	return azcore.ClientOptions{
		// Naming the authority also keeps AZURE_AUTHORITY_HOST from choosing one.
		Cloud: cloud.Configuration{ActiveDirectoryAuthorityHost: authority + "/"},
		// The caller retries, where the waits can be shown.
		Retry: policy.RetryOptions{MaxRetries: -1},
		Transport: &http.Client{
			Transport:     transport,
			Timeout:       cmp.Or(opts.Timeout, 30*time.Second),
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, forgetRegion()
}

// forgetRegion removes two variables from this process, as the libraries have
// no option to ignore them. Either would change the authority's host, and can
// make them ask the cloud metadata address, around our transport.
func forgetRegion() error {
	return errors.Join(os.Unsetenv("AZURE_REGIONAL_AUTHORITY_NAME"), os.Unsetenv("MSAL_FORCE_REGION"))
}

// withoutProxy is for a managed identity, whose endpoint is local to the machine.
func withoutProxy(transport http.RoundTripper) http.RoundTripper {
	if t, ok := transport.(*http.Transport); ok {
		direct := t.Clone()
		direct.Proxy = nil
		return direct
	}
	return transport
}

const strayHost = "refused to send credentials to"

// confined sends nothing beyond the authority, whatever its discovery document names.
type confined struct {
	authority string
	next      http.RoundTripper
}

func (c confined) RoundTrip(r *http.Request) (*http.Response, error) {
	origin := r.URL.Scheme + "://" + strings.ToLower(r.URL.Host)
	chinasOtherName := c.authority == "https://login.chinacloudapi.cn" && origin == "https://login.partner.microsoftonline.cn"
	if origin == c.authority || chinasOtherName {
		return c.next.RoundTrip(r)
	}
	if r.Body != nil {
		_ = r.Body.Close()
	}
	return nil, fmt.Errorf("%s %s, which is not the configured authority", strayHost, origin)
}
