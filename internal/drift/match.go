package drift

import (
	"slices"
	"strings"
)

// matchKey gives what two parts must share to be one, or "" for a part that it does not apply to.
type matchKey func(v *version, p *part) string

// match pairs each part with its later self: by name, else by lineage tag, else by definition.
func (c *comparison) match() {
	whole := []string{kindModel, kindTable, kindExpression, kindQuery, kindDataSource, kindFunction, kindRole}
	owned := []string{kindColumn, kindMeasure, kindHierarchy, kindCalendar, kindItem, kindPartition}
	c.pair(whole, byName, false)
	c.pair(whole, byTag, true)
	// One rename can make the definitions that follow it equal, so go on until none is found.
	for found := true; found; {
		c.pair(owned, byName, false)
		c.pair(owned, inTable(byTag), true)
		found = c.pair(whole, byDefinition, true) || c.pair(owned, byTag, true) ||
			c.pair([]string{kindMeasure}, byNameAlone, true) || c.pair(owned, byDefinition, true)
	}
	c.pair([]string{kindPartition}, inTable(onlyPartition), true)

	relationships := []string{kindRelationship}
	c.pair(relationships, func(v *version, p *part) string { return byEnds(v, p) + byName(v, p) }, false)
	c.pair(relationships, byEnds, false)
	c.pair(relationships, byNameAlone, true)
}

// pair joins the unpaired parts that have the same key. With unique, it never chooses between equals.
func (c *comparison) pair(kinds []string, key matchKey, unique bool) (found bool) {
	group := func(v *version) map[[2]string][]*part {
		groups := map[[2]string][]*part{}
		for _, p := range v.parts {
			if p.other == nil && slices.Contains(kinds, p.Kind) {
				if k := key(v, p); k != "" {
					groups[[2]string{p.Kind, k}] = append(groups[[2]string{p.Kind, k}], p)
				}
			}
		}
		return groups
	}
	later := group(c.after)
	if len(later) == 0 {
		return false
	}
	for k, before := range group(c.before) {
		after := later[k]
		if unique && (len(before) > 1 || len(after) > 1) {
			continue
		}
		for i := range min(len(before), len(after)) {
			before[i].other, after[i].other, found = after[i], before[i], true
		}
	}
	return found
}

func byName(v *version, p *part) string {
	key := keyOf(p.Kind, v.tableNow(p.Table), p.Name)
	return key.Table + "\x00" + key.Name
}

func byNameAlone(_ *version, p *part) string { return fold(p.Name) }
func byTag(_ *version, p *part) string       { return p.tag }

// inTable narrows a key to one table. A copied table keeps its columns' tags.
func inTable(key matchKey) matchKey {
	return func(v *version, p *part) string {
		if k := key(v, p); k != "" {
			return fold(v.tableNow(p.Table)) + "\x00" + k
		}
		return ""
	}
}

func onlyPartition(v *version, p *part) string {
	if len(v.members(p.Table, kindPartition)) == 1 {
		return kindPartition
	}
	return ""
}

func byEnds(v *version, p *part) string {
	return v.spell(p, p.property("fromColumn")).bound + "\x00" + v.spell(p, p.property("toColumn")).bound
}

// byDefinition needs something that defines the part: a type alone does not.
func byDefinition(v *version, p *part) string {
	switch p.Kind {
	case kindTable:
		return v.tableDefinition(p)
	case kindColumn:
		if p.property("expression").empty() && p.property("sourceColumn").empty() {
			return ""
		}
		// The type is left out, so that a column can be both renamed and retyped.
		return inTable(func(v *version, p *part) string {
			return v.spell(p, p.property("expression")).bound + "\x00" + v.spell(p, p.property("sourceColumn")).bound
		})(v, p)
	case kindHierarchy, kindCalendar, kindItem, kindPartition:
		return inTable((*version).definition)(v, p)
	}
	return v.definition(p)
}

// definition spells the properties that matter, in a fixed order.
func (v *version) definition(p *part) string {
	var lines []string
	for _, q := range p.properties {
		if q.weight != Safe && !q.empty() {
			lines = append(lines, v.propertyKey(q)+"\x00"+v.spell(p, q).bound)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\x01")
}

// tableDefinition is a table's sources and the names of its columns.
func (v *version) tableDefinition(table *part) string {
	var lines []string
	for _, p := range v.members(table.Name, kindPartition) {
		if !p.property("source").empty() || !p.property("entityName").empty() {
			lines = append(lines, v.definition(p))
		}
	}
	if lines == nil {
		return ""
	}
	for _, p := range v.members(table.Name, kindColumn) {
		lines = append(lines, fold(p.Name))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\x02")
}

// propertyKey lets a role's filter follow its table's new name.
func (v *version) propertyKey(q property) string {
	if table, ok := strings.CutPrefix(q.name, filterPrefix); ok {
		return filterPrefix + fold(v.tableNow(table))
	}
	return fold(q.name)
}
