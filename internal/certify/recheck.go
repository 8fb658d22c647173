package certify

import (
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/store"
)

// recheck runs the technical gate again, and follows the settings and the owners.
func (w *watch) recheck(ctx context.Context) error {
	r, f := w.r, &w.file
	before := *f
	analysis, err := w.inspect(ctx, w.standing, w.sub, f)
	if err != nil {
		return err
	}
	steps := w.steps(w.Settings, f)
	regressed := !r.At(StepTechnical) && heldUpBy(f.Checks) != nil
	if !regressed && analysis == nil && slices.Equal(before.Checks, f.Checks) && slices.Equal(r.Facts, w.facts()) && sameGates(r.Steps, steps) {
		return nil
	}
	return w.desk.Change(ctx, r, func(tx *approval.Tx) error {
		asked := w.desk.WaitingOn(r)
		for i := range steps {
			steps[i].Progress = r.Steps[i].Progress
		}
		r.Facts, r.Watchers = w.facts(), slices.Concat(r.Watchers, w.owners())
		if err := f.saveIn(r); err != nil {
			return err
		}
		if regressed {
			steps[0].Progress = approval.Progress{}
			err = tx.Reopen(r, steps, "A technical check no longer passes. "+f.status())
		} else {
			r.Steps = steps
			err = w.revise(tx, asked)
		}
		if err != nil {
			return err
		}
		return w.proceed(tx, analysis)
	})
}

// revise saves the checks, and asks those whom the current step has gained.
func (w *watch) revise(tx *approval.Tx, asked []string) error {
	note := "Nothing holds up the technical gate."
	if names := heldUpBy(w.file.Checks); names != nil {
		note = "Not passed: " + answer.List(names) + "."
	}
	if err := tx.Revise(w.r, "checked", note); err != nil {
		return err
	}
	gained := slices.DeleteFunc(w.desk.WaitingOn(w.r), func(person string) bool { return slices.Contains(asked, person) })
	return tx.Notify(approval.Notice{To: gained, Title: w.r.ID() + " waits on you: " + w.r.Title, Request: w.r})
}

func sameGates(a, b []approval.Step) bool {
	return slices.EqualFunc(a, b, func(x, y approval.Step) bool {
		return x.Role == y.Role && slices.Equal(x.People, y.People) && (!x.Passed.IsZero() || slices.Equal(x.Excluded, y.Excluded))
	})
}

// confirmBadge needs a sighting of the item's own workspace that is later than the approval.
func (w *watch) confirmBadge(ctx context.Context) error {
	seen, err := w.View.LastScanned(ctx, []string{w.item.WorkspaceID})
	if err != nil {
		return err
	}
	// The last sighting may belong to a scan that this view does not hold yet.
	sighted, approved := seen[w.item.WorkspaceID], w.r.Step(StepGovernance).Passed
	shown := w.item.Trusted() && sighted.After(approved) && !sighted.After(w.View.Observed)
	certificates, err := readCertificates(ctx, w.View.Records(), w.Now, w.item.ID)
	expired := Latest(certificates)[w.item.ID].State == Expired
	if err != nil || !shown && !expired {
		return err
	}
	return w.desk.Change(ctx, w.r, func(tx *approval.Tx) error {
		if expired {
			return tx.Cancel(w.r, "The certificate expired before its badge was set.")
		}
		err := tx.Exec(`UPDATE certificates SET confirmed_at = ? WHERE tenant = :tenant AND request = ? AND round = ?`, store.Millis(w.Now), w.r.Number, w.r.Round)
		if err != nil {
			return err
		}
		return tx.Pass(w.r, StepBadge, "The scan of "+answer.Time(sighted).Short()+" shows the badge.")
	})
}
