package retire

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/headwater-bi/headwater/internal/remedy"
)

func TestTheNoticeComesFirstAndReplacesAnother(t *testing.T) {
	const notice = "[DEPRECATED - Migrate to: Sales [EU] by 2030-06-30]"
	for before, want := range map[string]string{
		"":               notice,
		"Daily.\nGross.": notice + " Daily.\nGross.",
		"Daily. [deprecated – migrate to: A [b] by 2029-01-01]": notice + " Daily.",
		strings.Repeat("x", 204):                                notice + " " + strings.Repeat("x", 204),
		strings.Repeat("x", 205):                                notice + " " + strings.Repeat("x", 203) + "…",
		strings.Repeat("😀", 103):                                notice + " " + strings.Repeat("😀", 101) + "…",
		strings.Repeat("e\u0301", 103):                          notice + " " + strings.Repeat("e\u0301", 101) + "…",
	} {
		if got := withNotice(before, noticeFor("Sales\n[EU]", "2030-06-30")); got != want {
			t.Errorf("from %q got %q", before, got)
		}
	}
}

func TestAnyDescriptionFitsAndIsStable(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(8, 8)), []string{"a", "word ", "😀", "e\u0301", "]", "\n", "売上"}
	text := func() string {
		var b strings.Builder
		for range random.IntN(200) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 500 {
		notice := noticeFor("N"+text(), "2030-06-30")
		got := withNotice(text(), notice)
		if remedy.Length(got) > 256 || !utf8.ValidString(got) || !hasNotice(got, notice) || !strings.HasSuffix(notice, " by 2030-06-30]") || withNotice(got, notice) != got {
			t.Fatalf("got %q", got)
		}
	}
}
