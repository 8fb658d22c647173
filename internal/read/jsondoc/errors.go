package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The causes of a SyntaxError that callers tell apart.
var (
	ErrEmpty     = errors.New("it is empty")
	ErrSyntax    = errors.New("not valid JSON")
	ErrTruncated = errors.New("it ends before its JSON does, so it was cut off")
)

// SyntaxError says where and why a stream could not be read.
type SyntaxError struct {
	// Line counts from 1, and is 0 where the place is the whole stream.
	Line int64
	// Offset counts bytes of UTF-8, from 0.
	Offset  int64
	Pointer string
	Cause   error
}

func (e *SyntaxError) Error() string {
	if e.Line == 0 {
		return e.Cause.Error()
	}
	place := fmt.Sprintf("line %d, byte %d", e.Line, e.Offset)
	if e.Pointer != "" {
		place += ", in " + e.Pointer
	}
	return place + ": " + e.Cause.Error()
}

func (e *SyntaxError) Unwrap() error { return e.Cause }

// explain places a decoder's error in the input. It passes nil and a clean end of input.
func (s *splitter) explain(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // only the bare value is a clean end
		return err
	}
	offset, pointer := s.dec.InputOffset(), s.dec.StackPointer()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, pointer = syntax.ByteOffset, syntax.JSONPointer
		err = fmt.Errorf("%w: %w", ErrSyntax, syntax.Err)
	}
	switch {
	case s.in.failure != nil:
		err = s.in.failure
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = ErrTruncated
	case strings.Count(string(pointer), "/") >= MaxDepth:
		err = ErrTooDeep
	}
	unread := s.dec.UnreadBuffer()
	after := unread[min(max(offset-s.dec.InputOffset(), 0), int64(len(unread))):]
	const longestPointer = 120
	if len(pointer) > longestPointer {
		pointer = jsontext.Pointer(strings.ToValidUTF8(string(pointer[:longestPointer]), "") + "...")
	}
	return &SyntaxError{Line: s.in.lines - countLines(after) + 1, Offset: s.skipped + offset, Pointer: string(pointer), Cause: err}
}

func (s *splitter) place() string {
	pointer := string(s.dec.StackPointer())
	if s.documents == 1 && pointer != "" {
		return pointer
	}
	return strings.TrimSpace(fmt.Sprintf("document %d %s", s.documents, pointer))
}

// meter counts the lines that a decoder has read, and stops it buffering a record past the limit.
type meter struct {
	r           io.Reader
	pending     []byte
	lines       int64
	sinceRecord int64
	failure     error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.sinceRecord > MaxRecord {
		m.failure = ErrTooLarge
	}
	if m.failure != nil {
		return 0, m.failure
	}
	if len(m.pending) > 0 {
		n = copy(p, m.pending)
		m.pending = m.pending[n:]
	} else {
		n, err = m.r.Read(p)
	}
	m.lines += countLines(p[:n])
	m.sinceRecord += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		m.failure = err
	}
	return n, err
}

func (m *meter) restart() { m.sinceRecord = 0 }

func (m *meter) unread(data []byte) {
	m.lines -= countLines(data)
	m.pending = append(bytes.Clone(data), m.pending...)
}

func countLines(data []byte) int64 { return int64(bytes.Count(data, []byte("\n"))) }
