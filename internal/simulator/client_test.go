package simulator_test

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/headwater-bi/headwater/internal/simulator"
	"github.com/headwater-bi/headwater/internal/simulator/company"
)

const (
	day      = 24 * time.Hour
	host     = "https://cloud.simulator.example"
	allFlags = "?lineage=true&datasourceDetails=true&datasetSchema=true&datasetExpressions=true&getArtifactUsers=true"
)

// client is a plain caller of a server that holds the demo company.
type client struct {
	*simulator.Server
	t         *testing.T
	tenant    *company.Tenant
	transport http.RoundTripper
	base      string
	// token, if set, is sent instead of a fresh one.
	token string
}

func newClient(t *testing.T, options simulator.Options) *client {
	tenant := company.Demo(time.Now())
	server := simulator.New(tenant, options)
	return &client{Server: server, t: t, tenant: tenant, transport: server.Transport(), base: host}
}

// simulate runs a test on a simulated clock, which starts at noon on a Wednesday.
func simulate(t *testing.T, options simulator.Options, test func(c *client)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, time.March, 11, 12, 0, 0, 0, time.UTC)))
		test(newClient(t, options))
	})
}

type result struct {
	status int
	header http.Header
	body   string
}

// try sends a request, as a POST if it has a body. A relative path is Power BI's.
func (c *client) try(ctx context.Context, path, body string) (result, error) {
	method, audience := http.MethodGet, simulator.PowerBI
	if body != "" {
		method = http.MethodPost
	}
	if !strings.HasPrefix(path, "/") {
		path = "/v1.0/myorg/" + path
	} else if strings.Contains(path, "/security/") {
		audience = simulator.Graph
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, strings.NewReader(body))
	if err != nil {
		return result{}, err
	}
	request.Header.Set("Authorization", "Bearer "+cmp.Or(c.token, c.IssueToken(audience)))
	request.Header.Set("Content-Type", "application/json")
	reply, err := c.transport.RoundTrip(request)
	if err != nil {
		return result{}, err
	}
	defer func() { _ = reply.Body.Close() }()
	data, err := io.ReadAll(reply.Body)
	return result{reply.StatusCode, reply.Header, string(data)}, err
}

func (c *client) post(path, body string, status int) result {
	c.t.Helper()
	r, err := c.try(c.t.Context(), path, body)
	if err != nil || r.status != status {
		c.t.Fatalf("%s: got %d, %v, want %d: %.300s", path, r.status, err, status, r.body)
	}
	return r
}

func (c *client) get(path string, status int) result {
	c.t.Helper()
	return c.post(path, "", status)
}

func decode[T any](c *client, r result) (value T) {
	c.t.Helper()
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		c.t.Fatalf("%v in %.300s", err, r.body)
	}
	return value
}

type entry struct {
	ID         string `json:"id"`
	EventID    string `json:"Id"`
	ArtifactID string `json:"artifactId"`
	Setting    string `json:"settingName"`
	Enabled    bool   `json:"enabled"`
	Status     string `json:"status"`
}

// page has the keys of every kind of list.
type page struct {
	Value    []entry `json:"value"`
	Events   []entry `json:"activityEventEntities"`
	Shared   []entry `json:"artifactAccessEntities"`
	Token    string  `json:"continuationToken"`
	URI      string  `json:"continuationUri"`
	NextLink string  `json:"@odata.nextLink"`
}

func (c *client) page(path string) page {
	c.t.Helper()
	return decode[page](c, c.get(path, http.StatusOK))
}

func scanBody(ids ...string) string { return `{"workspaces":["` + strings.Join(ids, `","`) + `"]}` }

func (c *client) startScan(ids ...string) string {
	c.t.Helper()
	return decode[entry](c, c.post("admin/workspaces/getInfo"+allFlags, scanBody(ids...), http.StatusAccepted)).ID
}

func (c *client) scanStatus(id string) string {
	c.t.Helper()
	return decode[entry](c, c.get("admin/workspaces/scanStatus/"+id, http.StatusOK)).Status
}

func (c *client) scanResult(id string) string {
	c.t.Helper()
	return c.get("admin/workspaces/scanResult/"+id, http.StatusOK).body
}

func (c *client) hubWorkspace() string { return c.tenant.WorkspaceNamed(company.HubWorkspace).ID }

func activityPath(date time.Time) string {
	d := date.UTC().Format(time.DateOnly)
	return "admin/activityevents?startDateTime='" + d + "T00:00:00.000Z'&endDateTime='" + d + "T23:59:59.999Z'"
}

func filter(text string) string { return "$filter=" + url.QueryEscape(text) }

// activity follows a query to its end, and returns the ids and the size of each page.
func (c *client) activity(path string) (ids []string, sizes []int) {
	c.t.Helper()
	for {
		p := c.page(path)
		sizes = append(sizes, len(p.Events))
		for _, e := range p.Events {
			ids = append(ids, e.EventID)
		}
		if p.Token == "" {
			return ids, sizes
		}
		path = "admin/activityevents?continuationToken='" + p.Token + "'"
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text, part string, want bool) {
	t.Helper()
	if strings.Contains(text, part) != want {
		t.Errorf("holding %q should be %v for %.300s", part, want, text)
	}
}
