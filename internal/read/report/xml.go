package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
)

const maxXMLDepth = 500

// element is a part of an XML document. The nil element is an absent one, and safe to read from.
type element struct {
	tag, name string
	text      []byte
	line      int
	children  []*element
}

// readXML returns a document's root. After an error it returns as much as was read, and the line.
func readXML(data []byte) (root *element, line int, err error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	open := []*element{{}}
	for err == nil {
		var token xml.Token
		token, err = decoder.Token()
		line, _ = decoder.InputPos()
		switch top := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			e := &element{tag: token.Name.Local, line: line}
			for _, attribute := range token.Attr {
				if attribute.Name.Local == "Name" {
					e.name = attribute.Value
				}
			}
			if top.children, open = append(top.children, e), append(open, e); len(open) > maxXMLDepth {
				err = fmt.Errorf("elements are nested more than the limit of %d levels deep", maxXMLDepth)
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if top.tag != "ImageData" && len(top.children) == 0 {
				top.text = append(top.text, token...)
			}
		}
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		line, err = syntax.Line, errors.New("not valid XML: "+syntax.Msg)
	} else if errors.Is(err, io.EOF) {
		err = nil
	}
	return open[0].child("Report"), line, err
}

// child follows a path of tags, taking the first of each.
func (e *element) child(tags ...string) *element {
	for _, tag := range tags {
		var found *element
		for c := range e.each(tag) {
			found = c
			break
		}
		e = found
	}
	return e
}

func (e *element) each(tag string) iter.Seq[*element] {
	return func(yield func(*element) bool) {
		if e == nil {
			return
		}
		for _, c := range e.children {
			if c.tag == tag && !yield(c) {
				return
			}
		}
	}
}

func (e *element) value(tags ...string) string {
	if e = e.child(tags...); e == nil {
		return ""
	}
	return strings.TrimSpace(string(e.text))
}

// walk visits e and, while visit returns true, what is under it.
func (e *element) walk(visit func(*element) bool) {
	if e != nil && visit(e) {
		for _, c := range e.children {
			c.walk(visit)
		}
	}
}
