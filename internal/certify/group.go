package certify

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/store"
)

// Group is the team that owns an item, as someone recorded it.
type Group struct {
	// Name is a name or a mail address. Members may be incomplete.
	Name       string
	Members    []string
	RecordedBy string
	Recorded   time.Time
}

// Groups gives the owning groups at the scope's Moment, by item id.
func Groups(ctx context.Context, s catalog.Scope) (map[string]Group, error) {
	return readGroups(ctx, s.View.Records(), Moment(s), "")
}

func readGroups(ctx context.Context, from store.Reader, moment time.Time, itemID string) (map[string]Group, error) {
	groups := map[string]Group{}
	return groups, eachGroup(ctx, from, itemID, func(id string, g Group) {
		switch {
		case g.Recorded.After(moment):
		case g.Name == "":
			delete(groups, id)
		default:
			groups[id] = g
		}
	})
}

// eachGroup visits every record, oldest first.
func eachGroup(ctx context.Context, from store.Reader, itemID string, visit func(id string, g Group)) error {
	where, args := forItem(itemID)
	return from.Each(ctx, func(rows *sql.Rows) error {
		var g Group
		var id, members string
		var recorded int64
		err := rows.Scan(&id, &g.Name, &members, &g.RecordedBy, &recorded)
		g.Members, g.Recorded = strings.Fields(members), store.Moment(recorded)
		visit(id, g)
		return err
	}, `SELECT item, name, members, recorded_by, recorded_at FROM owning_groups WHERE `+where+` ORDER BY item, number`, args...)
}
