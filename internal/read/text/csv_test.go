package text

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

// readAll spells each row as its line and its cells, and each fault as its message.
func readAll(in string) string {
	table, err := OpenCSV(strings.NewReader(in), func(cells []string) bool {
		return slices.ContainsFunc(cells, func(cell string) bool { return ColumnKey(cell) == "userid" })
	})
	var rows []string
	for err == nil {
		var cells []string
		cells, err = table.Next()
		if _, odd := errors.AsType[*RowError](err); odd {
			cells, err = []string{"odd"}, nil
		}
		if err == nil {
			rows = append(rows, fmt.Sprintf("%d:%s", table.Line(), strings.Join(cells, "/")))
		}
	}
	if !errors.Is(err, io.EOF) {
		rows = append(rows, err.Error())
	}
	return strings.Join(rows, " ")
}

func TestCSV(t *testing.T) {
	for in, want := range map[string]string{
		"UserId,Note\na,\"x,y\"\n":                          "2:a/x,y",
		BOM + "User Id;Note\r\na;1,5\r\n;\r\n\r\nb;2\r\n":   "2:a/1,5 5:b/2",
		"#TYPE Thing\n\"UserId\"\t\"Note\"\n\t\"x\"\n":      "3:/x",
		"Our \"log\n\nsep=:\nUserId:Note\na:b":              "5:a/b",
		"UserId|Note\ra|caf\xe9\r":                          "2:a/café",
		"UserId, Note,\na, \"b\",\nc\n":                     "2:a/b 3:c/",
		"UserId,Note\na,b\n#TYPE Thing\nUserId,X,Y\nc,d,e":  "2:a/b 5:c/d/e",
		"UserId,Note\na,b,c\na,5\" disk\nd,e\n":             "2:odd 3:odd 4:d/e",
		"\xff\xfeU\x00s\x00e\x00r\x00I\x00d\x00\n\x00a\x00": "2:a",
		"UserId,Note\na,\"b":                                "line 2: a quoted cell is not closed properly, so the file is damaged or was cut off",
		"UserId,Note,More\na,b":                             "line 2: the file ends in the middle of a row, so it was cut off",
		"Name,Note\na,b\n":                                  ErrNoHeader.Error(),
	} {
		if got := readAll(in); got != want {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}
