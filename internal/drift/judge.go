package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/trace/fields"
)

// ofSurvivingTable reports whether a part's table is in both versions.
func (v *version) ofSurvivingTable(p *part) bool {
	t := v.table(p.Table)
	return t != nil && t.other != nil
}

func (c *comparison) added(p *part) {
	f := c.record(Added, p, Safe, "Nothing that was there before uses it.")
	c.judgePresence(f, c.after)
	c.judgeWholeRows(f, c.after)
	for _, q := range p.properties {
		if text := c.after.show(q); text != "" && (q.isCode() || p.Kind == kindRelationship && q.language == inNames) {
			f.Properties = append(f.Properties, Property{Name: q.name, After: text, Code: q.isCode()})
		}
	}
}

func (c *comparison) removed(p *part) {
	f := c.record(Removed, p, Safe, "")
	if !c.judgePresence(f, c.before) {
		c.judgeLoss(f, p)
	}
	c.judgeWholeRows(f, c.before)
	for _, q := range p.properties {
		if text := c.before.show(q); text != "" && (q.isCode() || p.Kind == kindRelationship && q.language == inNames) {
			f.Properties = append(f.Properties, Property{Name: q.name, Before: text, Code: q.isCode()})
		}
	}
}

// judgePresence judges the parts that act by being there, without anything naming them.
func (c *comparison) judgePresence(f *finding, v *version) bool {
	switch p := f.part; {
	case p.Kind == kindRelationship:
		f.Reason = "It decides which rows a filter reaches."
	case p.Kind == kindRole:
		f.Reason = "It decides which rows people see."
	case p.Kind == kindPartition && v.ofSurvivingTable(p):
		f.Reason = "It decides which rows the table has."
	case p.Kind == kindPartition:
		f.Reason = "It belongs to a table that was " + string(f.Change.Change) + "."
		return true
	case p.Kind == kindItem && strings.HasSuffix(p.Name, "SelectionExpression") && v.ofSurvivingTable(p):
		f.Reason = "It applies to measures when no single item is selected."
	default:
		return false
	}
	f.Severity, f.altered = ChangesMeaning, []string{"presence"}
	return true
}

// judgeLoss judges a part of the earlier version that was removed, renamed, moved or retyped.
func (c *comparison) judgeLoss(f *finding, p *part) {
	severity, reason := c.use(f, p)
	if severity.Rank() > f.Severity.Rank() {
		f.Severity = severity
	}
	f.Reason = strings.TrimSpace(f.Reason + " " + reason)
}

func (c *comparison) use(f *finding, p *part) (Severity, string) {
	switch p.Kind {
	case kindPartition:
		return Safe, "Nothing refers to a partition by name."
	case kindRole:
		return ChangesMeaning, "The service knows a role's members by its name, so they must be assigned again."
	case kindQuery:
		return Breaking, "Cannot tell which models read it."
	case kindExpression, kindDataSource:
		if readers := c.after.readersOfName(p.Name); readers != nil && c.after.query(p.Name) == nil {
			return Breaking, "Still read by " + some(labels(readers)) + "."
		}
		return Safe, "No query reads it by that name any more."
	}
	f.Loses = c.before.namedThrough(p)
	reached := f.Loses
	if f.Change.Change != Renamed && f.Change.Change != Moved { // DAX that fails to follow a new name is found as broken
		reached = c.before.breaksWith(f.Loses)
	}
	f.Visuals = c.before.shows.visuals(reached)
	var users []string
	if f.Change.Change != Moved || p.Kind != kindMeasure { // DAX finds a measure in any table
		users = labels(c.survivingUsers(p))
	}
	if p.Kind == kindTable && c.after.query(p.Name) == nil {
		users = append(users, labels(c.after.readers()[p.Name])...)
	}
	if len(f.Visuals) > 0 {
		users = append([]string{answer.Count(len(f.Visuals), "visual")}, users...)
	} else {
		users = append(users, c.before.shows.others(reached)...)
	}
	if users != nil {
		return Breaking, "Used by " + some(users) + "."
	}
	if doubt := c.doubt(); doubt != "" {
		return Breaking, "Cannot tell who uses it: " + doubt + "."
	}
	return Safe, "Nothing in the model or its " + answer.Count(len(c.before.Reports), "report") + " uses it."
}

func labels(parts []*part) (names []string) {
	for _, p := range parts {
		if label := p.phrase(); !slices.Contains(names, label) {
			names = append(names, label)
		}
	}
	return names
}

// namedThrough lists the nodes whose names depend on a part's.
func (v *version) namedThrough(p *part) []fields.Node {
	nodes := []fields.Node{p.node()}
	members := []string{kindColumn, kindMeasure, kindHierarchy}
	switch p.Kind {
	case kindItem: // filters select an item by its name as a value
		members = []string{kindColumn}
		fallthrough
	case kindTable:
		for _, kind := range members {
			for _, member := range v.members(p.Table, kind) {
				nodes = append(nodes, member.node())
			}
		}
	}
	return nodes
}

// breaksWith adds to some nodes whatever cannot do without them.
func (v *version) breaksWith(nodes []fields.Node) []fields.Node {
	all := slices.Clone(nodes)
	for _, d := range v.graph.Dependants(nodes...) {
		if d.Effect != fields.Unknown && d.Effect != fields.Touched {
			all = append(all, d.Node)
		}
	}
	return all
}

// survivingUsers leaves out what was removed too, since that is judged for itself.
func (c *comparison) survivingUsers(p *part) (users []*part) {
	for _, n := range c.before.namedThrough(p) {
		for _, edge := range c.before.graph.UsedBy(n) {
			user := c.before.owner(edge.Node)
			if user != nil && user != p && user.other != nil && edge.Link != fields.BelongsTo {
				users = append(users, user)
			}
		}
	}
	return users
}

// doubt says why something may be in use although no use was found.
func (c *comparison) doubt() string {
	v := c.before
	switch open := slices.IndexFunc(v.graph.Gaps, func(g fields.Gap) bool { return g.Open }); {
	case len(v.Reports) == 0:
		return "no report was compared with the model"
	case v.OtherReaders:
		return "the model may have readers besides the reports that were compared"
	case v.shows.doubt != "":
		return v.shows.doubt
	case v.scanned():
		return "a scan does not show the model's relationships"
	case v.Unread != nil || c.after.Unread != nil:
		return "the model could not be read in full"
	case open >= 0:
		return "the DAX of " + v.graph.Gaps[open].Node.String() + " was not understood"
	}
	return ""
}

// computed reports whether a part is the sort that gets a row when what it is made from changes.
func (p *part) computed() bool { return !p.property("expression").empty() }

// earlierNames translates nodes of the later version, and drops those that are new.
func (c *comparison) earlierNames(nodes []fields.Node) (earlier []fields.Node) {
	for _, n := range nodes {
		if p := cmp.Or(c.after.partOf(n), &part{}); p.other != nil {
			earlier = append(earlier, p.other.node())
		}
	}
	return earlier
}
