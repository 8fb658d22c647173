package m

func (p *parser) atPrimitiveType() bool {
	if p.token.Kind != Identifier {
		return p.token.Kind == Null || p.token.Kind == TypeWord
	}
	switch p.written() {
	case "action", "any", "anynonnull", "binary", "date", "datetime", "datetimezone", "duration",
		"function", "list", "logical", "none", "number", "record", "table", "text", "time":
		return true
	}
	return false
}

// assertedType reads the primitive type after is or as.
func (p *parser) assertedType() Node {
	n, start := &Type{}, p.token.Start
	n.Nullable = p.atWord("nullable") && p.accept(Identifier)
	if p.atPrimitiveType() {
		n.Name = p.value()
	} else {
		p.fail("expected a primitive type")
	}
	n.Span = p.since(start)
	return n
}

func (p *parser) innerType() Node { return p.typeFrom(p.token.Start) }

// typeFrom reads a type, or an expression that stands for one.
func (p *parser) typeFrom(start int) Node {
	p.enter()
	defer p.leave()
	var n *Type
	switch {
	case p.atWord("nullable"):
		p.advance()
		inner := p.innerType()
		if n, _ = inner.(*Type); n == nil {
			n = &Type{Of: inner}
		}
		n.Nullable = true
	case p.token.Kind == LeftBracket:
		n = &Type{Name: "record"}
		p.fieldTypes(n)
	case p.accept(LeftBrace):
		n = &Type{Name: "list", Of: p.innerType()}
		p.expect(RightBrace, "}")
	case p.atPrimitiveType():
		n = p.namedType()
	default:
		return p.postfix()
	}
	n.Span = p.since(start)
	return n
}

func (p *parser) namedType() *Type {
	n := &Type{Name: p.value()}
	switch kind := p.token.Kind; {
	case n.Name == "table" && kind == LeftBracket:
		p.fieldTypes(n)
	case n.Name == "table" && (p.atName() || kind == At || kind == LeftParen):
		n.Of = p.postfix()
	case n.Name == "function" && kind == LeftParen:
		n.Fields = p.parameters(p.parameterType)
		p.expect(As, "as")
		n.Of = p.innerType()
	case n.Name == "type" && (p.atPrimitiveType() || p.atWord("nullable") || kind == LeftBracket || kind == LeftBrace):
		// People repeat the keyword inside a type.
		inner := p.innerType()
		if written, ok := inner.(*Type); ok {
			return written
		}
		n.Of = inner
	}
	return n
}

// parameterType allows the documentation that connectors attach with meta.
func (p *parser) parameterType() Node {
	start := p.token.Start
	n := p.innerType()
	if !p.accept(Meta) {
		return n
	}
	metadata := p.postfix()
	return &Binary{p.since(start), Meta, n, metadata}
}

func (p *parser) fieldTypes(n *Type) {
	base := len(p.bindings)
	p.advance()
	p.separated(RightBracket, "a comma or ]", func() {
		if p.accept(Ellipsis) {
			n.Open = true
			return
		}
		start := p.token.Start
		b := Binding{Optional: p.optional()}
		b.Name = p.fieldName()
		if p.accept(Equal) {
			b.Value = p.innerType()
		}
		b.Span = p.since(start)
		p.bindings = append(p.bindings, b)
	})
	n.Fields = p.popBindings(base)
}
