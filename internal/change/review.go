package change

import (
	"context"
	"fmt"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

// reviewOpen looks again at each open request for which there is something new to look at.
func reviewOpen(ctx context.Context, d approval.Desk) error {
	var known string
	return d.EachOpen(ctx, Kind, func(r *approval.Request) (err error) {
		if known == "" {
			if known, err = d.View.Stamp(ctx); err != nil {
				return err
			}
		}
		name, stamp := "change/reviewed/"+r.ID(), jsondoc.Hash(fmt.Append(nil, known, d.Settings.Risk, r.At(stepCheck)))
		if last, err := approval.Mark(ctx, d.View.Records(), name); err != nil || last == stamp {
			return err
		}
		f, err := openFile(ctx, d, r)
		if err != nil {
			return err
		}
		if f.At(stepCheck) {
			err = f.verify(ctx, d)
		} else {
			_, err = f.reconsider(ctx, d, d.Scope)
		}
		if err != nil {
			return err
		}
		return d.Write(ctx, func(tx *approval.Tx) error { return tx.SetMark(name, stamp) })
	})
}

// reconsider reopens the request if a scope shows new dependants, new owners or a higher risk, and says why.
func (f *file) reconsider(ctx context.Context, d approval.Desk, s catalog.Scope) (reason string, err error) {
	now, err := analyse(ctx, s, &f.plan)
	if refused(err) {
		return "", f.sayGone(ctx, d)
	} else if err != nil {
		return "", err
	}
	added, handedOn := now.newSince(&f.analysis)
	var reasons []string
	if len(added) > 0 {
		reasons = append(reasons, "found "+answer.Count(len(added), "new dependant"))
	}
	if len(handedOn) > 0 {
		reasons = append(reasons, "found "+answer.Count(len(handedOn), "dependant")+" with a new owner")
	}
	switch rise := rank(now.Risk) - rank(f.Risk); {
	case rise > 0:
		reasons = append(reasons, "the risk rose from "+f.Risk.Title()+" to "+now.Risk.Title())
	case rise < 0: // a scan that sees less must not take steps away
		now.Risk, now.Reasons = f.Risk, []string{"as when it was declared"}
	}
	if len(reasons) == 0 {
		return "", nil
	}
	reason = answer.List(reasons)
	return reason, d.Change(ctx, f.Request, func(tx *approval.Tx) error {
		return f.reopen(tx, now, slices.Concat(added, handedOn), catalog.Sentence("%s", reason))
	})
}

// sayGone says, once, that the impact can no longer be worked out. The owners hear too if the change was not yet cleared.
func (f *file) sayGone(ctx context.Context, d approval.Desk) error {
	return d.Change(ctx, f.Request, func(tx *approval.Tx) error {
		if first, err := tx.Once("change/gone/" + f.ID()); err != nil || !first {
			return err
		}
		const note = "The scan no longer shows what this changes, so new dependants cannot be looked for. If it has been deployed, record that."
		if err := tx.Record(f.Request, "not found", note); err != nil {
			return err
		}
		n := approval.Notice{To: []string{f.Requester}, Request: f.Request, Title: f.ID() + " may have been deployed: " + f.Title, Lines: []string{note}}
		if err := tx.Notify(n); err != nil || f.At(stepDeploy) {
			return err
		}
		n.To, n.Lines = f.Watchers, []string{"It has not been cleared to go ahead, but the scan no longer shows what it changes. Please check your items."}
		return tx.Notify(n)
	})
}

// reopen starts again from a new analysis. An acknowledgement stands if that owner has no new dependant.
func (f *file) reopen(tx *approval.Tx, now analysis, fresh []Dependant, reason string) error {
	told, concerned := slices.Clone(f.Watchers), byPerson(fresh)
	var standing []approval.Decision
	if s := f.Step(stepAcknowledge); s != nil {
		for _, decision := range s.Decisions {
			if decision.For = slices.DeleteFunc(slices.Clone(decision.For), func(p string) bool { return concerned[p] != nil }); len(decision.For) > 0 {
				standing = append(standing, decision)
			}
		}
	}
	f.analysis = now
	wasAsked := f.Step(stepAcknowledge) != nil
	if err := f.freeze(tx); err != nil {
		return err
	}
	if err := tx.Reopen(f.Request, f.steps(), reason); err != nil {
		return err
	}
	nowAsked := f.At(stepAcknowledge)
	if nowAsked && len(standing) > 0 {
		f.Current().Decisions = standing
		if err := f.saveAcknowledgements(tx, "carried over", answer.Count(len(standing), "acknowledgement")+" by owners with no new dependant"); err != nil {
			return err
		}
	}
	return f.tell(tx, slices.DeleteFunc(slices.Clone(f.Watchers), func(p string) bool {
		return slices.Contains(told, p) && concerned[p] == nil && wasAsked == nowAsked
	}))
}
