package activity

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/s2"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

// heldRecords wait, in order, for a date that shows how to read theirs. They are
// not masked yet, so they are kept compressed in memory and never on disk.
type heldRecords struct {
	// doubt is the error to give if no such date comes.
	doubt  error
	packed *bytes.Buffer
	writer *s2.Writer
}

func (h *heldRecords) waiting() bool { return h.writer != nil }

func (h *heldRecords) add(record []byte, place string) error {
	if h.writer == nil {
		h.packed = new(bytes.Buffer)
		h.writer = s2.NewWriter(h.packed, s2.WriterConcurrency(1))
	}
	_, err := h.writer.Write(bytes.Join([][]byte{[]byte(place), oneLine(record), nil}, []byte("\n")))
	return err
}

func (h *heldRecords) release(visit func(record jsondoc.Valid, place func() string) error) error {
	if !h.waiting() {
		return nil
	}
	err := h.writer.Close()
	lines := bufio.NewReader(s2.NewReader(h.packed))
	*h = heldRecords{}
	for err == nil {
		var place, record []byte
		if place, err = lines.ReadBytes('\n'); errors.Is(err, io.EOF) {
			return nil
		}
		if record, err = lines.ReadBytes('\n'); err == nil {
			err = visit(bytes.TrimSpace(record), func() string { return string(bytes.TrimSpace(place)) })
		}
	}
	return err
}
