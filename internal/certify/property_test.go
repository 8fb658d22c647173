package certify_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/certify"
	sample "github.com/headwater-bi/headwater/internal/certify/certifytest"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// witness keeps its own account of what was done, against which each certificate is judged.
type witness struct {
	*office
	random  *rand.Rand
	edits   map[string][]string
	members []string
	grouped bool
	// requester, waivers and signed are of the open request, since the model's meaning last changed.
	requester string
	waivers   map[string]string
	signed    []string
	issued    int
}

var (
	people   = []string{sample.Requester, sample.Owner, sample.Steward, sample.Council, sample.Both, "sue@example.com", "cy@example.com", "otto@example.com"}
	stewards = []string{sample.Requester, sample.Owner, sample.Steward, sample.Both, "sue@example.com"}
	council  = []string{sample.Requester, sample.Owner, sample.Council, sample.Both, "cy@example.com"}
	toggles  = map[string][]string{"label": {`"labelId": "internal"`, ""}, "badge": sample.Badge, "meaning": sample.Redefined, "layout": {"[Revenue] - ", "[Revenue]-"}}
)

func (w *witness) pick(from ...string) string { return from[w.random.IntN(len(from))] }

func (w *witness) act() (err error) {
	who, target, pending := w.pick(people...), certify.Target{Item: "ledger"}, certify.Pending{Item: "ledger"}
	switch n := w.random.IntN(100); {
	case n < 12:
		if _, err = certify.Request(ctx, w.as(who), certify.RequestParams{Target: target}); err == nil {
			w.requester, w.waivers, w.signed = who, map[string]string{}, nil
		}
	case n < 62:
		if err = w.approve(who, "ledger"); err == nil {
			w.signed = append(w.signed, who)
		}
	case n < 80:
		check := w.pick("label", "owner")
		if err = w.waive(who, check); err == nil {
			w.waivers[check] = who
		}
	case n < 85:
		members := []string{w.pick(people...)}
		if _, err = certify.RecordOwner(ctx, w.as(who), certify.OwnerParams{Target: target, Group: "Team", Members: members}); err == nil {
			w.members, w.grouped = members, true
		}
	case n < 87:
		_, err = certify.Reject(ctx, w.as(who), certify.RejectParams{Pending: pending})
	case n < 90:
		_, err = certify.Revoke(ctx, w.as(who), certify.RevokeParams{Target: target, Reason: "no"})
	default:
		w.edit(w.pick("label", "badge", "meaning", "layout"))
	}
	return err
}

func (w *witness) edit(name string) {
	if w.edits[name] == nil {
		w.edits[name] = toggles[name]
	} else {
		delete(w.edits, name)
	}
	w.take(sample.Edit(slices.Concat(slices.Collect(maps.Values(w.edits))...)...))
	if name == "meaning" {
		w.waivers, w.signed = map[string]string{}, nil
	}
	// Without a review, the next decision must notice by itself. A meaning that changes and changes back would go unseen.
	if name == "meaning" || w.random.IntN(2) == 0 {
		w.review()
	}
}

func (w *witness) objection(c certify.Certificate) string {
	signers := []string{c.Steward, c.Council}
	for check, fails := range map[string]bool{"label": w.edits["label"] != nil, "owner": !w.grouped} {
		if fails && (w.waivers[check] == "" || slices.Contains(signers[:2], w.waivers[check])) {
			return check + " neither passed nor was waived by a third person"
		} else if fails {
			signers = append(signers, w.waivers[check])
		}
	}
	for _, barred := range append([]string{w.requester, sample.Owner}, w.members...) {
		if slices.Contains(signers, barred) {
			return barred + " signed, and is the requester or an owner"
		}
	}
	switch {
	case len(w.signed) < 2 || !slices.Equal(w.signed[len(w.signed)-2:], signers[:2]):
		return fmt.Sprint("what it means now was signed by ", w.signed)
	case c.Steward == c.Council || !slices.Contains(stewards, c.Steward) || !slices.Contains(council, c.Council):
		return "the signers are not two eligible people"
	}
	return ""
}

func TestRandomActionsNeverEarnACertificateUnfairly(t *testing.T) {
	s, issued := storetest.Open(t, storetest.SQLite(t)), 0
	for seed := range uint64(6) {
		w := &witness{office: openOffice(s, fmt.Sprint("t", seed)), random: rand.New(rand.NewPCG(seed, 8)), edits: map[string][]string{}}
		w.settings.Certify.Domains[0].Stewards, w.settings.Certify.Domains[0].Council = stewards, council
		for step := range 120 {
			if err := w.act(); err != nil && !errors.As(err, new(*answer.Refusal)) {
				t.Fatalf("seed %d, step %d: %v", seed, step, err)
			}
			if all := must(certify.Certificates(ctx, w.scope())); len(all) > w.issued {
				if w.issued = len(all); w.objection(all[w.issued-1]) != "" {
					t.Fatalf("seed %d, step %d: %s: %+v", seed, step, w.objection(all[w.issued-1]), all[w.issued-1])
				}
			}
		}
		if problems := must(approval.Verify(ctx, w.scope().View.Records())); problems != nil {
			t.Fatalf("seed %d: %v", seed, problems)
		}
		issued += w.issued
	}
	if issued < 5 {
		t.Errorf("only %d certificates were issued, which proves little", issued)
	}
}
