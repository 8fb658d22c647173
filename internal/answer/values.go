package answer

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Text is a string whose empty value means unknown, and is null in JSON.
type Text string

// MarshalJSONTo writes the text, or null.
func (t Text) MarshalJSONTo(enc *jsontext.Encoder) error {
	if t == "" {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteToken(jsontext.String(string(t)))
}

// Time is a moment whose zero value means unknown, and is null in JSON.
type Time time.Time

// IsZero reports whether the moment is unknown.
func (t Time) IsZero() bool { return time.Time(t).IsZero() }

// String gives RFC 3339 in UTC, or "" when unknown.
func (t Time) String() string {
	if t.IsZero() {
		return ""
	}
	return time.Time(t).UTC().Format(time.RFC3339Nano)
}

// Short gives the moment to the minute, for people.
func (t Time) Short() string {
	if t.IsZero() {
		return ""
	}
	return time.Time(t).UTC().Format("2006-01-02 15:04")
}

// MarshalJSONTo writes RFC 3339 in UTC, or null.
func (t Time) MarshalJSONTo(enc *jsontext.Encoder) error {
	return Text(t.String()).MarshalJSONTo(enc)
}

// HiddenPrefix starts the id that stands for an item which the viewer may not see.
const HiddenPrefix = "hidden-"

// Hidden reports whether an id is such a stand-in, which leads nowhere.
func Hidden(id string) bool { return strings.HasPrefix(id, HiddenPrefix) }

// Ref is how an answer names an item.
type Ref struct {
	ID   string `json:"id"`
	Kind Text   `json:"kind"`
	Name Text   `json:"name"`
}

// String gives the name, or the id of an item that has none.
func (r Ref) String() string {
	if r.Name == "" {
		return r.ID
	}
	return string(r.Name)
}

// Path is a chain of items in the direction that data flows.
type Path []Ref

func (p Path) String() string {
	names := make([]string, len(p))
	for i, ref := range p {
		names[i] = ref.String()
	}
	return strings.Join(names, " > ")
}
