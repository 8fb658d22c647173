// Package text handles the encodings and date spellings that people's files come in.
package text

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// BOM is the byte-order mark in UTF-8.
const BOM = "\xef\xbb\xbf"

// Decode reads UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, as UTF-8 without one.
func Decode(r io.Reader) io.Reader {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, _ := buffered.Peek(4) // a read error comes back at the next Read
	if bytes.HasPrefix(head, []byte(BOM)) {
		_, _ = buffered.Discard(len(BOM))
		return buffered
	}
	if wide := wideEncoding(head); wide != nil {
		return wide.NewDecoder().Reader(buffered)
	}
	return buffered
}

// wideEncoding relies, where there is no mark, on the files that we read starting in ASCII.
func wideEncoding(head []byte) encoding.Encoding {
	has := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	switch {
	case has("\xff\xfe\x00\x00"), has("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM)
	case has("\xff\xfe"), len(head) == 4 && head[0] != 0 && head[1] == 0 && head[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case has("\xfe\xff"), len(head) == 4 && head[0] == 0 && head[1] != 0 && head[2] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// Repair reads any bytes that are not UTF-8 as Windows-1252, which Windows
// PowerShell's Set-Content writes by default. Valid text is returned as it is.
func Repair(data []byte) []byte {
	if utf8.Valid(data) {
		return data
	}
	repaired := make([]byte, 0, len(data)+len(data)/8)
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		repaired = utf8.AppendRune(repaired, r)
		data = data[size:]
	}
	return repaired
}
