package impact

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace/fields"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// link tells which of a reader's tables and measures come from one item upstream.
type link struct {
	reader   *inside
	upstream *store.Item
	// model is the upstream's, if it has been opened.
	model *tabular.Model
	// rivals are the other models that the reader is linked to.
	rivals []*store.Item
	offers offers
	fits   map[pairing]fit
}

func (s *insides) linkTo(ctx context.Context, reader *inside, upstream *store.Item) (link, error) {
	if s.offers == nil {
		s.offers = offers{}
	}
	k := link{reader: reader, upstream: upstream, offers: s.offers, fits: map[pairing]fit{}}
	if reader == nil || upstream.Kind != estate.Model {
		return k, nil
	}
	if in := s.opened[upstream.ID]; in != nil {
		k.model = in.model
	}
	var ids []string
	for _, l := range reader.item.Links {
		if l.Kind.TargetKind() == estate.Model && l.Target != upstream.ID {
			ids = append(ids, l.Target)
		}
	}
	if len(ids) == 0 {
		return k, nil
	}
	rivals, err := s.View.ByID(ctx, ids)
	k.rivals = slices.Collect(maps.Values(rivals))
	return k, err
}

func (k link) origin(o query.Origin) query.Certainty { return names(o, k.reader.item, k.upstream) }

// shown reports whether the reader's queries or measures account for the link.
func (k link) shown() bool {
	for _, table := range k.reader.tables {
		if slices.ContainsFunc(table.origins, func(o query.Origin) bool { return k.origin(o) != query.No }) {
			return true
		}
	}
	return k.reader.model != nil && k.upstream.Kind == estate.Model &&
		slices.ContainsFunc(k.reader.fields().Externals, func(e fields.External) bool { return k.connection(e.Connection) != query.No })
}

// table says whether an origin of one of the reader's tables is the upstream's table of a given name.
func (k link) table(table loadedTable, o query.Origin, name string) query.Certainty {
	same := agree(name, o.Table)
	if table.mayRename && k.model != nil && o.Table != "" {
		same = k.inherits(table, o.Table, name)
	}
	if same == query.No {
		return query.No
	}
	return min(same, k.origin(o))
}

// mayQueryMeasures reports whether a table may be filled by DAX or MDX that is sent upstream, which is not parsed.
func (k link) mayQueryMeasures(table loadedTable) bool {
	unread := func(o query.Origin) bool { return (o.Native || o.Table == "") && k.origin(o) != query.No }
	return slices.ContainsFunc(table.origins, unread) ||
		!table.resolved && len(k.reader.queries.Trace(table.name).Drop(unread, "").Gaps) > 0
}

// connection says whether a shared expression, as EXTERNALMEASURE names one, leads to the upstream.
func (k link) connection(name string) query.Certainty {
	origins := k.reader.queries.Trace(name).Origins
	if len(origins) != 1 || origins[0].Connector != "analysisservices" {
		return query.Possibly
	}
	o := origins[0]
	named := spells(o, k.upstream)
	switch rival := slices.ContainsFunc(k.rivals, func(item *store.Item) bool { return spells(o, item) }); {
	case rival && !named:
		return query.No
	case rival, !named && k.spelledElsewhere():
		return query.Possibly
	}
	return k.origin(o)
}

// spelledElsewhere reports whether some connection has the upstream's present name, which then explains the link.
func (k link) spelledElsewhere() bool {
	return slices.ContainsFunc(k.reader.model.Expressions, func(e tabular.Expression) bool {
		return slices.ContainsFunc(k.reader.queries.Trace(e.Name).Origins, func(o query.Origin) bool {
			return o.Connector == "analysisservices" && spells(o, k.upstream)
		})
	})
}

// names says whether an origin is an item upstream of the reader.
func names(o query.Origin, reader, upstream *store.Item) query.Certainty {
	switch {
	case upstream.Kind == estate.Dataflow && o.Connector != "dataflow", upstream.Kind == estate.Model && o.Connector != "analysisservices":
		return query.No
	case o.Item != "" && o.Item != upstream.ID:
		return query.No
	case spells(o, upstream):
		return query.Certainly
	}
	// The name in a query outlives a renaming, and then only the scan's link says what it means.
	others := slices.ContainsFunc(reader.Links, func(l estate.Link) bool { return l.Kind.TargetKind() == upstream.Kind && l.Target != upstream.ID })
	if others {
		return query.Possibly
	}
	return query.Certainly
}

// spells reports whether an origin gives an item's id or its present name.
func spells(o query.Origin, item *store.Item) bool {
	if o.Item != "" {
		return o.Item == item.ID
	}
	return estate.SameName(o.Database, item.Name) || strings.HasSuffix(strings.ToLower(o.Database), item.ID)
}
