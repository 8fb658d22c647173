package jsondoc

import "bytes"

// Visit reads the one value in some UTF-8. A fault in it is a *SyntaxError with its line.
func Visit(data []byte, visit func(root Node)) error {
	valid, err := Check(data)
	if err != nil {
		// Only Split can say where the fault is.
		if placed := Split(bytes.NewReader(data), nil, func(Record) error { return nil }); placed != nil {
			return placed
		}
		return err
	}
	doc, err := Parse(valid)
	if err != nil {
		return err
	}
	defer doc.Release()
	visit(doc.Root())
	return nil
}
