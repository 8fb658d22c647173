package impact

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// People is the answer to WhomToTell: one row per person.
type People = answer.Answer[Summary, Contact]

// Contact is somebody to tell, with the affected items that are theirs.
type Contact struct {
	Person string `json:"person" table:"Person"`
	// Reasons are "owner", "last editor" and "workspace admin".
	Reasons []string `json:"reasons" table:"Why"`
	// Risk is the highest among their items.
	Risk       Level        `json:"risk" table:"Risk"`
	ItemCount  int          `json:"item_count" table:"Count"`
	Items      []answer.Ref `json:"items" table:"Items"`
	Workspaces []string     `json:"workspaces" table:"Workspaces"`
	// Visuals say, for each of their reports whose definition is held, where to look.
	Visuals []string `json:"visuals" table:"Visuals,omitempty"`
}

// WhomToTell lists the people behind an impact.
func WhomToTell(ctx context.Context, s catalog.Scope, p Params) (People, error) {
	a, err := assess(ctx, s, p)
	if err != nil {
		return People{}, err
	}
	a.impact.Summary.paragraphOnly = false
	return People{AsOf: a.impact.AsOf, Summary: a.impact.Summary, Rows: a.contacts, Gaps: a.impact.Gaps}, nil
}

// findContacts names each item's owner and last editor: whoever made a report has
// often handed it on. With neither, it falls back on the workspace's administrators.
func (a *assessment) findContacts() {
	at := map[string]int{}
	for i := range a.impact.Rows {
		row := &a.impact.Rows[i]
		tell := func(person, reason string) {
			if person == "" {
				return
			}
			if _, known := at[person]; !known {
				at[person] = len(a.contacts)
				a.contacts = append(a.contacts, Contact{Person: person, Risk: Low})
			}
			a.contacts[at[person]].add(row, reason)
		}
		item := a.graph.Items[row.ID]
		tell(item.Owner, "owner")
		if item.ModifiedBy != item.Owner {
			tell(item.ModifiedBy, "last editor")
		}
		if item.Owner == "" {
			for _, admin := range a.admins(item) {
				tell(admin.Label(), "workspace admin")
			}
		}
	}
	slices.SortFunc(a.contacts, func(x, y Contact) int {
		if c := cmp.Or(y.Risk.rank()-x.Risk.rank(), y.ItemCount-x.ItemCount); c != 0 {
			return c
		}
		return strings.Compare(x.Person, y.Person)
	})
}

func (c *Contact) add(row *Row, reason string) {
	if c.ItemCount == 0 || c.Items[c.ItemCount-1].ID != row.ID {
		c.Items = append(c.Items, answer.Ref{ID: row.ID, Kind: row.Kind, Name: row.Name})
		c.ItemCount++
		c.Visuals = append(c.Visuals, row.whereToLook()...)
	}
	if row.Risk.rank() > c.Risk.rank() {
		c.Risk = row.Risk
	}
	c.Reasons = withValue(c.Reasons, reason)
	c.Workspaces = withValue(c.Workspaces, string(cmp.Or(row.Workspace, row.WorkspaceID)))
}

func withValue(sorted []string, value string) []string {
	if at, found := slices.BinarySearch(sorted, value); !found {
		return slices.Insert(sorted, at, value)
	}
	return sorted
}

// admins returns who answers for an item with no owner, and notes where that falls short of a person.
func (a *assessment) admins(item *store.Item) []estate.Principal {
	workspace := a.graph.Workspaces[item.WorkspaceID]
	if workspace == nil || len(workspace.Admins) == 0 {
		a.gap("no_contact", item.ID, catalog.Sentence("the scan names nobody to tell about %s", catalog.Describe(item, a.graph.Workspaces)))
		return nil
	}
	for _, admin := range workspace.Admins {
		if admin.Type == "group" {
			a.gap("group_not_expanded", admin.ID, fmt.Sprintf("%s is a group, and its members are not known.", admin.Label()))
		}
	}
	return workspace.Admins
}
