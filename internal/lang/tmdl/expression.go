package tmdl

import (
	"math"
	"strings"
)

const fence = "```"

// expression reads what an equals sign on the line head introduces.
func (p *parser) expression(node *Node, head line, parent level) {
	if inner, ok := strings.CutPrefix(node.inline, fence); ok {
		inner, closed := strings.CutSuffix(inner, fence)
		node.inline = strings.Trim(inner, blanks)
		if closed || p.fencedBlock(node) {
			return
		}
		p.fail(head, "the expression's closing "+fence+" is missing")
	}
	ahead := p.cursor
	first, ok := ahead.nextFilled()
	if !ok || first.indent <= head.indent || startsMember(first.text, true) {
		return
	}
	// Properties stand one step in, and an expression two. Where the size of a step is
	// not known, the expression's first line shows how far in it stands.
	deep := first.indent
	if first.tabbed {
		deep = head.indent + 2*tabWidth
	} else if parent.indent >= 0 {
		deep = head.indent + 2*(head.indent-parent.indent)
	}
	if node.inline == "" || first.indent >= deep {
		p.indentedBlock(node, head, deep)
	}
}

func (p *parser) fencedBlock(node *Node) (closed bool) {
	ahead := p.cursor
	for l, ok := ahead.next(); ok; l, ok = ahead.next() {
		before, fenced := strings.CutSuffix(l.text, fence)
		if !fenced {
			continue
		}
		if before == "" {
			node.block, node.margin, node.fenced = p.src[p.at:l.start], l.indent, true
			p.cursor = ahead
			return true
		}
		// Reading on to the end of the next expression would hide all that is declared in between.
		if other := new(Node); other.parse(l.text) == nil && other.Form == Assigned && other.inline == fence {
			return false
		}
	}
	return false
}

// indentedBlock takes every deep line, and the shallower ones that cannot be properties.
func (p *parser) indentedBlock(node *Node, head line, deep int) {
	start, margin := p.at, math.MaxInt
	for ahead := p.cursor; ; p.cursor = ahead {
		l, ok := ahead.nextFilled()
		if !ok || l.indent <= head.indent || l.indent < deep && startsMember(l.text, node.Name != "" || node.IsSettings()) {
			break
		}
		margin = min(margin, l.indent)
	}
	node.block, node.margin = p.src[start:p.at], min(margin, deep)
}

// startsMember reports whether a line is TMDL and not DAX, M or SQL. Under an object, any "word:" is.
func startsMember(text string, underObject bool) bool {
	word, rest := cutWord(text)
	rest = strings.TrimLeft(rest, blanks)
	assigns := strings.HasPrefix(rest, "=")
	switch strings.ToLower(word) {
	case "":
		return strings.HasPrefix(text, "///") && underObject
	case "annotation", "extendedproperty", "variation", "columnpermission":
		var node Node
		return node.parse(text) == nil && node.Name != ""
	case "changedproperty", "formatstringdefinition", "detailrowsdefinition", "datacoveragedefinition":
		return assigns || rest == ""
	case "contenttype":
		return strings.HasPrefix(rest, ":")
	case "kpi", "alternateof", "relatedcolumndetails", "keepuniquerows":
		return rest == ""
	}
	isFlag := len(word) > 2 && word[:2] == "is" && word[2] <= 'Z' && rest == ""
	return underObject && (isFlag || (word == "source" || word == "address") && rest == "" || strings.HasPrefix(rest, ":"))
}
