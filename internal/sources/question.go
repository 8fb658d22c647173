package sources

import (
	"context"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
)

// Params chooses sources. With none chosen, a question is about them all.
type Params struct {
	Terms     string `query:"source" arg:"[PLATFORM|SERVER]..." doc:"platforms, servers or ODBC data source names; any of them counts"`
	Connector string `query:"connector" doc:"only sources of this platform, such as teradata or \"SQL Server\""`
	Server    string `query:"server" doc:"only sources on this server; separate several with commas"`
	Days      int    `query:"days" doc:"how many days of activity to judge use by (default 90)"`
	Since     string `query:"since" doc:"count as newly attached what came after this date (default: the previous day with a scan)"`
	EveryDay  bool   `query:"every_day" doc:"with --countdown, keep a row for each day of a long history"`
}

// Chooses reports whether the parameters name a platform or server.
func (p Params) Chooses() bool { return len(words(p.Terms+" "+p.Connector+" "+p.Server)) > 0 }

// inquiry is what every question starts from.
type inquiry struct {
	*reach
	Params
	loader    *loader
	selection selection
	// since is the end of the day that Params.Since names, or zero.
	since time.Time
	// censuses holds the earlier states that have been read, by snapshot.
	censuses map[int]*census
	// attached holds the ids of the newly attached items.
	attached map[string]bool
	summary  Summary
	gaps     []answer.Gap
}

func inquire(ctx context.Context, s catalog.Scope, p Params) (*inquiry, error) {
	names, err := NewNames(s.Settings.Sources)
	if err != nil {
		return nil, err
	}
	q := &inquiry{Params: p, loader: newLoader(names), selection: names.selection(p), censuses: map[int]*census{}}
	if p.Since != "" {
		day, err := time.Parse(time.DateOnly, p.Since)
		if err != nil {
			return nil, answer.Refuse("--since takes a date like 2026-03-31, not %q", p.Since)
		}
		q.since = endOf(day)
	}
	t, err := q.loader.load(ctx, s)
	if err != nil {
		return nil, err
	}
	if err := q.selection.check(t); err != nil && s.View.Snapshot > 0 {
		return nil, err
	}
	q.reach = t.reach(q.selection)
	q.summarise()
	q.findGaps()
	if q.selection.empty() {
		return q, nil
	}
	return q, q.findAttached(ctx)
}

// reply wraps rows. lead introduces them, and may be empty where the sentence about the selection does.
func reply[R any](q *inquiry, rows []R, lead string) answer.Answer[Summary, R] {
	a := catalog.NewAnswer[Summary, R](q.Scope)
	q.narrate(lead)
	a.Summary, a.Rows, a.Gaps = q.summary, rows, answer.SortGaps(slices.Concat(a.Gaps, q.gaps))
	return a
}

func (q *inquiry) gap(kind, subject, reason string) {
	q.gaps = append(q.gaps, answer.Gap{Kind: kind, Subject: answer.Text(subject), Reason: reason})
}
