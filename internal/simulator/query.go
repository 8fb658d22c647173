package simulator

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// flag reads an optional Boolean parameter.
func (c *call) flag(name string, into *bool) error {
	text := strings.ToLower(c.query.Get(name))
	if c.query.Has(name) && text != "true" && text != "false" {
		return fmt.Errorf("%s must be true or false", name)
	}
	*into = text == "true"
	return nil
}

func (c *call) number(name string, absent, least, most int) (int, error) {
	if !c.query.Has(name) {
		return absent, nil
	}
	n, err := strconv.Atoi(c.query.Get(name))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%s must be a number from %d to %d", name, least, most)
	}
	return n, nil
}

func (c *call) quoted(name string) (string, error) {
	text, isQuoted := unquote(c.query.Get(name))
	if !isQuoted {
		return "", fmt.Errorf("%s must be given in single quotes", name)
	}
	return text, nil
}

func unquote(text string) (string, bool) {
	if len(text) < 2 || text[0] != '\'' || text[len(text)-1] != '\'' {
		return "", false
	}
	return text[1 : len(text)-1], true
}

// expansions reads $expand, which may name only what is allowed.
func (c *call) expansions(allowed ...string) (map[string]bool, error) {
	wanted := map[string]bool{}
	for name := range strings.FieldsFuncSeq(c.query.Get("$expand"), func(r rune) bool { return r == ',' || r == ' ' }) {
		if !slices.Contains(allowed, name) {
			return nil, fmt.Errorf("cannot expand %q", name)
		}
		wanted[name] = true
	}
	return wanted, nil
}

// fields names what a $filter may test.
type fields[T any] map[string]func(T) string

// parseFilter reads the part of OData that is served: eq and ne, joined by and.
func parseFilter[T any](filter string, known fields[T]) (func(T) bool, error) {
	var tests []func(T) bool
	for term := range strings.SplitSeq(filter, " and ") {
		if filter == "" {
			break
		}
		name, rest, _ := strings.Cut(strings.TrimSpace(term), " ")
		operator, literal, _ := strings.Cut(rest, " ")
		want, isQuoted := unquote(literal)
		field := known[name]
		if field == nil || !isQuoted || operator != "eq" && operator != "ne" || strings.Contains(strings.ReplaceAll(want, "''", ""), "'") {
			return nil, fmt.Errorf("cannot filter by %q", term)
		}
		want = strings.ReplaceAll(want, "''", "'")
		tests = append(tests, func(v T) bool { return strings.EqualFold(field(v), want) == (operator == "eq") })
	}
	return func(v T) bool { return !slices.ContainsFunc(tests, func(test func(T) bool) bool { return !test(v) }) }, nil
}

// listing describes a list that is paged by $top and $skip.
type listing[T any] struct {
	needsTop bool
	// maxTop is the largest $top accepted; maxPage is where a larger one is silently cut.
	maxTop, maxPage int
	fields          fields[T]
}

// page applies $filter, $skip and $top.
func (l listing[T]) page(s *Server, c *call, all []T) ([]T, error) {
	if l.needsTop && !c.query.Has("$top") {
		return nil, fmt.Errorf("%s needs $top", c.operation)
	}
	top, err := c.number("$top", math.MaxInt32, 1, orUnbounded(l.maxTop))
	if err != nil {
		return nil, err
	}
	skip, err := c.number("$skip", 0, 0, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	keep, err := parseFilter(c.query.Get("$filter"), l.fields)
	if err != nil {
		return nil, err
	}
	top = min(top, orUnbounded(l.maxPage), orUnbounded(s.options.MaxTop))
	var page []T
	for _, v := range all {
		if len(page) == top {
			break
		}
		if keep(v) {
			if skip--; skip < 0 {
				page = append(page, v)
			}
		}
	}
	return page, nil
}

func orUnbounded(bound int) int {
	if bound <= 0 {
		return math.MaxInt32
	}
	return bound
}

func isUUID(id string) bool {
	if len(id) != 36 || id[8] != '-' || id[13] != '-' || id[18] != '-' || id[23] != '-' {
		return false
	}
	digits, err := hex.DecodeString(strings.ReplaceAll(id, "-", ""))
	return err == nil && len(digits) == 16
}
