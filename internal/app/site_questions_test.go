package app_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/feedback"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

func TestListFiltersAndOrders(t *testing.T) {
	c := openCanary(t, storetest.SQLite)
	c.Settings.Labels = map[string]string{"label-general": "General"}
	for query, want := range map[string]string{
		"kind=model&order=endorsement":     "ledger budget live orders stock",
		"kind=report&connector=Teradata":   "notice weekly",
		"kind=model&connector=SQL Server":  "budget ledger live orders stock",
		"label=GENERAL":                    "ledger",
		"label=label-general":              "ledger",
		"kind=model&label=none":            "budget live orders stock",
		"text=ORDER every":                 "orders",
		"kind=model&owner=none":            "budget live",
		"no_schema=true&workspace=ws-mine": "live",
	} {
		if got := strings.Join(c.listed(rae, query), " "); got != want {
			t.Errorf("%s lists %q, want %q", query, got, want)
		}
	}
	gaps := answerAs[catalog.Listing](c, canaryAdmin, "list?kind=report&connector=oracle").Gaps
	if !slices.ContainsFunc(gaps, func(g answer.Gap) bool { return g.Kind == catalog.GapConnectorUnknown }) {
		t.Errorf("reports with a missing model are ruled out: %v", gaps)
	}
}

func TestEachFacetCountsWhatItsFilterLists(t *testing.T) {
	c := openCanary(t, storetest.SQLite)
	for _, v := range []viewer.Viewer{rae, canaryAdmin} {
		filters := map[string]bool{}
		for _, facet := range answerAs[catalog.Facets](c, v, "facets").Rows {
			filters[facet.Filter] = true
			if got := c.listed(v, facet.Filter+"="+facet.Value); len(got) != facet.Items {
				t.Errorf("%+v lists %q", facet, got)
			}
		}
		if len(filters) != 6 {
			t.Errorf("got the filters %v", filters)
		}
	}
}

func TestOverviewTellsNoneFromUnknownAndFollowsImports(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		c := openCanary(t, engine)
		overview := func() string {
			a := answerAs[catalog.Overview](c, rae, "overview")
			said := []string{fmt.Sprint(a.Summary.Kinds["model"], a.Summary.Certified, a.Summary.Promoted)}
			for _, row := range a.Rows[:5] {
				if said = append(said, row.Concern); row.Count != nil {
					said[len(said)-1] += fmt.Sprint("=", *row.Count)
				}
			}
			for _, stream := range a.Summary.Streams {
				if !stream.Newest.IsZero() && stream.Stream != "activity" {
					said = append(said, stream.Stream+"@"+time.Time(stream.Newest).Format("2"))
				}
			}
			return strings.Join(said, " ")
		}
		if got := overview(); got != "8 1 1 failed_refreshes missing_models=2 no_schema=3 no_owner=3 public_links inventory@1 dataflow_definition@1 subscriptions@1" {
			t.Errorf("got %s", got)
		}
		c.rescan(1, `"Promoted"`, `"Certified"`, `"nowhere"`, `"orders"`)
		if got := overview(); got != "8 2 0 failed_refreshes missing_models=1 no_schema=3 no_owner=3 public_links inventory@2 dataflow_definition@1 subscriptions@1" {
			t.Errorf("after an import, got %s", got)
		}
	})
}

func TestRatingsFeedSatisfactionOncePerPersonAndDay(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		c := openCanary(t, engine)
		c.check(c.Rate(t.Context(), rae, "CANARY-COPY", app.Rating{Satisfaction: 1, Recommendation: new(0), Comment: "First thoughts"}))
		c.check(c.Rate(t.Context(), rae, "canary-report", app.Rating{Satisfaction: 5, Comment: " =Better\r\nnow "}))
		c.check(c.Rate(t.Context(), canaryAdmin, "canary-report", app.Rating{Satisfaction: 2, Recommendation: new(10)}))
		row := answerAs[feedback.Answer](c, canaryAdmin, "satisfaction?item=canary-report").Rows[0]
		if row.CSATAnswers != 2 || *row.CSAT != 50 || row.NPSAnswers != 1 || *row.NPS != 100 {
			t.Errorf("got %+v", row.Ratings)
		}
		comments := answerAs[answer.Answer[feedback.Summary, feedback.Comment]](c, canaryAdmin, "satisfaction --comments").Rows
		if len(comments) != 1 || comments[0].Comment != "=Better\nnow" || comments[0].Satisfaction != 5 {
			t.Errorf("got %+v", comments)
		}
	})
}

func TestAPrivateRatingKeepsOnlyItsDay(t *testing.T) {
	c := openCanary(t, storetest.SQLite)
	c.Settings.Privacy.Viewers, c.Settings.Privacy.Key = config.ViewersNotKept, filepath.Join(t.TempDir(), "key")
	for _, comment := range []string{"Once", "Twice"} {
		c.check(c.Rate(t.Context(), rae, "campaigns", app.Rating{Satisfaction: 4, Comment: comment}))
	}
	rows := answerAs[answer.Answer[feedback.Summary, feedback.Comment]](c, canaryAdmin, "satisfaction --comments").Rows
	if len(rows) != 1 || !time.Time(rows[0].Time).Equal(estate.DayOf(time.Time(rows[0].Time))) {
		t.Errorf("got %+v", rows)
	}
}

func TestBadRatingsAreRefused(t *testing.T) {
	c := openCanary(t, storetest.SQLite)
	good := app.Rating{Satisfaction: 3}
	for _, bad := range []app.Rating{{}, {Satisfaction: 6}, {Satisfaction: 3, Recommendation: new(11)}, {Satisfaction: 3, Comment: strings.Repeat("é", 2001)}} {
		if _, refused := errors.AsType[*answer.Refusal](c.Rate(t.Context(), rae, "campaigns", bad)); !refused {
			t.Errorf("%.40v was not refused", bad)
		}
	}
	for _, id := range []string{"orders", "Campaigns\x00x", ""} {
		if err := c.Rate(t.Context(), rae, id, good); !errors.Is(err, app.ErrNotFound) {
			t.Errorf("%q: got %v", id, err)
		}
	}
	for _, v := range []viewer.Viewer{{}, {Role: viewer.Steward, ReadOnly: true}} {
		if err := c.Rate(t.Context(), v, "campaigns", good); !errors.Is(err, app.ErrForbidden) {
			t.Errorf("%+v: got %v", v, err)
		}
	}
}

func TestSearchRanksEndorsedFirstAndCutsOnlyItsRows(t *testing.T) {
	c := openCanary(t, storetest.SQLite)
	if rows := answerAs[catalog.Matches](c, canaryAdmin, "search?text=amount").Rows; len(rows) != 3 || rows[0].ID != "ledger" || rows[0].Table != "Entries" {
		t.Errorf("got %+v", rows)
	}
	all := answerAs[catalog.Matches](c, canaryAdmin, "search?text=t")
	for top := 1; top <= len(all.Rows); top++ {
		if got := answerAs[catalog.Matches](c, canaryAdmin, fmt.Sprint("search?text=t&top=", top)); !slices.Equal(got.Rows, all.Rows[:top]) || got.Summary != all.Summary {
			t.Errorf("the top %d are %+v", top, got)
		}
	}
}
