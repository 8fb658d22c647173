package feedback

import (
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/read/text"
)

func TestValues(t *testing.T) {
	const skipped = -1
	for row, want := range map[string]int{
		"csat;4": 4, "CSAT;4.0": 4, "csat;4,00": 4, "csat;5E+00": 5, "nps;0": 0, "nps;10": 10,
		"click;": 1, "click;NULL": 1, "click;1,200": 1200, "click;1.200": 1200, "click;1 000": 1000, "click;2000": 2000,
		"click;1,000": skipped, "click;-1": skipped, "csat;0": skipped, "csat;4.5": skipped, "csat;": skipped,
		"csat;inf": skipped, "nps;11": skipped, "stars;3": skipped,
	} {
		file, err := Read(strings.NewReader("Time;Report;Type;Value\n2026-03-01;Margin;"+row+"\n"), "")
		if err != nil {
			t.Fatalf("%s: %v", row, err)
		}
		got := skipped
		if len(file.Records) == 1 {
			got = file.Records[0].Value
		}
		if got != want || len(file.Records)+len(file.Skipped) != 1 {
			t.Errorf("%s gave %+v, want %d", row, file, want)
		}
	}
}

func TestDateOrder(t *testing.T) {
	for _, c := range []struct {
		second string
		order  text.DateOrder
		want   string
	}{
		{"13/04/2026", "", "2026-04-03"},
		{"04/13/2026", "", "2026-03-04"},
		{"05/04/2026", text.DayFirst, "2026-04-03"},
		{"05/04/2026", "", `line 2: "03/04/2026" could have the day or the month first`},
		{"04/13/2026", text.DayFirst, `line 3: the date "04/13/2026" does not put`},
	} {
		file, err := Read(strings.NewReader("date,report,type\n03/04/2026,Margin,click\n"+c.second+",Margin,click\n"), c.order)
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = file.Records[0].Time.Format(time.DateOnly)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}
