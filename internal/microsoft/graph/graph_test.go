package graph

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

const (
	stable = "https://graph.test/v1.0/security/dataSecurityAndGovernance/sensitivityLabels"
	beta   = "https://graph.test/beta/security/informationProtection/sensitivityLabels"
)

// service maps addresses to replies, and forbids all others.
type service map[string]string

func (s service) RoundTrip(r *http.Request) (*http.Response, error) {
	if reply, ok := s[r.URL.String()]; ok {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(reply))}, nil
	}
	return &http.Response{StatusCode: http.StatusForbidden, Body: http.NoBody}, nil
}

func (service) Token(context.Context, string) (string, error) { return "token", nil }
func (service) Discard(_, _ string) bool                      { return true }

func TestSensitivityLabels(t *testing.T) {
	const last, first = `{"value":[2]}`, `{"value":[],"@odata.nextLink":"https://elsewhere.test/v1.0/next?$skiptoken=a%3D"}`
	const next = "https://graph.test/v1.0/next?$skiptoken=a%3D"
	for name, c := range map[string]struct {
		service service
		pages   []string
		err     error
	}{
		"links stay on the host": {service{stable: first, next: last}, []string{first, last}, nil},
		"falls back to beta":     {service{beta: last}, []string{last}, nil},
		"not once under way":     {service{stable: first, beta: last}, []string{first}, microsoft.ErrNotAuthorized},
		"both refuse":            {service{}, nil, microsoft.ErrNotAuthorized},
		"a link that repeats":    {service{stable: first, next: first}, slices.Repeat([]string{first}, 4), microsoft.ErrEndlessPaging},
	} {
		cloud := microsoft.Cloud{Graph: microsoft.Service{URL: "https://graph.test"}}
		transport, err := microsoft.New(microsoft.Options{Cloud: cloud, Tokens: c.service, Transport: c.service})
		if err != nil {
			t.Fatal(err)
		}
		var pages []string
		for page, e := range New(transport).SensitivityLabels(t.Context()) {
			if err = e; e == nil {
				pages = append(pages, string(page))
			}
		}
		if !slices.Equal(pages, c.pages) || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %v", name, pages, err)
		}
	}
}
