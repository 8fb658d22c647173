package conformance_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/simulator/conformance"
)

// witness records complaints instead of failing.
type witness struct {
	testing.TB
	complaints string
}

func (w *witness) Errorf(format string, args ...any) { w.complaints += fmt.Sprintf(format, args...) }

type canned struct {
	status int
	body   string
}

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: c.status, Body: io.NopCloser(strings.NewReader(c.body))}, nil
}

func TestWrap(t *testing.T) {
	const (
		id      = "0a1b2c3d-0000-4000-8000-123456789abc"
		admin   = "/v1.0/myorg/admin/"
		getInfo = "POST " + admin + "workspaces/getInfo"
		result  = "GET " + admin + "workspaces/scanResult/" + id
	)
	fine := canned{200, "{}"}
	model := func(fields string) canned {
		return canned{200, `{"workspaces":[{"id":"` + id + `","datasets":[{"id":"m",` + fields + `}]}]}`}
	}
	ids := func(n int) string { return `{"workspaces":["` + strings.Repeat(id+`","`, n-1) + id + `"]}` }
	for _, c := range []struct {
		name, request, body string
		reply               canned
		complaint           string
	}{
		{"good request", getInfo + "?lineage=true", ids(100), canned{202, "{}"}, ""},
		{"known faults", result, "", model(`"createdDate":"2026-01-02T03:04:05.6","extra":1,"roles":[{"name":"r","members":[]}]`), ""},
		{"error reply", result, "", canned{500, "<html>"}, ""},
		{"sign-in", "POST /t/oauth2/v2.0/token", "a=b", fine, ""},

		{"path", "GET " + admin + "workspace/modified", "", fine, "there is no path"},
		{"method", "GET " + admin + "workspaces/getInfo", "", fine, "does not take GET"},
		{"path value", "GET " + admin + "workspaces/scanStatus/7", "", fine, `scanId cannot be "7"`},
		{"miscased name", "GET " + admin + "workspaces/modified?excludeInactiveWorkspaces=true", "", canned{200, "[]"}, "no parameter"},
		{"zoneless time", "GET " + admin + "workspaces/modified?modifiedSince=2026-01-02T03:04:05", "", canned{200, "[]"}, "modifiedSince cannot"},
		{"missing value", "GET " + admin + "groups", "", fine, "$top is required"},
		{"range", "GET " + admin + "groups?$top=5001", "", fine, "$top cannot"},
		{"too many ids", getInfo, ids(101), canned{202, "{}"}, "maxItems"},
		{"wrong body", getInfo, `{"ids":[]}`, canned{202, "{}"}, "missing property 'workspaces'"},

		{"status", getInfo, ids(1), fine, "does not answer 200"},
		{"cut off", result, "", canned{200, `{"works`}, "not JSON"},
		{"missing field", result, "", canned{200, `{"workspaces":[{}]}`}, "missing property 'id'"},
		{"field in its real case", result, "", model(`"createdDate":"yesterday"`), "createdDate"},
		{"role member", result, "", model(`"roles":[{"name":"r","members":[{}]}]`), "memberName"},
		{"Fabric reply", "GET /v1/admin/tenantsettings", "", canned{200, `{"value":[{"enabled":"yes"}]}`}, "want boolean"},
	} {
		t.Run(c.name, func(t *testing.T) {
			method, path, _ := strings.Cut(c.request, " ")
			request, err := http.NewRequestWithContext(t.Context(), method, "https://api.example"+path, strings.NewReader(c.body))
			if err != nil {
				t.Fatal(err)
			}
			request.Header.Set("Content-Type", "application/json")
			w := &witness{TB: t}
			reply, err := conformance.Wrap(w, c.reply).RoundTrip(request)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = reply.Body.Close() }()
			if body, _ := io.ReadAll(reply.Body); string(body) != c.reply.body {
				t.Errorf("the reply became %q", body)
			}
			if !strings.Contains(w.complaints, c.complaint) || (w.complaints == "") != (c.complaint == "") {
				t.Errorf("got %q, want %q", w.complaints, c.complaint)
			}
		})
	}
}
