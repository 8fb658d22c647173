package retire

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/store"
)

// enrolled is what is kept of a dependant, so that it is still counted once it has left.
type enrolled struct {
	ID      string      `json:"id"`
	Kind    answer.Text `json:"kind,omitzero"`
	Name    answer.Text `json:"name,omitzero"`
	Outside bool        `json:"outside,omitzero"`
	New     bool        `json:"new,omitzero"`
	// Left makes its coming back an alert.
	Left bool `json:"left,omitzero"`
	// Contacts are everyone who has been told about it.
	Contacts []string  `json:"contacts,omitempty"`
	Since    time.Time `json:"since"`
}

// roster holds every dependant that a plan has had, by key.
type roster map[string]enrolled

func rosterName(r *approval.Request) string { return Kind + "/" + r.ID() + "/dependants" }

func readRoster(ctx context.Context, from store.Reader, r *approval.Request) (roster, error) {
	stored, err := approval.Mark(ctx, from, rosterName(r))
	if err != nil || stored == "" {
		return roster{}, err
	}
	return approval.Decode[roster]([]byte(stored))
}

// update returns those that have come or come back, and those with contacts who have yet to be told.
func (known roster) update(staying []Dependant, late bool, now time.Time) (come, untold []Dependant) {
	stays := map[string]bool{}
	for _, d := range staying {
		e, held := known[d.key()]
		if !held || e.Left {
			e, come = enrolled{ID: d.ID, Kind: d.Kind, Name: d.Name, Outside: d.Outside, New: late, Since: now}, append(come, d)
		}
		if d.Contacts = slices.DeleteFunc(slices.Clone(d.Contacts), func(p string) bool { return slices.Contains(e.Contacts, p) }); len(d.Contacts) > 0 {
			e.Contacts, untold = append(e.Contacts, d.Contacts...), append(untold, d)
		}
		known[d.key()], stays[d.key()] = e, true
	}
	for key, e := range known {
		e.Left = !stays[key]
		known[key] = e
	}
	return come, untold
}

// enrol brings the roster up to date, and tells the people who are new to it. A dependant that comes late is also an alert.
func (s *survey) enrol(tx *approval.Tx, r *approval.Request, late bool) error {
	known, err := readRoster(tx.Context(), tx, r)
	if err != nil {
		return err
	}
	come, untold := known.update(s.staying(), late, s.Now.Truncate(time.Millisecond))
	stored, err := approval.Encode(known)
	if err != nil {
		return err
	}
	err = errors.Join(tx.SetMark(rosterName(r), string(stored)), s.tellOwners(tx, r, s.model.Label()+" will be retired on "+s.Sunset, "", untold))
	if err != nil || !late || len(come) == 0 {
		return err
	}
	title := answer.Count(len(come), "new dependant") + " of " + s.model.Label() + ", which is being retired"
	return errors.Join(tx.Record(r, "new dependants", answer.Count(len(come), "dependant")),
		tx.Notify(approval.Notice{To: keepers(r), Request: r, Title: title, Lines: describeAll(come)}))
}
