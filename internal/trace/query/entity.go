package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/m"
)

// entity resolves a table that is read in place. A scan gives only its name, and
// leaves the connection to be found among the shared expressions.
func (e *evaluator) entity(q *member, written string) value {
	var known Entity
	if q.Entity != nil {
		known = *q.Entity
	}
	written = strings.TrimSpace(written)
	known.Name = cmp.Or(known.Name, written, q.Name)
	connections := e.connections(known.Expression)
	var options []value
	for _, connection := range connections {
		options = append(options, e.entityIn(e.read(connection), known))
	}
	if q.Entity == nil && e.refersToQueries(written, len(options) > 0) {
		options = append(options, e.script(q, written))
	}
	switch len(options) {
	case 0:
		return e.unknown(e.blind(GapSource, "no shared expression holds the connection of this table"))
	case 1:
		return options[0]
	}
	return e.table(e.choose(e.unknown(e.gap(GapSource, "several shared expressions could hold the connection of this table")), options...))
}

// refersToQueries reports whether a bare name is also M over other queries, such as Sales or
// North & South. Where there is a connection, one table's name alone is taken for an entity's.
func (e *evaluator) refersToQueries(written string, connected bool) bool {
	if written == e.member.Name {
		return false
	}
	if other := e.document.byName[written]; other != nil && connected && !other.Shared {
		return false
	}
	tree, errs := m.Parse(written)
	refers := false
	m.Walk(tree, func(n m.Node) bool {
		if name, ok := n.(*m.Name); ok {
			refers = refers || e.document.byName[name.Name] != nil
		}
		return true
	})
	return refers && len(errs) == 0
}

// connections finds the shared expressions that could be an entity's connection.
func (e *evaluator) connections(name string) []*member {
	if named := e.document.byName[name]; named != nil && name != "" {
		return []*member{named}
	}
	e.fuel -= len(e.document.members) / 16
	var shared, conventional []*member
	for _, q := range e.document.members {
		if q.Shared || len(q.Columns) == 0 && q.Entity == nil && q != e.member && len(q.Texts) == 1 && LanguageOf(q.Texts[0]) == M {
			shared = append(shared, q)
			if isConnectionName(q.Name) {
				conventional = append(conventional, q)
			}
		}
	}
	// Names are only a habit, and are translated, so models and lakes count under any name.
	return slices.DeleteFunc(shared, func(q *member) bool {
		if slices.Contains(conventional, q) {
			return false
		}
		p, ok := e.query(q).(*place)
		if !ok || p.connector.style == cube || isOneLake(p.origin) {
			return !ok
		}
		return len(conventional) > 0 || p.connector.style != relational
	})
}

func isConnectionName(name string) bool {
	return strings.HasPrefix(name, "DatabaseQuery") || strings.HasPrefix(name, "DirectQuery to AS") || strings.HasPrefix(name, "DirectLake")
}

func isOneLake(o Origin) bool {
	return o.Connector == "adls" && strings.Contains(strings.ToLower(o.Location), "onelake.")
}

func (e *evaluator) entityIn(connection value, entity Entity) value {
	return e.spread(arguments{connection}, func(a arguments) value {
		p, ok := a[0].(*place)
		if !ok {
			return e.opaque(e.blind(GapSource, "the shared expression for this table is not a connection"), a)
		}
		o := p.origin
		o.Schema, o.Table = cmp.Or(entity.Schema, o.Schema), entity.Name
		if isOneLake(o) {
			// The address is https://host/workspace/item.
			if path := strings.Split(strings.ToLower(o.Location), "/"); len(path) > 4 {
				o.Connector, o.Location, o.Workspace, o.Item = "onelake", "", path[3], path[4]
			}
		}
		return e.sourceTable(p, o)
	})
}
