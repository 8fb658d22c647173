package collect_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/collect"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/simulator"
	"github.com/headwater-bi/headwater/internal/simulator/company"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

const day = 24 * time.Hour

// start is when every test's clock begins.
var start = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

func TestMain(m *testing.M) {
	// The shared compressors make channels on first use, which must not belong to one test's bubble.
	must(store.Pack([]byte("{}")).Unpack())
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world is a store and a simulated cloud on a simulated clock. Its transport has no
// sockets, so nothing can reach a real host, and sign-in goes through the real library.
type world struct {
	*testing.T
	*app.App
	tenant    *company.Tenant
	cloud     *simulator.Server
	transport http.RoundTripper

	mu       sync.Mutex
	requests []simulator.Request
	waits    []microsoft.Wait
	// onRequest, if set, sees each request before its reply.
	onRequest func(simulator.Request)
}

func simulate(t *testing.T, tenant *company.Tenant, options simulator.Options, test func(*world)) {
	t.Helper()
	simulateOn(t, storetest.SQLite, tenant, options, test)
}

func simulateOn(t *testing.T, engine storetest.Engine, tenant *company.Tenant, options simulator.Options, test func(*world)) {
	t.Helper()
	t.Setenv("AZURE_CLIENT_SECRET", simulator.ClientSecret)
	for _, leak := range []string{"AZURE_AUTHORITY_HOST", "AZURE_REGIONAL_AUTHORITY_NAME", "MSAL_FORCE_REGION"} {
		t.Setenv(leak, "")
	}
	at := engine(t)
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(start))
		settings := config.Defaults()
		settings.Data, settings.Database = at.Dir, at.URL
		settings.SignIn = config.SignIn{Method: "client-secret", TenantID: tenant.ID, ClientID: simulator.ClientID}
		settings.Network.APIURL, settings.Network.Authority = "https://api.simulator.example", "https://login.simulator.example"
		w := &world{T: t, App: must(app.Open(t.Context(), settings)), tenant: tenant}
		defer func() { _ = w.Close() }()
		w.serve(options)
		test(w)
	})
}

func (w *world) serve(options simulator.Options) {
	if options.Observe == nil {
		options.Observe = func(r simulator.Request) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.requests = append(w.requests, r)
			if w.onRequest != nil {
				w.onRequest(r)
			}
		}
	}
	w.cloud = simulator.New(w.tenant, options)
	w.transport = w.cloud.Transport()
}

type watcher struct {
	collect.Unwatched
	w *world
}

func (o watcher) Waiting(wait microsoft.Wait) {
	o.w.mu.Lock()
	defer o.w.mu.Unlock()
	o.w.waits = append(o.w.waits, wait)
}

func (w *world) try(ctx context.Context, r collect.Request) (collect.Result, error) {
	r.Outside.Transport, r.Watcher = w.transport, watcher{w: w}
	return w.Collect(ctx, r)
}

func (w *world) only(parts ...string) { w.Settings.Collect.Parts = parts }

func (w *world) expect(outcome collect.Outcome, r collect.Request) collect.Result {
	w.Helper()
	result, err := w.try(w.Context(), r)
	if err != nil || result.Summary.Outcome != outcome {
		w.Fatalf("want %s, got %v: %+v", outcome, err, result)
	}
	return result
}

func (w *world) collect() collect.Result {
	w.Helper()
	return w.expect(collect.Done, collect.Request{})
}

// killAt stops a run dead at its nth request, and reports whether it got that far.
func (w *world) killAt(n int, r collect.Request) bool {
	ctx, kill := context.WithCancel(w.Context())
	defer kill()
	w.onRequest = func(simulator.Request) {
		if n--; n == 0 {
			kill()
		}
	}
	_, err := w.try(ctx, r)
	w.onRequest = nil
	return err != nil
}

// calls returns, and forgets, the requests of one operation.
func (w *world) calls(operation simulator.Operation) (found []simulator.Request) {
	w.requests = slices.DeleteFunc(w.requests, func(r simulator.Request) bool {
		if r.Operation == operation {
			found = append(found, r)
		}
		return r.Operation == operation
	})
	return found
}

// scanned returns, and forgets, the ids in the scan requests so far.
func (w *world) scanned() []string {
	ids := []string{}
	for _, r := range w.calls(simulator.OpGetInfo) {
		var body struct {
			Workspaces []string `json:"workspaces"`
		}
		must(0, json.Unmarshal(r.Body, &body))
		ids = append(ids, body.Workspaces...)
	}
	slices.Sort(ids)
	return ids
}

func (w *world) scope() catalog.Scope { return must(w.Scope(w.Context(), time.Time{})) }

func (w *world) list(p catalog.ListParams) catalog.Listing {
	return must(catalog.List(w.Context(), w.scope(), p))
}

func (w *world) workspaces() int { return len(w.list(catalog.ListParams{Kind: "workspace"}).Rows) }

func (w *world) ledger() []estate.ActivityDay { return must(w.scope().View.ActivityDays(w.Context())) }

func (w *world) noQuotaBroken() {
	w.Helper()
	if breaches := w.cloud.Breaches(); len(breaches) > 0 {
		w.Errorf("quotas were broken: %v", breaches)
	}
}

// ask answers a registered question with its default parameters, and returns its rows and gaps as JSON.
func (w *world) ask(name string, set func(app.Param)) string {
	at := slices.IndexFunc(app.Questions(), func(q app.Question) bool { return q.Name == name })
	q := app.Questions()[at]
	params := q.NewParams()
	for _, p := range params.Fields {
		set(p)
	}
	parts := must(q.Forms[0].Ask(w.Context(), w.scope(), params)).Parts()
	return string(must(json.Marshal(parts.Rows, json.Deterministic(true))))
}

func hasGap(gaps []answer.Gap, kind string) bool {
	return slices.ContainsFunc(gaps, func(g answer.Gap) bool { return g.Kind == kind })
}

func same[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: %s", what, diff[:min(len(diff), 1500)])
	}
}

// rewrite is a transport that lets a test answer some requests itself.
type rewrite struct {
	next   http.RoundTripper
	answer func(*http.Request) (status int, body string)
}

func (r rewrite) RoundTrip(request *http.Request) (*http.Response, error) {
	status, body := r.answer(request)
	if status == 0 {
		return r.next.RoundTrip(request)
	}
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: request}, nil
}
