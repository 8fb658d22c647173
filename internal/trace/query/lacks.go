package query

import "slices"

// Lacks reports whether the query is certain to give no column of that name.
func (r *Result) Lacks(column string) bool {
	if len(r.Origins) == 0 || column == r.query.Name {
		return false // a value or a list is loaded as a column with the query's name
	}
	s := newSolver()
	return len(r.Gaps) == 0 && s.has(r.root, column) == No && !s.exhausted()
}

// unnamed stands for a column that no step names.
const unnamed = "\x00"

// LostSince lists the columns that an earlier version of the query gave, or could give, and that this one
// drops or no longer makes. others says that it has also stopped handing on the columns that it does not name.
func (r *Result) LostSince(earlier *Result) (columns []string, others bool) {
	s := newSolver()
	names := slices.Concat(s.names(earlier.root), s.names(r.root))
	for v := range new(walker).reach(r.root) {
		if t, ok := v.(*table); ok {
			names = append(names, t.hidden...)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if name == "" || name == r.query.Name && s.has(earlier.root, unnamed) == No && len(earlier.Origins) == 0 {
			continue // a value or a list is loaded as a column with the query's name
		}
		switch was, is := s.has(earlier.root, name), s.has(r.root, name); {
		case is == No && (was == Certainly || was == Possibly && !r.makes(name)),
			is != No && was != No && earlier.makes(name) && !r.makes(name):
			columns = append(columns, name)
		}
	}
	return columns, s.has(earlier.root, unnamed) != No && s.has(r.root, unnamed) == No
}

// makes reports whether some step brings a column of that name into being.
func (r *Result) makes(name string) bool {
	for v := range new(walker).reach(r.root) {
		if t, ok := v.(*table); ok {
			if c := t.column(name); c != nil && !c.inPlace {
				return true
			}
		}
	}
	return false
}
