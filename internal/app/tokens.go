package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// MetricsScope stands in a token for a role. It includes none, so the token opens only /metrics.
const MetricsScope viewer.Role = "metrics"

const (
	// tokenPrefix lets secret scanners and people tell what a leaked token is.
	tokenPrefix      = "hw_"
	tokenIDLength    = 12
	longestTokenDays = 730
)

// TokenRequest describes a new API token.
type TokenRequest struct {
	Name string
	// Role is one of the roles, or MetricsScope.
	Role viewer.Role
	// Write lets it act as well as ask.
	Write bool
	// Person and Groups are whose access to workspaces applies.
	Person string
	Groups []string
	Days   int
}

// Tokens is an answer about API tokens.
type Tokens = answer.Answer[TokenSummary, TokenRow]

// TokenSummary counts the rows that still work.
type TokenSummary struct {
	Active int `json:"active"`
	// Token is the secret, known only to the answer that made it.
	Token answer.Text `json:"token"`
}

// TokenRow is an API token, without its secret.
type TokenRow struct {
	ID       string      `json:"id" table:"Id"`
	Name     string      `json:"name" table:"Name"`
	Role     string      `json:"role" table:"Role"`
	Write    bool        `json:"write" table:"Writes"`
	Person   answer.Text `json:"person" table:"Person"`
	State    string      `json:"state" table:"State"`
	Created  answer.Time `json:"created"`
	Expires  answer.Time `json:"expires" table:"Expires"`
	LastUsed answer.Time `json:"last_used" table:"Last used"`
}

func describeTokens(credentials ...store.Credential) Tokens {
	now := time.Now().Truncate(time.Millisecond)
	tokens := Tokens{AsOf: answer.Time(now)}
	for _, c := range credentials {
		row := TokenRow{
			ID: c.Hash[:tokenIDLength], Name: c.Viewer.Name, Role: string(c.Viewer.Role), Write: !c.Viewer.ReadOnly, Person: answer.Text(c.Viewer.Person),
			Created: answer.Time(c.Created), Expires: answer.Time(c.Expires), LastUsed: answer.Time(c.Used),
		}
		switch {
		case !c.Revoked.IsZero():
			row.State = "revoked"
		case !c.Expires.After(now):
			row.State = "expired"
		default:
			row.State = "active"
			tokens.Summary.Active++
		}
		tokens.Rows = append(tokens.Rows, row)
	}
	return tokens
}

func (r TokenRequest) check() error {
	unfit := func(text string) bool {
		return len(text) > 200 || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl)
	}
	switch {
	case strings.TrimSpace(r.Name) == "":
		return answer.Refuse("a token needs a name that says what it is for")
	case slices.ContainsFunc(append([]string{r.Name, r.Person}, r.Groups...), unfit):
		return answer.Refuse("a token's name, person and groups must each be one line of at most 200 characters")
	case r.Role != MetricsScope && !slices.Contains(viewer.Roles(), r.Role):
		return answer.Refuse("there is no role %q; a token can be reader, steward, certifier, administrator or metrics", r.Role)
	case r.Role == MetricsScope && (r.Write || r.Person != "" || len(r.Groups) > 0):
		return answer.Refuse("a metrics token reads /metrics and nothing else, so it cannot write or have a person or groups")
	case r.Days < 1 || r.Days > longestTokenDays:
		return answer.Refuse("a token lasts from 1 to %d days", longestTokenDays)
	}
	return nil
}

// CreateToken makes an API token. The answer's summary holds the only copy of its secret.
func (a *App) CreateToken(ctx context.Context, r TokenRequest) (Tokens, error) {
	if err := r.check(); err != nil {
		return Tokens{}, err
	}
	v := viewer.Viewer{Name: strings.TrimSpace(r.Name), Person: strings.ToLower(strings.TrimSpace(r.Person)), Role: r.Role, ReadOnly: !r.Write}
	for _, group := range r.Groups {
		v.Principals = append(v.Principals, strings.Fields(strings.ToLower(group))...)
	}
	secret := tokenPrefix + rand.Text()
	c, err := a.addCredential(ctx, store.APIToken, secret, v, time.Duration(r.Days)*24*time.Hour)
	made := describeTokens(c)
	made.Summary.Token = answer.Text(secret)
	return made, err
}

// ListTokens lists the API tokens, ended ones too.
func (a *App) ListTokens(ctx context.Context) (Tokens, error) {
	all, err := a.store.Credentials(ctx, a.Settings.Tenant, store.APIToken)
	return describeTokens(all...), err
}

// RevokeToken ends the token with an id, or the only unrevoked one with a name.
func (a *App) RevokeToken(ctx context.Context, which string) (Tokens, error) {
	all, err := a.store.Credentials(ctx, a.Settings.Tenant, store.APIToken)
	if err != nil {
		return Tokens{}, err
	}
	found := slices.DeleteFunc(all, func(c store.Credential) bool {
		return !strings.EqualFold(c.Hash[:tokenIDLength], which) && (!strings.EqualFold(c.Viewer.Name, which) || !c.Revoked.IsZero())
	})
	if len(found) == 0 {
		// What was given is not repeated, in case it is the secret.
		return Tokens{}, answer.Refuse("no token to revoke has that id or name; headwater token list shows them")
	}
	if len(found) > 1 {
		refusal := answer.Refuse("several tokens are called %q; give an id", which)
		for _, row := range describeTokens(found...).Rows {
			refusal.Choices = append(refusal.Choices, row.ID+"  made "+row.Created.Short())
		}
		return Tokens{}, refusal
	}
	c := found[0]
	c.Revoked = cmp.Or(c.Revoked, time.Now())
	return describeTokens(c), a.store.RevokeCredential(ctx, c.Hash, c.Revoked)
}

// TokenViewer returns what an API token may do.
func (a *App) TokenViewer(ctx context.Context, secret string) (viewer.Viewer, error) {
	now := time.Now()
	c, err := a.store.Credential(ctx, a.Settings.Tenant, store.APIToken, hashSecret(secret), now)
	if err == nil && now.Sub(c.Used) > time.Hour {
		_ = a.store.NoteCredentialUse(ctx, c.Hash, now) // a full disk should not stop a token from reading
	}
	return c.Viewer, err
}
