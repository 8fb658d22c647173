package jsondoc

// Offset is where the value starts in its record, in bytes.
func (n Node) Offset() int {
	if n.doc == nil {
		return 0
	}
	return int(n.doc.tokens[n.at].start)
}
