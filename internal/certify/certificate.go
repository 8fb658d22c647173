package certify

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"time"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/store"
)

// State is where a certificate stands.
type State string

// The states. Only the first two are in force.
const (
	// Approved has passed every gate, and no scan since has shown the badge.
	Approved State = "approved"
	// Certified has had its badge confirmed. The badge may have been removed since.
	Certified State = "certified"
	Expired   State = "expired"
	// Changed was sent back for review, because the item no longer means what was reviewed.
	Changed State = "changed"
	// Revoked was taken away by a person, withdrawn before its badge was set, or lost its item.
	Revoked State = "revoked"
	// Renewed was replaced by a later certificate while in force.
	Renewed State = "renewed"
)

// Certificate is one approval of an item. A zero time has not come.
type Certificate struct {
	ItemID string
	// Request is the request's number, and Round the round of it that was approved.
	Request, Round int
	Domain         string
	State          State
	Requester      string
	// Steward and Council signed the second and third gates.
	Steward, Council string
	// Renews is set if the item had a certificate before.
	Renews bool
	// Requested is when the request was opened, or sent back from an earlier certificate.
	Requested, Approved, Confirmed, Expires time.Time
	// Ended is when it was Changed, Revoked or Renewed. EndedBy is empty if Headwater did that.
	Ended           time.Time
	EndedBy, Reason string
}

// RequestID is what people call its request: R-12.
func (c Certificate) RequestID() string { return "R-" + strconv.Itoa(c.Request) }

// InForce reports whether the item is entitled to its badge.
func (c Certificate) InForce() bool { return c.State == Approved || c.State == Certified }

// At gives the certificate as it stood at an earlier moment, or false if it was not yet approved.
func (c Certificate) At(moment time.Time) (Certificate, bool) {
	if c.Confirmed.After(moment) {
		c.Confirmed = time.Time{}
	}
	if c.Ended.After(moment) {
		c.Ended, c.EndedBy, c.Reason = time.Time{}, "", ""
	}
	switch {
	case !c.Ended.IsZero():
	case !moment.Before(c.Expires):
		c.State = Expired
	case c.Confirmed.IsZero():
		c.State = Approved
	default:
		c.State = Certified
	}
	return c, !c.Approved.After(moment)
}

// Moment is the time that a question is about: its --as-of, or else now.
func Moment(s catalog.Scope) time.Time {
	if s.View.Deadline.IsZero() {
		return s.Now
	}
	return s.View.Deadline
}

// Certificates lists every certificate as it stood at the scope's Moment, oldest first.
func Certificates(ctx context.Context, s catalog.Scope) ([]Certificate, error) {
	return readCertificates(ctx, s.View.Records(), Moment(s), "")
}

// Latest picks each item's newest certificate, by the item's id.
func Latest(oldestFirst []Certificate) map[string]Certificate {
	latest := map[string]Certificate{}
	for _, c := range oldestFirst {
		latest[c.ItemID] = c
	}
	return latest
}

// readCertificates reads those of one item, or with "" of all.
func readCertificates(ctx context.Context, from store.Reader, moment time.Time, itemID string) (found []Certificate, err error) {
	where, args := forItem(itemID)
	err = from.Each(ctx, func(rows *sql.Rows) error {
		var c Certificate
		var renews int
		var times [5]int64
		err := rows.Scan(&c.ItemID, &c.Request, &c.Round, &c.Domain, &c.Requester, &c.Steward, &c.Council, &renews,
			&c.State, &c.EndedBy, &c.Reason, &times[0], &times[1], &times[2], &times[3], &times[4])
		for i, target := range []*time.Time{&c.Requested, &c.Approved, &c.Confirmed, &c.Expires, &c.Ended} {
			*target = store.Moment(times[i])
		}
		c.Renews = renews != 0
		if c, existed := c.At(moment); existed {
			found = append(found, c)
		}
		return err
	}, `SELECT item, request, round, domain, requester, steward, council, renews, ended, ended_by, reason,
		requested_at, approved_at, confirmed_at, expires_at, ended_at FROM certificates WHERE `+where+` ORDER BY approved_at, request, round`, args...)
	return slices.Clip(found), err
}

func forItem(id string) (where string, args []any) {
	if id == "" {
		return "tenant = :tenant", nil
	}
	return "tenant = :tenant AND item = ?", []any{id}
}
