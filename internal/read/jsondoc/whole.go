package jsondoc

import (
	"bytes"
	"cmp"
)

// Read visits the one value in some UTF-8. Where it can say where the JSON goes wrong, the error is a *SyntaxError.
func Read(data []byte, visit func(root Node)) error {
	valid, err := Check(data)
	if err != nil {
		return cmp.Or(Split(bytes.NewReader(data), nil, func(Record) error { return nil }), err)
	}
	doc, err := Parse(valid)
	if err == nil {
		defer doc.Release()
		visit(doc.Root())
	}
	return err
}

// Start returns the number of bytes before the value in its record.
func (n Node) Start() int {
	if n.doc == nil {
		return 0
	}
	return int(n.doc.tokens[n.at].start)
}
