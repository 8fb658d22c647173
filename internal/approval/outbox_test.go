package approval_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/jobs"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

const day = 24 * time.Hour

func (o *office) expectNotices(queued, sent, failed int) {
	o.t.Helper()
	if got := o.notices(); got.Summary != (approval.NoticeSummary{Queued: queued, Sent: sent, Failed: failed}) {
		o.t.Fatalf("got %+v, want %d queued, %d sent and %d failed", got, queued, sent, failed)
	}
}

func TestNoticesAreGatheredIntoOneDigestPerPerson(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		o.settings.Approvals.DigestMinutes = 30
		o.open("ladder", gates()...)
		o.work()
		o.now = o.now.Add(29 * time.Minute)
		o.open("rope", gates()...)
		preview := must(approval.PreviewNotices(viewer.With(t.Context(), viewer.Operator()), o.scope(), approval.NoticeParams{Person: steward}))
		o.work()
		o.expectNotices(4, 0, 0)
		o.now = o.now.Add(time.Minute)
		o.work()
		o.work()
		o.expectNotices(0, 4, 0)
		mails := o.mail.MailsTo(steward)
		if len(o.mail.Mails()) != 2 || mails[0].Subject != "R-1 waits on you: Lend ladder (and 1 more)" || preview.Rows[0].Subject != mails[0].Subject ||
			!strings.Contains(mails[0].Text, "https://hw.example/base/requests/R-2") {
			t.Errorf("got %+v after the preview %+v", o.mail.Mails(), preview)
		}
	})
}

func TestSendingKeepsWithinTheServicesLimits(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		o.settings.Notify.SMTP.PerMinute, o.settings.Notify.SMTP.PerDay = 2, 3
		for i := range 5 {
			o.greet(fmt.Sprintf("p%d@example.com", i))
		}
		for _, then := range []struct {
			wait time.Duration
			sent int
		}{{0, 2}, {30 * time.Second, 2}, {31 * time.Second, 3}, {time.Hour, 3}, {day, 5}} {
			o.now = o.now.Add(then.wait)
			if worked := o.work(); len(o.mail.Mails()) != then.sent || len(worked.Rows) > 0 {
				t.Fatalf("after %v: %d mails, %+v", then.wait, len(o.mail.Mails()), worked)
			}
		}
	})
}

func TestFailuresAreVisibleAndCanBeRetried(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		o.mail.Refuse(owner, 550)
		o.mail.Refuse(steward, 451)
		o.greet(owner, steward, council, "Finance Team")
		if worked := o.work(); len(worked.Rows) != 3 || !strings.Contains(fmt.Sprint(worked.Rows), `"finance team" is not a mail address`) {
			t.Errorf("got %+v", worked)
		}
		o.expectNotices(1, 1, 2)
		for range jobs.MaxAttempts - 1 {
			o.now = o.now.Add(day)
			o.work()
		}
		o.expectNotices(0, 1, 3)
		o.mail.Refuse(owner, 0)
		o.mail.Refuse(steward, 0)
		must(approval.RetryNotices(t.Context(), o.itself(), approval.RetryParams{}))
		if worked := o.work(); worked.Summary.Dead != 0 || len(o.mail.Mails()) != 3 {
			t.Errorf("got %+v", worked)
		}
		o.expectNotices(0, 3, 1)
	})
}

func TestAChannelThatRefusesIsLeftAloneAndHoldsUpNoOther(t *testing.T) {
	var calls, status atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.WriteHeader(int(status.Load()))
	}))
	defer receiver.Close()
	t.Setenv("HEADWATER_NOTIFY_WEBHOOK_URL", receiver.URL)
	t.Setenv("HEADWATER_NOTIFY_WEBHOOK_KEY", strings.Repeat("k", 40))
	eachOffice(t, func(t *testing.T, o *office) {
		calls.Store(0)
		status.Store(http.StatusForbidden)
		for _, person := range []string{owner, steward} {
			o.greet(person)
			if worked := o.work(); len(worked.Rows) != 1 || calls.Load() != 1 {
				t.Fatalf("got %+v after %d calls", worked, calls.Load())
			}
		}
		o.expectNotices(2, 2, 0)
		status.Store(http.StatusOK)
		must(approval.RetryNotices(t.Context(), o.itself(), approval.RetryParams{}))
		o.work()
		if o.expectNotices(0, 4, 0); len(o.mail.Mails()) != 2 || calls.Load() != 3 {
			t.Errorf("got %d mails and %d calls", len(o.mail.Mails()), calls.Load())
		}
	})
}

func TestBadMailSettingsLoseNothing(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	from := o.settings.Notify.From
	o.settings.Notify.From = "not an address"
	o.open("ladder", gates()...)
	if worked := o.work(); len(worked.Rows) != 1 || !strings.Contains(worked.Rows[0].Problem, "notify.from") {
		t.Errorf("got %+v", worked)
	}
	o.settings.Notify.From, o.now = from, o.now.Add(time.Minute)
	o.work()
	o.expectNotices(0, 2, 0)
}

func TestSilenceRemindsAndEscalatesButNeverDecides(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	r := o.open("ladder", gates()...)
	for range 13 {
		o.work()
		o.work()
		o.now = o.now.Add(day)
	}
	equal(t, o.events(r), "opened", "reminded", "reminded", "reminded", "escalated")
	equal(t, []int{o.heard(steward, "still waits on you"), o.heard(boss, "is overdue"), o.heard(requester, "is overdue"), len(o.mail.MailsTo(council))}, 3, 1, 1, 0)
	inbox := must(approval.Inbox(viewer.With(t.Context(), reader(boss)), o.scope(), approval.InboxParams{}))
	if inbox.Summary.Overdue != 1 {
		t.Errorf("got %+v", inbox)
	}
	refused(t, o.approve(boss, r, "steward"), "it is for")
	must(0, o.approve(steward, r, "steward")) // from a page that was opened before the reminders
}

func TestAStepThatNobodyMaySignIsReported(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	r := o.open("ladder", approval.Step{Name: "self", Kind: approval.AllOf, People: []string{requester}, NotRequester: true})
	o.work()
	shown := must(approval.Show(t.Context(), o.itself(), r))
	if r.State != approval.Open || len(shown.Gaps) != 1 || shown.Gaps[0].Kind != approval.GapNobodyToAsk || o.heard(boss, "nobody to ask") != 1 {
		t.Errorf("got %+v", shown)
	}
}

func TestAReviewFollowsEachScanOnceItSucceeds(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		var since []int
		failure := errors.New("not now")
		o.workflows = append(o.workflows, approval.Workflow{Kind: "watch", Review: func(ctx context.Context, d approval.Desk) error {
			return d.Follow(ctx, "watch", func(c approval.Cursor) error { since = append(since, c.Snapshot); return failure })
		}})
		observe := func(at, snapshot int) {
			o.exec(fmt.Sprintf(`INSERT INTO observations VALUES (:tenant, %d, %d, 1, 1)`, at, snapshot))
		}
		o.work()
		observe(1000, 1)
		o.greet(owner)
		if worked := o.work(); len(worked.Rows) != 1 || worked.Summary.Sent != 1 {
			t.Errorf("got %+v", worked)
		}
		failure = nil
		o.work()
		o.work()
		observe(2000, 1)
		o.work()
		equal(t, since, 0, 0, 1)
	})
}
