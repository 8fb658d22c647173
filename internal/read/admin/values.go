package admin

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/text"
)

// The readers here give nil or zero for what is absent or unreadable, never a guess.

func idOf(node jsondoc.Node, key string) string { return estate.NormalID(node.First(key)) }

func flag(node jsondoc.Node) *bool {
	if !node.Bool() && !strings.EqualFold(node.Text(), "false") {
		return nil
	}
	return new(node.Bool())
}

func number(node jsondoc.Node) *float64 {
	if n, ok := node.Number(); ok && !math.IsNaN(n) && !math.IsInf(n, 0) {
		return &n
	}
	return nil
}

func count(node jsondoc.Node) *int {
	if n := number(node); n != nil && math.Abs(*n) <= math.MaxInt32 {
		return new(int(math.Round(*n)))
	}
	return nil
}

// moment also reads subscription dates, which the service writes month first.
func moment(node jsondoc.Node) time.Time {
	if t, err := text.ParseTime(node.Text()); err == nil {
		return t
	}
	// Newer .NET puts a narrow space before AM and PM.
	spaced := strings.ToUpper(strings.Join(strings.Fields(node.Text()), " "))
	for _, layout := range []string{"1/2/2006 3:04:05 PM", "1/2/2006 15:04:05", "1/2/2006"} {
		if t, err := time.Parse(layout, spaced); err == nil {
			return t
		}
	}
	return time.Time{}
}

// each reads the list under a key. It gives nil only if there is no such list.
func each[T any](node jsondoc.Node, key string, read func(jsondoc.Node) T) []T {
	if node.Get(key).Absent() {
		return nil
	}
	values := []T{}
	for _, entry := range node.List(key) {
		if entry.IsObject() {
			values = append(values, read(entry))
		}
	}
	return values
}

func texts(node jsondoc.Node, key string) []string {
	if node.Get(key).Absent() {
		return nil
	}
	values := []string{}
	for _, entry := range node.List(key) {
		if value := strings.TrimSpace(entry.Text()); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func addresses(node jsondoc.Node, key string) []string {
	values := texts(node, key)
	for i, value := range values {
		values[i] = estate.NormalID(value)
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func principal(node jsondoc.Node) estate.Principal {
	p := estate.Principal{
		ID:   estate.NormalID(node.First("emailAddress", "identifier", "graphId", "displayName")),
		Name: node.First("displayName"),
		Type: strings.ToLower(node.First("principalType")),
	}
	if p.Type == "none" {
		p.Type = "organization"
	}
	return p
}

func grant(node jsondoc.Node) estate.Grant {
	return estate.Grant{
		Principal: principal(node), GraphID: idOf(node, "graphId"),
		Guest: strings.EqualFold(node.First("userType"), "Guest"), Right: node.First("appUserAccessRight", "accessRight"),
	}
}

// sorted makes a list the same whatever order the service chose.
func sorted(principals []estate.Principal) []estate.Principal {
	slices.SortFunc(principals, func(a, b estate.Principal) int { return cmp.Compare(a.Label(), b.Label()) })
	return slices.DeleteFunc(principals, func(p estate.Principal) bool { return p.ID == "" })
}

func itemKind(node jsondoc.Node) estate.Kind {
	switch kind := strings.ToLower(strings.TrimSpace(node.First("artifactType"))); kind {
	case "paginatedreport":
		return estate.Report
	case "dataset":
		return estate.Model
	default:
		return estate.Kind(kind)
	}
}
