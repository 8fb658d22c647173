package drift

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

// spread follows each change of meaning to the parts whose text is untouched.
func (c *comparison) spread() {
	c.flow = &flow{c.after, map[fields.Node][]fields.Node{}}
	causes := map[*part][]string{}
	var reachedParts []*part
	note := func(p *part, cause string) {
		if p != nil && p.other != nil && !slices.Contains(causes[p], cause) {
			if causes[p] == nil {
				reachedParts = append(reachedParts, p)
			}
			causes[p] = append(causes[p], cause)
		}
	}
	var open []fields.Node
	for _, f := range slices.Clone(c.changes) {
		if f.altered == nil {
			continue
		}
		open = c.after.openNodes()
		for _, n := range c.reach(f, c.starts(f)) {
			if p := c.follower(n); p != f.part {
				note(p, f.part.phrase())
			}
		}
	}
	for _, p := range reachedParts {
		if f := c.follow(p, ChangesMeaning, "Its numbers can change with "+some(causes[p])+"."); f != nil {
			c.reach(f, c.startsAt(p))
		}
	}
	for _, n := range c.flow.reach(open) {
		if p := c.follower(n); p != nil && p.other != nil {
			if f := c.follow(p, ChangesMeaning, "Cannot tell whether it changes: DAX in it or under it was withheld or not understood."); f != nil {
				c.reach(f, c.startsAt(p))
			}
		}
	}
}

func (v *version) openNodes() (nodes []fields.Node) {
	for _, gap := range v.graph.Gaps {
		if gap.Open && !v.withheld { // otherwise that would be every measure, which a gap says already
			nodes = append(nodes, gap.Node)
		}
	}
	return nodes
}

// reach notes on a finding what a change reaches from some nodes, and returns that.
func (c *comparison) reach(f *finding, starts []fields.Node) []fields.Node {
	reached := c.flow.reach(starts)
	shown := c.flow.shown(reached)
	f.Alters = c.earlierNames(shown)
	c.after.altered = append(c.after.altered, alteration{f, shown})
	for _, visual := range c.after.shows.visuals(shown) {
		if !slices.Contains(f.Visuals, visual) {
			f.Visuals = append(f.Visuals, visual)
		}
	}
	return reached
}

// follower is the part that gets a row when a change reaches a node, or nil. Stored columns get none: their table does.
func (c *comparison) follower(n fields.Node) *part {
	p := c.after.partOf(n)
	switch n.Kind {
	case queried:
		p = c.after.query(n.Name)
	case fields.SecurityFilter:
		return c.after.owner(n)
	}
	if p == nil || p.Kind != kindTable && !p.computed() {
		return nil
	}
	if p.Kind == kindTable && slices.ContainsFunc(c.changes, func(f *finding) bool {
		return f.Kind == kindPartition && f.altered != nil && strings.EqualFold(f.part.Table, p.Name)
	}) {
		return nil // its partition's row says so
	}
	return p
}

// starts lists the nodes of the later version that a change acts on at once.
func (c *comparison) starts(f *finding) (nodes []fields.Node) {
	p := f.part
	before, after := p.other, p
	if f.Change.Change == Removed {
		before, after = p, nil
	}
	switch p.Kind {
	case kindRelationship:
		return c.relationshipStarts(f, before, after)
	case kindRole:
		return c.roleStarts(f, before, after)
	case kindPartition, kindItem:
		if after == nil {
			return c.startsAt(c.after.table(c.before.tableNow(p.Table)))
		}
	case kindModel: // a setting such as the culture can change anything
		for _, other := range c.after.parts {
			if other.Kind == kindTable || other.Kind == kindMeasure || other.Kind == kindQuery {
				nodes = append(nodes, c.startsAt(other)...)
			}
		}
		return nodes
	}
	if p.Kind == kindItem && strings.HasSuffix(p.Name, "SelectionExpression") {
		for _, other := range c.after.parts {
			if other.Kind == kindMeasure {
				nodes = append(nodes, other.node())
			}
		}
	}
	return slices.Concat(nodes, f.starts, c.startsAt(p))
}

func (c *comparison) startsAt(p *part) []fields.Node {
	switch p.Kind {
	case kindExpression, kindQuery, kindDataSource:
		return []fields.Node{{Kind: queried, Name: p.Name}}
	case kindTable, kindPartition:
		return append(c.flow.tableAs(fields.Table, p.Table), fields.Node{Kind: queried, Name: p.Table})
	case kindRole:
		return c.roleStarts(&finding{}, nil, p)
	}
	return []fields.Node{p.node()}
}

// roleStarts takes the filters that changed or, if anything else about the role did, all of them.
func (c *comparison) roleStarts(f *finding, before, after *part) (nodes []fields.Node) {
	onlyFilters := f.altered != nil && !slices.ContainsFunc(f.altered, func(name string) bool { return !strings.HasPrefix(name, filterPrefix) })
	for v, p := range map[*version]*part{c.before: before, c.after: after} {
		if p == nil {
			continue
		}
		for _, q := range p.properties {
			if table, ok := strings.CutPrefix(q.name, filterPrefix); ok && (!onlyFilters || slices.Contains(f.altered, q.name)) {
				nodes = append(nodes, c.flow.tableAs(secured, v.tableNow(table))...)
			}
		}
		for _, role := range v.Model.Roles {
			if role.Name == p.Name && !onlyFilters {
				for _, denied := range role.Denied {
					nodes = append(nodes, nodeOf(v.columnNow(denied)))
				}
			}
		}
	}
	slices.SortFunc(nodes, func(a, b fields.Node) int { return strings.Compare(a.String(), b.String()) })
	return nodes
}

func (v *version) columnNow(name tabular.ColumnName) tabular.ColumnName {
	if p := v.find(kindColumn, name.Table, name.Column); p != nil {
		now := v.now(p)
		return tabular.ColumnName{Table: now.Table, Column: now.Name}
	}
	return tabular.ColumnName{Table: v.tableNow(name.Table), Column: name.Column}
}

func (c *comparison) relationshipStarts(f *finding, before, after *part) (nodes []fields.Node) {
	var was, is tabular.Relationship
	if before != nil {
		was = *before.relationship
		was.From, was.To = c.before.columnNow(was.From), c.before.columnNow(was.To)
		nodes = c.flow.through(&was, nil)
		for _, edge := range c.before.graph.UsedBy(before.node()) {
			if p := c.before.partOf(edge.Node); p != nil && p.other != nil {
				nodes = append(nodes, p.other.node())
			}
		}
	}
	if after != nil {
		is = *after.relationship
		for _, edge := range c.after.graph.UsedBy(after.node()) {
			nodes = append(nodes, edge.Node)
		}
	}
	ways := slices.Concat(directions(&was), directions(&is))
	if slices.Equal(f.altered, []string{"crossFilteringBehavior"}) && len(directions(&was)) != len(directions(&is)) {
		ways = []direction{{is.From.Table, is.To.Table}} // the usual direction is as it was
	}
	return append(nodes, c.flow.through(&is, slices.DeleteFunc(ways, c.carriesNothing))...)
}

// carriesNothing reports a direction that starts at a new table which nothing filters, so that no existing report can use it.
func (c *comparison) carriesNothing(way direction) bool {
	if t := c.after.table(way.from); t == nil || t.other != nil {
		return false
	}
	for i := range c.after.Model.Relationships {
		for _, other := range directions(&c.after.Model.Relationships[i]) {
			if strings.EqualFold(other.to, way.from) && !strings.EqualFold(other.from, way.to) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(c.after.members("", kindRole), func(role *part) bool { return !role.property(filterPrefix + way.from).empty() })
}

// alteration is a finding with the fields, by their later names, whose numbers it can change.
type alteration struct {
	*finding
	fields []fields.Node
}
