package query

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/m"
	"github.com/headwater-bi/headwater/internal/lang/sql"
)

// navigate picks a row of a navigation table. It returns nil if the selector picks a row of data instead.
func (e *evaluator) navigate(p *place, selector value) *place {
	key, byKey := selector.(*record)
	style := p.connector.style
	switch {
	case p.entry && !byKey:
		return p
	case !byKey && (p.loose || style == feed && !p.isWorkbook() || style == uncharted):
		return nil
	}
	next := e.next(p)
	next.entry, next.loose = true, false
	if byKey {
		e.readKey(next, key)
	} else if e.note(next, selector); style <= kusto && len(next.levels) > 0 {
		next.set(next.levels[0], hole)
	}
	return next
}

func (p *place) isWorkbook() bool { return p.connector == &workbook }

// workbook is what a file becomes when it is opened as a set of sheets or tables.
var workbook = connector{style: feed}

func (e *evaluator) readKey(p *place, key *record) {
	var name, kind string
	for i, field := range key.names {
		if isNull(key.values[i]) {
			continue
		}
		switch s := e.note(p, key.values[i]); field {
		case "Kind", "ItemKind":
			kind = s
		case "Name", "name", "Title":
			name = s
		case "Id", "Key":
			if name == "" {
				name = s
			}
		default:
			p.set(keyPart(field), s)
		}
	}
	if name != "" {
		p.enter(name, kind)
	}
}

func keyPart(field string) part {
	switch field {
	case "Catalog", "Database", "dataflowName", "lakehouseName", "warehouseName":
		return databasePart
	case "Schema":
		return schemaPart
	case "Item", "entity", "entityName", "EntitySetName":
		return tablePart
	case "Folder Path":
		return locationPart
	case "workspaceName":
		return serverPart
	case "workspaceId", "groupId":
		return workspacePart
	case "dataflowId", "lakehouseId", "warehouseId", "datamartId", "sqlId":
		return itemPart
	}
	return noPart
}

// enter goes into the child with a name.
func (p *place) enter(name, kind string) {
	if p.connector.name == "lakehouse" && (kind == "Folder" || kind == "File") {
		p.connector = &connector{name: p.connector.name, style: files}
	}
	switch {
	case p.connector.style == files:
		p.extend(name)
	case kind == "Database":
		p.set(databasePart, name)
	case kind == "Schema":
		p.set(schemaPart, name)
	case kind == "Table" || kind == "View" || p.connector.style == uncharted:
		p.set(tablePart, name)
	case len(p.levels) > 0 && name != p.connector.folder:
		// These connectors can also list all their tables on one level.
		flat := p.connector.dialect == sql.TSQL || len(p.connector.levels) == len(twoLevels)
		p.loose = flat && p.levels[0] == schemaPart && kind == "" && p.connector.style == relational
		p.set(p.levels[0], name)
	}
}

// descend takes the Data of a navigation table's row. It returns nil if that is an ordinary column.
func (e *evaluator) descend(p *place) value {
	if !p.entry && p.connector.style != cube {
		return nil
	}
	next := e.next(p)
	if next.entry = false; next.origin.Table != "" && next.connector.style != uncharted {
		return e.open(next)
	}
	return next
}

// navigateByFilter reads a filter such as each [Name] = "Sales" on a navigation table as
// navigation. It returns nil for any other filter.
func (e *evaluator) navigateByFilter(p *place, predicate value) *place {
	f, ok := predicate.(*closure)
	if style := p.connector.style; !ok || p.loose || style == uncharted || style == feed && !p.isWorkbook() {
		return nil
	}
	key := &record{}
	if !e.readEqualities(key, f.function.Body, f.env) || !slices.Contains(key.names, "Name") && !slices.Contains(key.names, "Item") {
		return nil
	}
	return e.navigate(p, key)
}

func (e *evaluator) readEqualities(key *record, n m.Node, in env) bool {
	const mostFields = 4
	b, ok := n.(*m.Binary)
	if !ok || len(key.names) > mostFields {
		return false
	}
	if b.Operator == m.And {
		return e.readEqualities(key, b.Right, in) && e.readEqualities(key, b.Left, in)
	}
	field, ok := b.Left.(*m.FieldAccess)
	if !ok || field.Target != nil || b.Operator != m.Equal {
		return false
	}
	s, ok := e.eval(b.Right, in).(text)
	key.names, key.values = append(key.names, field.Field), append(key.values, s)
	return ok
}

// open is the source table at a place.
func (e *evaluator) open(p *place) *table {
	if p.opened != nil {
		return p.opened
	}
	o, document := p.origin, p.connector.style >= files
	if p.loose {
		o.Schema, o.Table = splitName(o.Schema)
	}
	o.Partial = o.Partial || !document && o.Table == ""
	t := e.sourceTable(p, o)
	t.at, t.source.document = p.at, document
	if p.opened = t; p.entry && !document {
		p.opened = &table{at: p.at, fill: &derived{}, columns: []column{{name: "Data", value: t}}}
	}
	return p.opened
}

// splitName splits schema.table.
func splitName(name string) (schema, table string) {
	if schema, table, ok := strings.Cut(name, "."); ok {
		return schema, table
	}
	return "", name
}

func (e *evaluator) sourceTable(p *place, o Origin) *table {
	t := &table{at: e.at, source: &source{Origin: e.publish(o)}, rows: p.needs}
	if p.gap != nil {
		t.gaps = append(t.gaps, p.gap)
	}
	if t.source.Partial {
		reason := "part of the source's address is not known until the query runs"
		if o.Table == "" && p.connector.style < files {
			reason = "which tables of the source are read is not known"
		}
		t.gaps = append(t.gaps, &gap{kind: GapSource, at: p.at, reason: reason, hides: &t.source.Origin})
	}
	return t
}

// related is the table behind a column that a database connector adds for a foreign key.
// SQL Server's is named after the table, with the key in brackets if there are several. Others may differ.
func (e *evaluator) related(from *table, column string) *table {
	if from.source.Table == "" {
		return from
	}
	o := from.source.Origin
	name, _, _ := strings.Cut(column, "(")
	o.Schema, o.Table = splitName(name)
	g := e.gap(GapSource, "a column is opened as a related table, whose name is taken from the column's")
	if o.Connector != "sqlserver" {
		others := o.anyTable()
		g.hides = &others
	}
	guess := &table{at: e.at, source: &source{Origin: e.publish(o), guessed: true}, gaps: []*gap{g}}
	// The column may just as well hold a structure of its own.
	return &table{at: e.at, blend: either, inputs: []*table{guess, e.inside(e.cell(from, column, ignored))}}
}

// procedure is the result of calling what navigation led to.
func (e *evaluator) procedure(t *table, args arguments) value {
	if t.source == nil {
		return e.opaque(e.blind(GapCode, "a function is chosen when the query runs"), append(slices.Clip(args), t))
	}
	s, others := *t.source, t.source.anyTable()
	s.Procedure = true
	g := e.gap(GapProcedure, "the contents of a function in the source are not known")
	g.hides = &others
	return &table{at: e.at, source: &s, rows: append(e.derive(args...).from, t.rows...), gaps: append(slices.Clip(t.gaps), g)}
}

// decode is a function such as Csv.Document, which makes the contents of a file into a table.
func (e *evaluator) decode(args arguments) value {
	return e.spread(arguments{args.at(0)}, func(a arguments) value {
		if p, ok := a[0].(*place); ok {
			return e.open(p)
		}
		return e.inside(e.settle(a[0]))
	})
}

// decodeWorkbook is a function such as Excel.Workbook, after which navigation goes on.
func (e *evaluator) decodeWorkbook(args arguments) value {
	return e.spread(arguments{args.at(0)}, func(a arguments) value {
		p, ok := a[0].(*place)
		if !ok {
			return e.decode(a)
		}
		next := e.next(p)
		next.connector, next.levels, next.entry = &workbook, oneLevel, false
		return next
	})
}
