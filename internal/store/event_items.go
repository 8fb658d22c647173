package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
)

// Brief is the little that usage needs of an item. It is several times cheaper to read than an Item.
type Brief struct {
	ID, WorkspaceID, CopyOf, Name string
	Kind                          estate.Kind
	// Hidden is true for deleted and system items.
	Hidden bool
}

// Brief shortens an item.
func (i *Item) Brief() Brief {
	return Brief{i.ID, i.WorkspaceID, i.CopyOf, i.Name, i.Kind, !i.Live() || i.System}
}

// Briefs returns the workspaces and the items of a kind.
// An id that two workspaces list comes twice.
func (v *View) Briefs(ctx context.Context, kind estate.Kind) ([]Brief, error) {
	return v.briefs(ctx, "kind IN ('workspace', ?)", string(kind))
}

// Copies returns the copies that apps hold of reports and dashboards.
func (v *View) Copies(ctx context.Context) ([]Brief, error) { return v.briefs(ctx, "copy_of <> ''") }

func (v *View) briefs(ctx context.Context, condition string, args ...any) ([]Brief, error) {
	// The driver's cost is per column, so they come as one. Only the last can hold any text.
	const separator = "\x1f"
	var briefs []Brief
	var joined string
	// The scan is short, and watching a context costs the driver something on every row.
	err := v.store.each(context.WithoutCancel(ctx), func(rows *sql.Rows) error {
		err := rows.Scan(&joined)
		next := func() (field string) {
			field, joined, _ = strings.Cut(joined, separator)
			return field
		}
		b := Brief{Hidden: next() != "", Kind: estate.Kind(next()), ID: next(), WorkspaceID: next(), CopyOf: next()}
		b.Name = joined
		if len(briefs) == cap(briefs) {
			briefs = slices.Grow(briefs, 64+3*len(briefs)) // append's own small steps copy a long list five times over
		}
		briefs = append(briefs, b)
		return err
	}, `SELECT concat_ws('`+separator+`', CASE WHEN deleted_at = 0 AND is_system = 0 THEN '' ELSE 'hidden' END,
		kind, id, workspace_id, copy_of, name) FROM items WHERE `+condition+" AND "+v.visible("items"), args...)
	return v.veil.coverBriefs(briefs), err
}
