package certify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
)

// remind speaks once when the warning period starts, once in the last week, and once at expiry.
func remind(ctx context.Context, d approval.Desk, r *approval.Request, c Certificate) error {
	left, warning := c.Expires.Sub(d.Now), time.Duration(d.Settings.Certify.ExpiryWarningDays)*day
	stage, title := "warning", "The certificate of %s expires on %s"
	switch {
	case c.State == Expired:
		stage, title = "expired", "The certificate of %s expired on %s"
	case !c.InForce() || left > warning:
		return nil
	case left <= 7*day:
		stage = "last week"
	}
	mark := fmt.Sprintf("%s/reminded/%d/%d", Kind, c.Request, c.Round)
	if sent, err := approval.Mark(ctx, d.View.Records(), mark); err != nil || sent == stage {
		return err
	}
	items, err := d.View.ByID(ctx, []string{c.ItemID})
	if err != nil || items[c.ItemID] == nil || !items[c.ItemID].Live() {
		return err
	}
	st, err := standingOf(ctx, d.Scope, items[c.ItemID])
	if err != nil {
		return err
	}
	title = fmt.Sprintf(title, st.item.Label(), answer.Time(c.Expires).Short())
	return d.Change(ctx, r, func(tx *approval.Tx) error {
		renewals, err := tx.Requests(approval.Filter{Kind: Kind, State: approval.Open, Subject: c.ItemID})
		advice := "Request certification again to renew it, or remove its badge."
		if len(renewals) > 0 {
			advice = renewals[0].ID() + " asks for its renewal, and is still open."
		}
		if err = errors.Join(err, tx.SetMark(mark, stage), tx.Record(r, "reminded", title+".")); err != nil {
			return err
		}
		return tx.Notify(approval.Notice{To: st.concerned(r), Title: title, Lines: []string{advice}, Request: r})
	})
}
