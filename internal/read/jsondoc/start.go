package jsondoc

// Start returns the number of bytes before the value in its record.
func (n Node) Start() int {
	if n.doc == nil {
		return 0
	}
	return int(n.doc.tokens[n.at].start)
}
