package approval_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/jobs"
	"github.com/headwater-bi/headwater/internal/notify/notifytest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

const (
	requester = "rita@example.com"
	owner     = "olga@example.com"
	steward   = "stan@example.com"
	both      = "bea@example.com"
	council   = "carl@example.com"
	boss      = "boss@example.com"
	outsider  = "otto@example.com"
)

// loans is a small workflow. Once a loan is completed, a job records that the item was lent.
var loans = approval.Workflow{
	Kind: "loan", Single: true,
	Closed: func(tx *approval.Tx, r *approval.Request) error {
		if r.State != approval.Completed {
			return nil
		}
		return tx.Enqueue(jobs.Job{Kind: "loan.lend", Key: r.ID()})
	},
	Jobs: map[string]approval.Handler{"loan.lend": func(ctx context.Context, d approval.Desk, job jobs.Attempt) error {
		return d.Write(ctx, func(tx *approval.Tx) error { return tx.SetMark("loan/"+job.Key, "lent") })
	}},
}

func gates() []approval.Step {
	gate := func(name, role string, people ...string) approval.Step {
		return approval.Step{Name: name, Kind: approval.AnyOf, Role: role, People: people, Actions: []string{"loan approve"},
			NotRequester: true, Excluded: []string{"Olga <OLGA@example.com>"}, Separate: true}
	}
	return []approval.Step{gate("steward", "", "Stan@Example.com", both, owner, requester), gate("council", "council")}
}

// office is a tenant with a clock of its own.
type office struct {
	t         testing.TB
	at        store.Location
	store     *store.Store
	settings  config.Settings
	mail      *notifytest.Server
	now       time.Time
	workflows []approval.Workflow
}

func testSettings() config.Settings {
	settings := config.Defaults()
	settings.Approvals.Roles = map[string][]string{"Council": {council, both}}
	settings.Approvals.EscalateTo, settings.Server.PublicURL = []string{boss}, "https://hw.example/base/"
	return settings
}

func newOffice(t testing.TB, engine storetest.Engine) *office {
	o := &office{t: t, at: engine(t), settings: testSettings(), mail: notifytest.Start(t), now: time.Now(), workflows: []approval.Workflow{loans}}
	o.store = storetest.Open(t, o.at)
	o.mail.Configure(&o.settings)
	must(o.store.NewRecords(t.Context(), o.settings.Tenant))
	return o
}

func eachOffice(t *testing.T, test func(*testing.T, *office)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) { test(t, newOffice(t, engine)) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (o *office) scope() catalog.Scope {
	return catalog.Scope{View: must(o.store.View(context.Background(), o.settings.Tenant, time.Time{})), Settings: o.settings, Now: o.now}
}

func reader(person string) viewer.Viewer { return viewer.Viewer{Person: person, Role: viewer.Reader} }

func (o *office) as(person string) approval.Desk {
	return approval.Desk{Scope: o.scope(), Actor: approval.Actor{Viewer: reader(person)}, Workflows: o.workflows}
}

func (o *office) itself() approval.Desk { return o.as("").AsHeadwater() }

func (o *office) worker() approval.Worker {
	return approval.Worker{Desk: func(context.Context) (approval.Desk, error) { return o.itself(), nil }, Now: func() time.Time { return o.now }}
}

func (o *office) work() approval.Worked { return must(o.worker().Work(context.Background())) }

func (o *office) tryOpen(subject string, steps ...approval.Step) (*approval.Request, error) {
	r := &approval.Request{Kind: "loan", Subject: answer.Ref{ID: subject}, Title: "Lend " + subject, Steps: steps}
	return r, o.as(requester).Write(context.Background(), func(tx *approval.Tx) error { return tx.Open(r, "") })
}

func (o *office) open(subject string, steps ...approval.Step) *approval.Request {
	return must(o.tryOpen(subject, steps...))
}

func (o *office) fresh(r *approval.Request) *approval.Request {
	return must(o.itself().Find(context.Background(), r.ID()))
}

func (o *office) change(d approval.Desk, r *approval.Request, change func(*approval.Tx) error) {
	o.t.Helper()
	if err := d.Change(context.Background(), r, change); err != nil {
		o.t.Fatal(err)
	}
}

func (o *office) approve(person string, r *approval.Request, step string) error {
	return o.as(person).Change(context.Background(), r, func(tx *approval.Tx) error { return tx.Approve(r, step, approval.Decision{Note: "fine"}) })
}

func (o *office) greet(people ...string) {
	must(0, o.itself().Write(context.Background(), func(tx *approval.Tx) error { return tx.Notify(approval.Notice{To: people, Title: "Hello"}) }))
}

func (o *office) exec(statement string) {
	must(0, o.scope().View.Records().Write(context.Background(), func(tx *store.Tx) error { return tx.Exec(statement) }))
}

func (o *office) damage() (found string) {
	for _, p := range must(approval.Verify(context.Background(), o.scope().View.Records())) {
		found += p.Subject + ": " + p.Detail + "\n"
	}
	return found
}

func (o *office) events(r *approval.Request) (events []string) {
	for _, e := range must(o.itself().Timeline(context.Background(), r)) {
		events = append(events, e.Event)
	}
	return events
}

func (o *office) notices() approval.Notices {
	return must(approval.ListNotices(viewer.With(context.Background(), viewer.Operator()), o.scope(), approval.NoticeParams{}))
}

// heard counts the mails to a person that hold some words.
func (o *office) heard(person, words string) int {
	return len(slices.DeleteFunc(o.mail.MailsTo(person), func(m notifytest.Mail) bool { return !strings.Contains(m.Text, words) }))
}

func refused(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal with %q", err, words)
	}
}

func equal[T comparable](t testing.TB, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
