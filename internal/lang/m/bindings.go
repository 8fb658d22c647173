package m

func (p *parser) name() string {
	if !p.atName() {
		p.fail("expected a name")
		return ""
	}
	return p.value()
}

// fieldName reads a generalized identifier.
func (p *parser) fieldName() string {
	if p.token.Kind == Quoted {
		return p.value()
	}
	start := p.token.Start
	if !p.token.Kind.InFieldName() {
		p.fail("expected a field name")
		return ""
	}
	for p.token.Kind.InFieldName() {
		p.advance()
	}
	return p.lexer.src[start:p.end]
}

// bind reads what follows a name, and leaves the binding on the stack.
func (p *parser) bind(start int, name string) {
	p.expect(Equal, "=")
	value := p.expression()
	p.bindings = append(p.bindings, Binding{Span: p.since(start), Name: name, Value: value})
}

// record reads the rest of a record whose first field's name has been read.
func (p *parser) record(start, fieldStart int, first string) *Record {
	base := len(p.bindings)
	p.bind(fieldStart, first)
	for p.accept(Comma) {
		fieldStart = p.token.Start
		p.bind(fieldStart, p.fieldName())
	}
	p.expect(RightBracket, "a comma or ]")
	return &Record{p.since(start), p.popBindings(base)}
}

func (p *parser) let() Node {
	start, base := p.token.Start, len(p.bindings)
	p.advance()
	for more := true; more; {
		if at := p.token.Start; p.atName() {
			p.bind(at, p.value())
		} else {
			p.fail("expected the name of a step")
		}
		if more = p.accept(Comma); !more && p.token.Kind != In {
			p.fail("expected a comma or in")
			more = p.skipToStep()
		}
	}
	steps := p.popBindings(base)
	p.expect(In, "in")
	body := p.expression()
	return &LetExpr{p.since(start), steps, body}
}

// skipToStep passes faulty text, and reports whether another step follows it.
func (p *parser) skipToStep() bool {
	if !p.resume() {
		return false
	}
	// The fault may be a missing comma, so a step can start right here.
	for nested, afterComma := 0, true; ; p.advance() {
		kind := p.token.Kind
		switch {
		case kind == EOF || kind == Semicolon || kind == In && nested == 0:
			return false
		case afterComma && nested == 0 && p.atName() && p.peek() == Equal:
			return true
		case kind == LeftParen || kind == LeftBracket || kind == LeftBrace || kind == Let:
			nested++
		case kind == RightParen || kind == RightBracket || kind == RightBrace || kind == In:
			nested = max(0, nested-1)
		}
		afterComma = kind == Comma
	}
}

func (p *parser) section() *Section {
	s := &Section{Span: Span{0, len(p.lexer.src)}, Attributes: p.attributes()}
	p.expect(SectionWord, "section")
	if p.atName() {
		s.Name = p.value()
	}
	p.endMember()
	for p.token.Kind != EOF {
		if member, named := p.member(); named {
			s.Members = append(s.Members, member)
		}
	}
	return s
}

func (p *parser) member() (member Member, named bool) {
	start := p.token.Start
	member.Attributes = p.attributes()
	member.Shared = p.accept(Shared)
	named = p.atName()
	member.Name = p.name()
	p.expect(Equal, "=")
	member.Text.Start = p.end
	member.Value = p.expression()
	member.Text.End = p.endMember()
	member.Span = p.since(start)
	return member, named
}

// endMember passes a semicolon and any faulty text before it, and returns where the member's text ends.
func (p *parser) endMember() int {
	if p.token.Kind != Semicolon {
		p.fail("expected ;")
		if !p.resume() {
			return len(p.lexer.src)
		}
		for p.token.Kind != Semicolon && p.token.Kind != Shared && p.token.Kind != EOF {
			p.advance()
		}
	}
	end := p.token.Start
	p.accept(Semicolon)
	return end
}

func (p *parser) attributes() *Record {
	if p.token.Kind != LeftBracket {
		return nil
	}
	r, ok := p.bracket().(*Record)
	if !ok {
		p.fail("expected a record of attributes")
	}
	return r
}
