package m

import "slices"

// Walk visits a tree in source order, and skips the children of a node for which visit returns false.
// It does not recurse, since a long chain of operators makes a tree of any height.
func Walk(root Node, visit func(Node) bool) {
	for stack := []Node{root}; len(stack) > 0; {
		last := len(stack) - 1
		n := stack[last]
		stack = stack[:last]
		if n != nil && visit(n) {
			stack = appendChildren(stack, n)
			slices.Reverse(stack[last:])
		}
	}
}

func appendChildren(to []Node, n Node) []Node {
	switch n := n.(type) {
	case *List:
		return append(to, n.Items...)
	case *Record:
		return appendValues(to, n.Fields)
	case *LetExpr:
		return append(appendValues(to, n.Steps), n.Body)
	case *IfExpr:
		return append(to, n.Condition, n.Then, n.Else)
	case *TryExpr:
		return append(to, n.Body, n.Otherwise, n.Catch)
	case *Function:
		return append(appendValues(to, n.Parameters), n.Returns, n.Body)
	case *Call:
		return append(append(to, n.Function), n.Arguments...)
	case *FieldAccess:
		return append(to, n.Target)
	case *Projection:
		return append(to, n.Target)
	case *ItemAccess:
		return append(to, n.Target, n.Selector)
	case *Unary:
		return append(to, n.Operand)
	case *Binary:
		return append(to, n.Left, n.Right)
	case *Type:
		return append(appendValues(to, n.Fields), n.Of)
	case *Section:
		to = appendAttributes(to, n.Attributes)
		for _, member := range n.Members {
			to = append(appendAttributes(to, member.Attributes), member.Value)
		}
	}
	return to
}

func appendValues(to []Node, bindings []Binding) []Node {
	for _, b := range bindings {
		to = append(to, b.Value)
	}
	return to
}

func appendAttributes(to []Node, r *Record) []Node {
	if r == nil {
		return to
	}
	return append(to, r)
}
