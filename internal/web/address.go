package web

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/web/ui"
)

// pairs makes values from names and texts in turn. An empty text is left out.
func pairs(namesAndTexts ...string) url.Values { return amended(url.Values{}, namesAndTexts...) }

// amended is a copy of values with some set, or removed where their text is empty.
func amended(values url.Values, namesAndTexts ...string) url.Values {
	values = maps.Clone(values)
	for pair := range slices.Chunk(namesAndTexts, 2) {
		if values.Del(pair[0]); pair[1] != "" {
			values.Set(pair[0], pair[1])
		}
	}
	return values
}

// picked is the part of this page's query that has the given names.
func (v *visit) picked(names ...string) url.Values {
	values := url.Values{}
	for _, name := range names {
		if text := strings.TrimSpace(v.query.Get(name)); text != "" {
			values.Set(name, text)
		}
	}
	return values
}

// number reads a positive number from the query.
func (v *visit) number(name string, otherwise int) int {
	if n, err := strconv.Atoi(v.query.Get(name)); err == nil && n > 0 {
		return n
	}
	return otherwise
}

// address is a page of the site, as of the same date as this one.
func (v *visit) address(path string, values url.Values) string {
	return withQuery(v.site.Prefix+path, amended(values, "as_of", v.query.Get("as_of")))
}

func withQuery(path string, values url.Values) string {
	if len(values) == 0 {
		return path
	}
	return path + "?" + values.Encode()
}

// href is address for names and texts in turn.
func (v *visit) href(path string, namesAndTexts ...string) string {
	return v.address(path, pairs(namesAndTexts...))
}

// here is this page with some of its values changed.
func (v *visit) here(namesAndTexts ...string) string {
	return withQuery(v.site.Prefix+v.r.URL.EscapedPath(), amended(v.query, namesAndTexts...))
}

// afresh is here for another view of the page, whose tables start again.
func (v *visit) afresh(namesAndTexts ...string) string {
	values := amended(v.query, namesAndTexts...)
	maps.DeleteFunc(values, func(name string, _ []string) bool { return isTableState(name) })
	return withQuery(v.site.Prefix+v.r.URL.EscapedPath(), values)
}

func itemPath(id string) string { return "/items/" + url.PathEscape(id) }

// hidden lets a form pass values on.
func hidden(values url.Values) (kept []ui.Value) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, text := range values[name] {
			kept = append(kept, ui.Value{Name: name, Value: text})
		}
	}
	return kept
}
