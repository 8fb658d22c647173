package query

import (
	"slices"
	"strconv"
	"strings"
)

func textFunction(name string) function {
	switch name {
	case "From":
		return (*evaluator).toText
	case "Combine":
		return (*evaluator).combineTexts
	case "Format":
		return (*evaluator).format
	case "Replace":
		return (*evaluator).replaceText
	case "Split":
		return (*evaluator).splitText
	case "Upper":
		return textRule(1, func(s []string) string { return keepHoles(strings.ToUpper(s[0])) })
	case "Lower":
		return textRule(1, func(s []string) string { return strings.ToLower(s[0]) })
	case "Trim":
		return textRule(1, func(s []string) string { return strings.TrimSpace(s[0]) })
	case "Contains":
		return textTest(strings.Contains)
	case "StartsWith":
		return textTest(strings.HasPrefix)
	case "EndsWith":
		return textTest(strings.HasSuffix)
	}
	return nil
}

func keepHoles(upper string) string {
	upper = strings.ReplaceAll(upper, strings.ToUpper(hole), hole)
	return strings.ReplaceAll(upper, strings.ToUpper(tameHole), tameHole)
}

// textRule is a function from some texts to one. With optional arguments as well, its result is unknown.
func textRule(count int, rule func([]string) string) function {
	return func(e *evaluator, args arguments) value {
		if len(args) != count {
			return e.derive(args...)
		}
		return e.spread(args, func(a arguments) value {
			texts := make([]string, count)
			for i, v := range a {
				texts[i] = textOf(v)
			}
			return e.template(rule(texts), a...)
		})
	}
}

func textTest(test func(s, part string) bool) function {
	return func(e *evaluator, a arguments) value {
		s, ok1 := a.at(0).(text)
		part, ok2 := a.at(1).(text)
		if ok1 && ok2 && len(a) == 2 && e.spend(len(s)/128) {
			return logical(test(string(s), string(part)))
		}
		return e.derive(a...)
	}
}

func (e *evaluator) toText(args arguments) value {
	return e.spread(arguments{args.at(0)}, func(a arguments) value {
		if isNull(a[0]) {
			return null{}
		}
		return e.template(textOf(a[0]), a[0])
	})
}

func (e *evaluator) numberToText(a arguments) value {
	if n, ok := a.at(0).(number); ok && len(a) == 1 {
		return text(textOf(n))
	}
	return e.template(tameHole, a...)
}

func (e *evaluator) combineTexts(args arguments) value {
	items, ok := knownItems(args.at(0))
	if !ok {
		return e.derive(args...)
	}
	return e.spread(append(arguments{args.at(1)}, items...), func(a arguments) value {
		separator, size := textOf(a[0]), 0
		var texts []string
		for _, item := range a[1:] {
			if s := textOf(item); !isNull(item) {
				texts, size = append(texts, s), size+len(s)+len(separator)
			}
		}
		if !e.spend(len(a) + size/128) {
			return e.exhausted()
		}
		return e.template(strings.Join(texts, separator), a...)
	})
}

// replace charges for the result before making it, as it can be far longer than what went in.
func (e *evaluator) replace(s, old, with string) string {
	if old == "" || !e.spend((len(s)+strings.Count(s, old)*len(with))/128+1) {
		return hole
	}
	return strings.ReplaceAll(s, old, with)
}

func (e *evaluator) replaceText(args arguments) value {
	return e.spread(args, func(a arguments) value {
		old, ok := a.at(1).(text)
		s, holes := textOf(a.at(0)), hole+tameHole
		if spoilsHole := hasHole(s) && strings.Contains(holes, string(old)); ok && !spoilsHole {
			return e.template(e.replace(s, string(old), textOf(a.at(2))), a...)
		}
		return e.derive(a...)
	})
}

func (e *evaluator) format(a arguments) value {
	s := textOf(a.at(0))
	parts := arguments{a.at(0)}
	if r, ok := a.at(1).(*record); ok {
		for i, name := range r.names {
			s = e.replace(s, "#["+name+"]", textOf(r.values[i]))
		}
		return e.template(s, slices.Concat(parts, r.values)...)
	}
	items, ok := knownItems(a.at(1))
	if !ok {
		return e.derive(a...)
	}
	for i, item := range items {
		s = e.replace(s, "#{"+strconv.Itoa(i)+"}", textOf(item))
	}
	return e.template(s, append(parts, items...)...)
}

func (e *evaluator) splitText(a arguments) value {
	s, ok1 := a.at(0).(text)
	separator, ok2 := a.at(1).(text)
	if !ok1 || !ok2 || separator == "" || !e.spend(len(s)/128+strings.Count(string(s), string(separator))) {
		return e.derive(a...)
	}
	l := &list{}
	for part := range strings.SplitSeq(string(s), string(separator)) {
		l.items = append(l.items, text(part))
	}
	return l
}
