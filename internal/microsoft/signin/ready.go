package signin

import (
	"context"
	"errors"
	"strings"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// ready is a Power BI token that was obtained elsewhere. Fabric accepts it too.
type ready struct {
	token string
	// foreignScope is Graph's, which would refuse the token and so should not be shown it.
	foreignScope string
}

func newReady(cloud microsoft.Cloud, s Settings) (microsoft.TokenSource, error) {
	text, err := requiredSecret(s.SecretFile, "PBI_TOKEN")
	if err != nil {
		return nil, err
	}
	// People paste it from a header, a JSON reply or PowerShell's Get-PowerBIAccessToken.
	words := strings.Fields(strings.NewReplacer(`"`, " ", "'", " ").Replace(text))
	if len(words) > 0 && strings.EqualFold(words[0], "Bearer") {
		words = words[1:]
	}
	r := &ready{token: strings.Join(words, "")} // A terminal may have wrapped it.
	if r.token == "" || strings.ContainsFunc(r.token, func(c rune) bool { return c < '!' || c > '~' }) {
		return nil, errors.New("the ready token is empty or holds characters that no access token has")
	}
	if cloud.Graph.URL != cloud.PowerBI.URL {
		r.foreignScope = cloud.Graph.Scope
	}
	return r, nil
}

func (r *ready) Token(_ context.Context, scope string) (string, error) {
	if scope == r.foreignScope {
		return "", &microsoft.SignInError{
			Cause: "a ready token is for Power BI, and Microsoft Graph needs one of its own",
			Fix:   "Choose another sign-in method to read from Graph",
		}
	}
	return r.token, nil
}

func (*ready) Discard(_, _ string) bool { return false }
