package jsondoc

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/read/text"
)

// Record is one piece of a stream: an entry of a long list, or the rest of a document.
type Record struct {
	// List is the name of the list that holds the entry, or "" for a document.
	List string
	// Lists names the lists that were taken out of a document and sent ahead of it.
	Lists []string
	// Data is UTF-8, and is reused once the visit returns.
	Data Valid
	// Place is a JSON pointer such as /workspaces/3, or "document 4" for JSON Lines.
	Place func() string
}

// Split reads JSON in any encoding and visits its records, holding one at a time.
// A document is any outermost value, or any entry of an outermost array. Where a
// document is an object, the entries under the named lists come as records of their own.
// Errors in the input are *SyntaxError.
func Split(r io.Reader, lists []string, visit func(Record) error) error {
	s := &splitter{in: &meter{r: text.Decode(r)}, lists: lists, visit: visit}
	return s.run()
}

type splitter struct {
	in    *meter
	dec   *jsontext.Decoder
	lists []string
	visit func(Record) error
	// skipped is how much input came before the current decoder.
	skipped   int64
	documents int
	rest      []byte
}

func (s *splitter) run() error {
	s.dec = newDecoder(s.in)
	for {
		if s.dec.PeekKind() == 0 && s.skipPadding() {
			continue
		}
		s.documents++
		err := s.document(0)
		switch {
		case errors.Is(err, io.EOF) && s.documents == 1:
			return &SyntaxError{Cause: ErrEmpty}
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

func newDecoder(r io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// skipPadding passes what joining files leaves between documents: a byte-order mark or DOS's end-of-file mark.
func (s *splitter) skipPadding() bool {
	unread := s.dec.UnreadBuffer()
	after := bytes.TrimLeft(unread, " \t\r\n\x1a"+text.BOM)
	if len(after) == len(bytes.TrimLeft(unread, " \t\r\n")) {
		return false
	}
	s.skipped += s.dec.InputOffset() + int64(len(unread)-len(after))
	s.in.unread(after)
	s.dec = newDecoder(s.in)
	return true
}

func (s *splitter) document(depth int) error {
	switch s.dec.PeekKind() {
	case '[':
		if depth == MaxDepth {
			return s.explain(ErrTooDeep)
		}
		return s.entries(func() error { return s.document(depth + 1) })
	case '{':
		return s.object()
	}
	value, err := s.dec.ReadValue()
	if err != nil {
		return s.explain(err)
	}
	// PowerShell's Invoke-PowerBIRestMethod returns text, which ConvertTo-Json then quotes.
	if bytes.HasPrefix(value, []byte(`"{`)) || bytes.HasPrefix(value, []byte(`"[`)) {
		if inner, err := Check(appendUnquoted(nil, string(text.Repair(value)))); err == nil {
			s.in.restart()
			return Split(bytes.NewReader(inner), s.lists, s.visit)
		}
	}
	return s.emit(Record{Data: Valid(value)})
}

func (s *splitter) entries(read func() error) error {
	if err := s.skipToken(); err != nil {
		return err
	}
	for s.dec.PeekKind() != ']' {
		if err := read(); err != nil {
			return err
		}
	}
	return s.skipToken()
}

func (s *splitter) skipToken() error {
	_, err := s.dec.ReadToken()
	return s.explain(err)
}

func (s *splitter) object() error {
	if err := s.skipToken(); err != nil {
		return err
	}
	s.rest = append(s.rest[:0], '{')
	var seen []string
	for s.dec.PeekKind() != '}' {
		list, err := s.member()
		if err != nil {
			return err
		}
		if list != "" {
			seen = append(seen, list)
		}
	}
	if err := s.skipToken(); err != nil {
		return err
	}
	s.rest = append(bytes.TrimSuffix(s.rest, []byte(",")), '}')
	if inner, wrapped := s.wrappedArray(); wrapped && len(seen) == 0 {
		s.in.restart()
		return Split(strings.NewReader(inner), s.lists, s.visit)
	}
	return s.emit(Record{Lists: seen, Data: s.rest})
}

// wrappedArray undoes PowerShell's {"value": [...], "Count": n} around a whole document.
func (s *splitter) wrappedArray() (string, bool) {
	if !bytes.HasPrefix(s.rest, []byte(`{"value":[`)) {
		return "", false
	}
	doc, err := Parse(s.rest)
	if err != nil {
		return "", false
	}
	defer doc.Release()
	inner, wrapped := doc.Root().Unwrapped()
	return inner.Raw(), wrapped
}

// member sends a wanted list's entries and returns its name; anything else is kept in rest.
func (s *splitter) member() (list string, err error) {
	key, err := s.dec.ReadValue()
	if err != nil {
		return "", s.explain(err)
	}
	mark := len(s.rest)
	s.rest = append(s.rest, key...)
	wanted := slices.IndexFunc(s.lists, func(name string) bool {
		return len(name)+2 == len(key) && strings.EqualFold(name, string(key[1:len(key)-1]))
	})
	if kind := s.dec.PeekKind(); wanted >= 0 && (kind == '[' || kind == '{' || kind == 'n') {
		s.rest = s.rest[:mark]
		return s.lists[wanted], s.list(s.lists[wanted])
	}
	value, err := s.dec.ReadValue()
	if err != nil {
		return "", s.explain(err)
	}
	s.rest = append(append(append(s.rest, ':'), value...), ',')
	if len(s.rest) > MaxRecord {
		return "", s.explain(ErrTooLarge)
	}
	return "", nil
}

func (s *splitter) list(name string) error {
	if s.dec.PeekKind() == '[' {
		return s.entries(func() error {
			value, err := s.dec.ReadValue()
			if err != nil {
				return s.explain(err)
			}
			return s.emit(Record{List: name, Data: Valid(value)})
		})
	}
	value, err := s.dec.ReadValue()
	if err != nil {
		return s.explain(err)
	}
	doc, err := Parse(Valid(value))
	if err != nil {
		return s.explain(err)
	}
	defer doc.Release()
	for _, entry := range doc.Root().Elements() {
		if err := s.emit(Record{List: name, Data: Valid(entry.Raw())}); err != nil {
			return err
		}
	}
	return nil
}

func (s *splitter) emit(record Record) error {
	s.in.restart()
	record.Data = text.Repair(record.Data)
	record.Place = s.place
	return s.visit(record)
}
