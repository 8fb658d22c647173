package certify_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/certify"
	sample "github.com/headwater-bi/headwater/internal/certify/certifytest"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

var (
	ctx       = context.Background()
	confirmed = certify.Confirmations{PersonalData: "none", LabelSuits: true, SecurityReviewed: true, NoConflict: true}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// office is a tenant with a clock of its own.
type office struct {
	store    *store.Store
	settings config.Settings
	now      time.Time
}

func newOffice(t *testing.T, engine storetest.Engine) *office {
	return openOffice(storetest.Open(t, engine(t)), "default")
}

func openOffice(s *store.Store, tenant string) *office {
	o := &office{store: s, settings: config.Defaults(), now: time.Now().Add(-1000 * 24 * time.Hour).Truncate(time.Second)}
	o.settings.Tenant = tenant
	sample.Configure(&o.settings)
	o.scan()
	o.take(sample.Refreshes)
	return o
}

func (o *office) tick() { o.now = o.now.Add(time.Minute) }

func (o *office) take(content string) {
	o.tick()
	must(ingest.Import(ctx, o.store, ingest.Request{Tenant: o.settings.Tenant, Paths: []string{"-"}, Stdin: strings.NewReader(content),
		At: o.now, Full: strings.Contains(content, `"workspaces"`) || strings.Contains(content, `"lastRefresh"`)}))
}

// scan imports the sample with some edits, and reviews.
func (o *office) scan(oldNew ...string) {
	o.take(sample.Edit(oldNew...))
	o.review()
}

func (o *office) review() { must(0, certify.Review(ctx, o.as("").AsHeadwater())) }

func (o *office) scope() catalog.Scope {
	return catalog.Scope{View: must(o.store.View(ctx, o.settings.Tenant, time.Time{})), Settings: o.settings, Now: o.now}
}

func (o *office) as(person string) approval.Desk {
	o.tick()
	return approval.Desk{Scope: o.scope(), Actor: approval.Actor{Viewer: viewer.Viewer{Person: person, Role: viewer.Steward}}, Workflows: []approval.Workflow{certify.Workflow()}}
}

func (o *office) own(item string, members ...string) {
	must(certify.RecordOwner(ctx, o.as(sample.Owner), certify.OwnerParams{Target: certify.Target{Item: item}, Group: "Finance BI", Members: members}))
}

func (o *office) request(item string) {
	must(certify.Request(ctx, o.as(sample.Requester), certify.RequestParams{Target: certify.Target{Item: item}}))
}

// approve gives all that either gate needs.
func (o *office) approve(person, item string, measures ...string) error {
	if measures == nil {
		measures = sample.Measures
	}
	_, err := certify.Approve(ctx, o.as(person), certify.ApproveParams{Pending: certify.Pending{Item: item}, Figures: certify.Figures{Measures: measures}, Confirmations: confirmed})
	return err
}

func (o *office) waive(person string, checks ...string) error {
	_, err := certify.Waive(ctx, o.as(person), certify.WaiveParams{Pending: certify.Pending{Item: "ledger"}, Checks: checks, Reason: "agreed"})
	return err
}

func (o *office) grant(item string) {
	o.own(item)
	o.request(item)
	must(0, o.approve(sample.Steward, item))
	must(0, o.approve(sample.Council, item))
}

func operator() context.Context { return viewer.With(ctx, viewer.Operator()) }

func (o *office) status(item string) certify.Status {
	return must(certify.Show(operator(), o.scope(), catalog.ItemParams{Item: item}))
}

func (o *office) evidence(item string) certify.Evidence {
	return must(certify.ShowEvidence(operator(), o.scope(), catalog.ItemParams{Item: item}))
}

func (o *office) expect(t *testing.T, item string, state certify.State, step string) {
	t.Helper()
	if s := o.status(item).Summary; s.State != state || string(s.Step) != step {
		t.Fatalf("%s is %s at the step %q, not %s at %q: %v", item, s.State, s.Step, state, step, o.evidence(item).Rows)
	}
}

// told counts the notices to a person whose title holds some words.
func (o *office) told(person, words string) int {
	notices := must(approval.ListNotices(operator(), o.scope(), approval.NoticeParams{Person: person})).Rows
	return len(slices.DeleteFunc(notices, func(n approval.NoticeRow) bool { return !strings.Contains(n.Title, words) }))
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal with %q", err, words)
	}
}
