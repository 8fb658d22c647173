package microsoft

import (
	"errors"
	"hash/fnv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Decode parses a reply as leniently as real ones need: names match without
// case and may repeat, and text need not be valid UTF-8.
func Decode[T any](body []byte) (T, error) {
	var value T
	err := json.Unmarshal(body, &value,
		json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return value, err
}

// List notes what paging needs to know of a JSON array, without keeping its elements.
type List struct {
	// Present is true even for null, which some replies give for an empty list.
	Present bool
	Len     int
	// Digest tells one page from another.
	Digest uint64
}

// UnmarshalJSONFrom counts the elements of an array.
func (l *List) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	open, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if l.Present = true; open.Kind() == 'n' {
		return nil
	}
	if open.Kind() != '[' {
		return errors.New("not a list")
	}
	digest := fnv.New64a()
	for dec.PeekKind() != ']' {
		element, err := dec.ReadValue()
		if err != nil {
			return err
		}
		l.Len++
		_, _ = digest.Write(element[:min(len(element), 1024)]) // The start holds the id, and an element can be huge.
	}
	l.Digest = digest.Sum64()
	_, err = dec.ReadToken()
	return err
}

// ErrEndlessPaging is a list whose pages go round in a circle. What was read of it is not the whole.
var ErrEndlessPaging = errors.New("the service keeps returning the same page")

// Trail notices paging that goes round in a circle. The zero value is ready to use.
type Trail struct{ visits map[string]int }

// Visit records a continuation token or link. One may repeat a few times while the service prepares a page.
func (t *Trail) Visit(next string) error {
	const mostVisits = 3
	if t.visits == nil {
		t.visits = map[string]int{}
	}
	if t.visits[next]++; t.visits[next] > mostVisits {
		return ErrEndlessPaging
	}
	return nil
}
