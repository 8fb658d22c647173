package query

// Lacks reports whether the query is certain to give no column of that name.
func (r *Result) Lacks(column string) bool {
	if len(r.Origins) == 0 || column == r.query.Name {
		return false // a value or a list is loaded as a column with the query's name
	}
	s := newSolver()
	return len(r.Gaps) == 0 && s.has(r.root, column) == No && !s.exhausted()
}
