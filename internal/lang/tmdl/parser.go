package tmdl

import (
	"errors"
	"fmt"
	"strings"
)

// maxErrors keeps a file that is not TMDL at all from giving an error for each line.
const maxErrors = 20

// Parse reads a document. After a faulty line it goes on at the next one that is not nested in it.
func Parse(src string) ([]*Node, []Error) {
	if !strings.Contains(src, "\n") {
		src = strings.ReplaceAll(src, "\r", "\n")
	}
	root := &Node{}
	p := parser{cursor: cursor{src: src}, open: []level{{root, -1}}}
	for l, ok := p.nextFilled(); ok; l, ok = p.nextFilled() {
		switch {
		case strings.HasPrefix(l.text, "///"):
			p.description = append(p.description, strings.TrimPrefix(l.text[len("///"):], " "))
		case !strings.HasPrefix(l.text, "//"):
			p.declare(l)
			p.description = p.description[:0]
		}
	}
	return root.Children, p.errors
}

type level struct {
	node   *Node
	indent int
}

type parser struct {
	cursor
	// open holds the nodes that the next line could belong to, outermost first.
	open        []level
	description []string
	errors      []Error
	spare       []Node
}

// newNode allocates nodes in batches, as a culture has tens of thousands.
func (p *parser) newNode() *Node {
	if len(p.spare) == 0 {
		p.spare = make([]Node, 64)
	}
	node := &p.spare[0]
	p.spare = p.spare[1:]
	return node
}

func (p *parser) fail(l line, reason string) {
	switch {
	case len(p.errors) < maxErrors:
		p.errors = append(p.errors, Error{l.number, reason})
	case len(p.errors) == maxErrors:
		p.errors = append(p.errors, Error{l.number, "there are more faults from here on"})
	}
}

func (p *parser) declare(l line) {
	node := p.newNode()
	err := node.parse(l.text)
	if errors.Is(err, errConflict) {
		// The marker stands in the margin, and says nothing of what the next line belongs to.
		p.fail(l, err.Error())
		return
	}
	for p.open[len(p.open)-1].indent >= l.indent {
		p.open = p.open[:len(p.open)-1]
	}
	parent := p.open[len(p.open)-1]
	switch {
	case err != nil:
	case parent.node.Form == Property:
		err = fmt.Errorf("it is indented under the property %s", parent.node.Word)
	case len(p.open) > MaxDepth:
		err = fmt.Errorf("it is nested more than %d deep", MaxDepth)
	}
	if err != nil {
		p.fail(l, err.Error())
		p.skipNested(l)
		return
	}
	node.Line, node.Description = l.number, strings.Join(p.description, "\n")
	if node.Form == Assigned {
		p.expression(node, l, parent)
	}
	parent.node.Children = append(parent.node.Children, node)
	p.open = append(p.open, level{node, l.indent})
}

func (p *parser) skipNested(faulty line) {
	for ahead := p.cursor; ; p.cursor = ahead {
		if l, ok := ahead.nextFilled(); !ok || l.indent <= faulty.indent {
			return
		}
	}
}

// The messages never quote the line, which could hold a credential.
var (
	errConflict = errors.New("it is a marker of an unresolved merge conflict")
	errNoWord   = errors.New("it starts with neither a keyword nor a property's name")
	errUnclosed = errors.New("a name's closing quote is missing")
	errTrailing = errors.New("it is not a declaration or a property; a name with spaces needs single quotes")
)

// parse reads a node's own line.
func (n *Node) parse(text string) error {
	word, rest := cutWord(text)
	switch {
	case strings.HasPrefix(text, "<<<<<<<"), strings.HasPrefix(text, "======="), strings.HasPrefix(text, ">>>>>>>"):
		return errConflict
	case word == "":
		return errNoWord
	case rest != "" && !strings.ContainsAny(rest[:1], " \t:='"):
		return errTrailing
	}
	n.Word = word
	rest = strings.TrimLeft(rest, blanks)
	if kind, after := cutWord(rest); n.Is("ref") && kind != "" {
		n.Ref, n.Word, rest = true, kind, strings.TrimLeft(after, blanks)
	}
	if value, ok := strings.CutPrefix(rest, ":"); ok {
		n.Form, n.inline = Property, strings.TrimLeft(value, blanks)
		return nil
	}
	if strings.HasPrefix(rest, "'") {
		var closed bool
		if n.Name, rest, closed = cutQuoted(rest); !closed {
			return errUnclosed
		}
	} else {
		end := strings.IndexAny(rest, " \t=")
		if end < 0 {
			end = len(rest)
		}
		n.Name, rest = rest[:end], rest[end:]
	}
	rest = strings.TrimLeft(rest, blanks)
	if value, ok := strings.CutPrefix(rest, "="); ok {
		n.Form, n.inline = Assigned, strings.TrimLeft(value, blanks)
	} else if rest != "" {
		return errTrailing
	}
	return nil
}
