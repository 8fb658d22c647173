package catalog_test

import (
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
)

func TestDAXIsMaskedInStringsAndCommentsOnly(t *testing.T) {
	for _, dax := range []string{
		`"https://h/map?key=SECRET99" & T[Key]`, `VAR ApiKey = "SECRET99" RETURN 1`, `IF(1, 2,VAR token="SECRET99" RETURN 1)`,
		"1 - 2 / 3 -- password: SECRET99\n+ 'T'[Key]", "[A] // pwd=SECRET99", `/* token = SECRET99*/ 1`, `"Server=s;Password=SECRET99`,
		`T[Key] = 5 && T[Password] = "none" && 'It''s'[A"B] = 1`,
	} {
		if got, want := catalog.MaskDAX(dax), strings.ReplaceAll(dax, "SECRET99", estate.Masked); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
