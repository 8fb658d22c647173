package retire

import (
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/catalog"
)

// tellOwners sends each person a notice that names only what is theirs.
func (s *survey) tellOwners(tx *approval.Tx, r *approval.Request, title, text string, dependants []Dependant) error {
	own := map[string][]Dependant{}
	for _, d := range dependants {
		for _, person := range d.Contacts {
			own[person] = append(own[person], d)
		}
	}
	plan := fmt.Sprintf("Move from %s to %s by %s. %s can answer questions.",
		catalog.Describe(s.model, s.workspaces), catalog.Describe(s.replacement, s.workspaces), s.Sunset, r.Requester)
	for _, person := range slices.Sorted(maps.Keys(own)) {
		err := tx.Notify(approval.Notice{To: []string{person}, Request: r, Page: "/items/" + url.PathEscape(s.replacement.ID), Title: title,
			Lines: slices.Concat([]string{text, plan, s.Reason, "These are yours:"}, describeAll(own[person]))})
		if err != nil {
			return err
		}
	}
	return nil
}

func describeAll(dependants []Dependant) (lines []string) {
	const most = 100
	for _, d := range dependants[:min(len(dependants), most)] {
		lines = append(lines, d.describe())
	}
	if len(dependants) > most {
		lines = append(lines, "And "+answer.Number(len(dependants)-most)+" more.")
	}
	return lines
}

// closed tells those who were asked to move that a withdrawn plan is off.
func closed(tx *approval.Tx, r *approval.Request) error {
	if r.State != approval.Withdrawn {
		return nil
	}
	known, err := readRoster(tx.Context(), tx, r)
	if err != nil {
		return err
	}
	people := keepers(r)
	for _, e := range known {
		people = append(people, e.Contacts...)
	}
	return tx.Notify(approval.Notice{To: people, Request: r, Title: r.Subject.String() + " is no longer being retired",
		Lines: []string{"Nothing needs to move. Its owner should take the notice out of its description."}})
}
