package approval_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

func TestARequestGoesThroughEveryKindOfStep(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		r := o.open("Ladder", slices.Concat([]approval.Step{{Name: "checks", Kind: approval.Automatic, Status: "no label"}}, gates(),
			[]approval.Step{{Name: "owners", Kind: approval.AllOf, People: []string{owner, outsider}}, {Name: "task", Kind: approval.Task}})...)
		pass := func(step string) error {
			return o.itself().Change(t.Context(), r, func(tx *approval.Tx) error { return tx.Pass(r, step, "") })
		}
		refused(t, o.approve(steward, r, "checks"), "not for a person to decide: no label")
		refused(t, o.approve(steward, r, "steward"), `is at the step "checks"`)
		must(0, pass("checks"))
		refused(t, pass("steward"), "takes a person's decision")
		refused(t, o.approve(requester, r, "steward"), "their own request")
		refused(t, o.approve(owner, r, "steward"), "excluded")
		refused(t, o.approve(council, r, "steward"), "it is for bea@example.com and stan@example.com")
		refused(t, o.approve("", r, "steward"), "needs a named person")
		must(0, o.approve(both, r, "steward"))
		refused(t, o.approve(both, r, "council"), "nobody passes two")
		must(0, o.approve(council, r, "council"))
		shownEarlier := o.fresh(r)
		must(0, o.approve(owner, r, "owners"))
		refused(t, o.approve(owner, r, "owners"), "already acknowledged")
		equal(t, o.itself().WaitingOn(r), outsider)
		must(0, o.approve(outsider, shownEarlier, "owners"))
		r = o.fresh(r)
		equal(t, o.itself().WaitingOn(r), requester)
		must(0, pass("task"))
		refused(t, pass("task"), "already completed")
		equal(t, o.events(r), "opened", "passed", "approved", "approved", "acknowledged", "acknowledged", "passed", "completed")
		o.work()
		if lent := must(approval.Mark(t.Context(), o.scope().View.Records(), "loan/R-1")); lent != "lent" || o.heard(requester, "R-1 is completed") != 1 || o.damage() != "" {
			t.Errorf("got %q, %v, %s", lent, o.mail.Mails(), o.damage())
		}
	})
}

func TestOfSimultaneousDecisionsOneWins(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		// A store of its own stands for another process.
		other := *o
		other.store = storetest.Open(t, o.at)
		for round := range 10 {
			r := o.open(fmt.Sprint("item", round), gates()...)
			mine, theirs := o.fresh(r), o.fresh(r)
			var approved, rejected error
			var group sync.WaitGroup
			group.Go(func() { approved = o.approve(steward, mine, "steward") })
			group.Go(func() {
				rejected = other.as(both).Change(t.Context(), theirs, func(tx *approval.Tx) error { return tx.Reject(theirs, "steward", approval.Decision{}) })
			})
			group.Wait()
			switch {
			case approved == nil && errors.Is(rejected, approval.ErrStale):
				equal(t, o.events(r), "opened", "approved")
			case rejected == nil && errors.Is(approved, approval.ErrStale):
				equal(t, o.events(r), "opened", "rejected")
			default:
				t.Fatalf("got %v and %v", approved, rejected)
			}
		}
		failures := make([]error, 6)
		var group sync.WaitGroup
		for i := range failures {
			group.Go(func() { _, failures[i] = []*office{o, &other}[i%2].tryOpen([]string{"SAME", "same"}[i%2], gates()...) })
		}
		group.Wait()
		equal(t, slices.DeleteFunc(failures, func(err error) bool { return errors.Is(err, approval.ErrAlreadyOpen) }), nil)
		if o.damage() != "" {
			t.Error(o.damage())
		}
	})
}

func TestAStalePageCannotDecide(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	r := o.open("ladder", gates()...)
	d := o.as(steward)
	d.Seen = r.Version
	must(approval.AddComment(t.Context(), o.as(both), approval.CommentParams{RequestParams: approval.RequestParams{Request: "r1"}, Text: "hm"}))
	o.change(d, r, func(*approval.Tx) error { return nil }) // a comment changes nothing that is decided
	o.change(o.itself(), r, func(tx *approval.Tx) error { r.Title = "Lend two"; return tx.Revise(r, "revised", "") })
	decide := func(tx *approval.Tx) error { return tx.Approve(r, "steward", approval.Decision{}) }
	refused(t, d.Change(t.Context(), r, decide), approval.ErrStale.Error())
	o.change(o.as(requester), r, func(tx *approval.Tx) error { return tx.Withdraw(r, "") })
	r = o.open("ladder", gates()...)
	refused(t, d.Change(t.Context(), r, decide), approval.ErrStale.Error()) // nor the request that took its place
}

func TestAFailedTransactionLeavesNothing(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		r := o.open("ladder", gates()[0])
		before, queued := o.events(r), len(o.notices().Rows)
		refused(t, o.as(steward).Change(t.Context(), r, func(tx *approval.Tx) error {
			return errors.Join(tx.Approve(r, "steward", approval.Decision{}), errors.New("no room"))
		}), "no room")
		if equal(t, o.events(r), before...); !r.At("steward") || len(o.notices().Rows) != queued || o.work().Summary.Jobs != 3 {
			t.Errorf("got %+v", r)
		}
	})
}

func TestReopeningKeepsEarlierDecisions(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	r := o.open("ladder", gates()...)
	must(0, errors.Join(o.approve(both, r, "steward"), o.approve(council, r, "council")))
	reopen := func(from string) error {
		return o.itself().Change(t.Context(), r, func(tx *approval.Tx) error { return tx.Reopen(r, r.StepsFrom(from), "it changed") })
	}
	second := o.open("ladder", gates()...)
	refused(t, reopen("council"), "is already open: R-2")
	refused(t, o.as(steward).Change(t.Context(), second, func(tx *approval.Tx) error { return tx.Withdraw(second, "") }), "only the requester")
	o.change(o.as(requester), second, func(tx *approval.Tx) error { return tx.Withdraw(second, "") })
	must(0, reopen("council"))
	refused(t, o.approve(both, r, "council"), "nobody passes two")
	must(0, reopen("steward"))
	must(0, errors.Join(o.approve(steward, r, "steward"), o.approve(both, r, "council")))
	if r = o.fresh(r); r.Round != 3 || r.State != approval.Completed {
		t.Errorf("got %+v", r)
	}
	equal(t, []string{r.Earlier[0].Person, r.Earlier[1].Person}, council, both)
}

func TestAWaiverCountsAsASignature(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	r := o.open("ladder", approval.Step{Name: "checks", Kind: approval.Automatic, Role: "council"}, gates()[1])
	waive := func(person, why string) error {
		return o.as(person).Change(t.Context(), r, func(tx *approval.Tx) error { return tx.Waive(r, "checks", approval.Decision{Note: why}) })
	}
	refused(t, waive(council, " "), "needs a reason")
	refused(t, waive(requester, "please"), "it is for")
	must(0, waive(council, "known"))
	o.change(o.itself(), r, func(tx *approval.Tx) error { return tx.Pass(r, "checks", "") })
	equal(t, o.itself().WaitingOn(r), both)
}

func TestRolesAndGroups(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	r := o.open("ladder", approval.Step{Name: "admin", Kind: approval.AnyOf, Role: "administrator", People: []string{"group-1"}, Excluded: []string{"group-2"}})
	for want, actor := range map[string]approval.Actor{
		"":          {Viewer: viewer.Viewer{Person: boss, Role: viewer.Administrator}},
		" ":         {Viewer: viewer.Viewer{Person: boss, Principals: []string{"group-1"}}},
		"it is for": {Viewer: viewer.Viewer{Person: boss, Role: viewer.Administrator, Operator: true}, Entered: true},
		"excluded":  {Viewer: viewer.Viewer{Person: boss, Role: viewer.Administrator, Principals: []string{"group-2"}}},
	} {
		d := o.as("")
		d.Actor = actor
		if err := d.MaySign(r); len(want) > 1 {
			refused(t, err, want)
		} else if err != nil {
			t.Error(err)
		}
	}
	_, err := o.tryOpen("rope", approval.Step{Name: "owners", Kind: approval.AllOf, People: []string{" "}})
	refused(t, err, "nobody is named")
}

func TestReadersSeeOnlyWhatInvolvesThem(t *testing.T) {
	o := newOffice(t, storetest.SQLite)
	o.open("ladder", gates()...)
	id := approval.RequestParams{Request: "R-1"}
	for person, want := range map[string][3]int{requester: {1, 0, 0}, "STAN@example.com": {1, 1, 1}, council: {1, 0, 0}, outsider: {}, boss: {}, "": {}} {
		ctx := viewer.With(t.Context(), reader(person))
		got := [3]int{
			len(must(approval.ListRequests(ctx, o.scope(), approval.ListParams{})).Rows),
			len(must(approval.Inbox(ctx, o.scope(), approval.InboxParams{})).Rows),
			len(must(approval.ListNotices(ctx, o.scope(), approval.NoticeParams{})).Rows),
		}
		shown, err := approval.ShowRequest(ctx, o.scope(), id)
		if got != want || errors.Is(err, answer.ErrNotFound) != (want[0] == 0) || len(shown.Summary.Actions) != want[1] {
			t.Errorf("%q sees %v and %v, want %v", person, got, err, want)
		}
		_, err = approval.Inbox(ctx, o.scope(), approval.InboxParams{Person: both})
		refused(t, err, "only an administrator")
		_, err = approval.Audit(ctx, o.scope(), approval.AuditParams{})
		refused(t, err, "only an administrator")
	}
	_, err := approval.AddComment(t.Context(), o.as(outsider), approval.CommentParams{RequestParams: id, Text: "hello"})
	refused(t, err, "there is no request R-1")
	o.settings.Tenant = "another"
	equal(t, must(o.itself().Requests(t.Context(), approval.Filter{})))
}

func TestRandomActionsNeverBreakSeparationOfDuties(t *testing.T) {
	o, random := newOffice(t, storetest.SQLite), rand.New(rand.NewPCG(8, 1))
	people := []string{requester, owner, steward, both, both, council, outsider, ""}
	r, completed := o.open("ladder", gates()...), 0
	for range 1500 {
		step, choice := []string{"steward", "council"}[random.IntN(2)], random.IntN(24)
		err := o.as(people[random.IntN(len(people))]).Change(t.Context(), r, func(tx *approval.Tx) error {
			switch choice {
			case 0, 1:
				return tx.Reopen(r, r.StepsFrom(step), "")
			case 2:
				return tx.Reject(r, step, approval.Decision{})
			case 3:
				return tx.Pass(r, step, "")
			case 4:
				return tx.Withdraw(r, "")
			}
			return tx.Approve(r, step, approval.Decision{})
		})
		if _, isRefusal := errors.AsType[*answer.Refusal](err); err != nil && !isRefusal {
			t.Fatal(err)
		}
		if err != nil || r.State != approval.Completed {
			continue
		}
		completed++
		first, second := r.Steps[0].Decisions, r.Steps[1].Decisions
		if len(first) != 1 || len(second) != 1 || first[0].Outcome != "approved" || second[0].Outcome != "approved" ||
			!slices.Contains([]string{steward + council, steward + both, both + council}, first[0].Person+second[0].Person) {
			t.Fatalf("completed with %+v and %+v", first, second)
		}
	}
	if completed < 10 || o.damage() != "" {
		t.Errorf("completed %d times; %s", completed, o.damage())
	}
}
