package text

import (
	"bytes"
	"io"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestEveryEncodingReadsTheSame(t *testing.T) {
	const want = `{"name":"Zürich – €"}`
	for name, e := range map[string]encoding.Encoding{
		"utf-8":             unicode.UTF8,
		"utf-8 with mark":   unicode.UTF8BOM,
		"utf-16le":          unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"utf-16be":          unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"utf-16le, no mark": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"utf-16be, no mark": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"utf-32":            utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		"windows-1252":      charmap.Windows1252,
	} {
		saved, err := e.NewEncoder().Bytes([]byte(want))
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(Decode(bytes.NewReader(saved)))
		if err != nil || string(Repair(got)) != want {
			t.Errorf("%s: got %q, %v", name, Repair(got), err)
		}
	}
}

func TestParseTime(t *testing.T) {
	for in, want := range map[string]string{
		"2025-03-13T20:55:46.43":      "2025-03-13T20:55:46.43Z",
		"2025-03-13T20:07:56.4405389": "2025-03-13T20:07:56.4405389Z",
		"2025-03-13T20:55:46+02:00":   "2025-03-13T18:55:46Z",
		"2025-03-13 20:55:46 +0200":   "2025-03-13T18:55:46Z",
		"2025-03-13 20:55":            "2025-03-13T20:55:00Z",
		"2025/03/13":                  "2025-03-13T00:00:00Z",
		"/Date(1741899346000+0100)/":  "2025-03-13T20:55:46Z",
		"01/02/2025":                  "",
		"2025-02-30":                  "",
		"/Date(":                      "",
		"":                            "",
	} {
		got, err := ParseTime(in)
		if (err != nil) != (want == "") || err == nil && got.Format(time.RFC3339Nano) != want {
			t.Errorf("ParseTime(%q) = %v, %v, want %q", in, got, err, want)
		}
	}
}

func TestADeadlineOfADateIsItsEnd(t *testing.T) {
	got, err := ParseDeadline("2026-03-31")
	if want := time.Date(2026, 3, 31, 23, 59, 59, 999e6, time.UTC); err != nil || !got.Equal(want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDateInPath(t *testing.T) {
	for path, want := range map[string]string{
		"scans/2026-03-31/batch-0007.json":                     "2026-03-31 00:00:00",
		`C:\scans\2026\03\31\a.json`:                           "2026-03-31 00:00:00",
		"year=2026/month=3/day=9/a.json":                       "2026-03-09 00:00:00",
		"scan_20260331.json":                                   "2026-03-31 00:00:00",
		"scan_20260331_141502.json":                            "2026-03-31 14:15:02",
		"scan20260331141502.json":                              "2026-03-31 14:15:02",
		"2026-03-31T14-15-02Z/scan-2026-03-31.json":            "2026-03-31 14:15:02",
		"scan-2026-03-31-0001.json":                            "2026-03-31 00:00:00",
		"backup-2021-01-01/2026_03_31/a.json":                  "2026-03-31 00:00:00",
		"2026-01-05-project/scan_31.03.2026.json":              "2026-03-31 00:00:00",
		"scan_202603011405.json":                               "2026-03-01 14:05:00",
		"scan 31.03.2026.json":                                 "2026-03-31 00:00:00",
		"scan-03-31-2026.json":                                 "2026-03-31 00:00:00",
		"scans/20240115-1111-4111-8111-111111111111.json":      "",
		"scans/scan-0001.json":                                 "",
		"tmp/run2026033112/a.json":                             "",
		"scan-2026-13-45.json":                                 "",
		"2026/03/31/20240115-1111-4111-8111-111111111111.json": "2026-03-31 00:00:00",
	} {
		got, err := DateInPath(path)
		if err != nil || got.IsZero() != (want == "") || want != "" && got.Format(time.DateTime) != want {
			t.Errorf("DateInPath(%q) = %v, %v, want %q", path, got, err, want)
		}
	}
	if _, err := DateInPath("scan-01-02-2026.json"); err == nil {
		t.Error("an ambiguous date was guessed")
	}
}
