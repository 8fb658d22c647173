package ingest

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/admin"
	"github.com/headwater-bi/headwater/internal/read/files"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// factBench is an empty store. Its times are days of March 2020.
type factBench struct {
	*testing.T
	store *store.Store
}

func eachFactBench(t *testing.T, test func(factBench)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) { test(factBench{t, storetest.Open(t, engine(t))}) })
}

func (factBench) day(n int) time.Time { return time.Date(2020, time.March, n, 0, 0, 0, 0, time.UTC) }

func (b factBench) want(got, want string) {
	b.Helper()
	if got != want {
		b.Errorf("got %q, want %q", got, want)
	}
}

func (b factBench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// page lists an app for each word, whose first letter is its id.
func (factBench) page(names, next string) string {
	var apps []string
	for name := range strings.FieldsSeq(names) {
		apps = append(apps, fmt.Sprintf(`{"id":%q,"name":%q,"publishedBy":"Ann"}`, name[:1], name))
	}
	return fmt.Sprintf(`{"@odata.context":"x#apps","value":[%s],"continuationToken":%q}`, strings.Join(apps, ","), next)
}

func (b factBench) put(day int, names string) {
	b.Helper()
	_, err := PutFact(b.Context(), b.store, "t", estate.Apps, "", [][]byte{[]byte(b.page(names, ""))}, b.day(day))
	b.check(err)
}

// apps describes the list as of a day: its names, then the day on which it was seen whole.
func (b factBench) apps(day int) string {
	b.Helper()
	view, err := b.store.View(b.Context(), "t", b.day(day))
	b.check(err)
	listing := admin.NewListing(estate.Apps)
	_, err = addHeld(b.Context(), view, estate.Apps, "", listing)
	b.check(err)
	evidence, _, err := listing.Evidence()
	b.check(err)
	apps, err := admin.Apps(evidence)
	b.check(err)
	var words []string
	for _, app := range apps {
		words = append(words, app.Name)
	}
	seen, err := view.FactsSeen(b.Context(), estate.Apps)
	b.check(err)
	if at, whole := seen[""]; whole {
		words = append(words, fmt.Sprint(at.Day()))
	}
	return strings.Join(words, " ")
}

// load imports paths and contents in turn, and describes the outcome. A path with a slash was met in a folder.
func (b factBench) load(item string, full bool, saved ...string) string {
	b.Helper()
	rows, gaps, err := b.tryLoad(newFactImport(item), full, saved)
	if refusal, refused := errors.AsType[*answer.Refusal](err); refused {
		return "refused: " + refusal.Error()
	}
	b.check(err)
	var parts []string
	for _, row := range rows {
		parts = append(parts, fmt.Sprintf("%s/%s %d %s", row.Stream, row.Subject, row.Entries, row.Outcome))
	}
	for _, gap := range gaps {
		parts = append(parts, gap.Kind)
	}
	return strings.Join(parts, ", ")
}

func (b factBench) tryLoad(f *factImport, full bool, saved []string) ([]FactRow, []answer.Gap, error) {
	b.Helper()
	for i := 0; i < len(saved); i += 2 {
		if !f.claims([]byte(saved[i+1])) {
			b.Fatalf("%s was not claimed", saved[i])
		}
		file := files.File{Reader: strings.NewReader(saved[i+1]), Path: saved[i], Named: !strings.Contains(saved[i], "/")}
		if _, err := f.stage(file); err != nil {
			return nil, nil, err
		}
	}
	if err := f.check(); err != nil {
		return nil, nil, err
	}
	return f.commit(b.Context(), b.store, "t", time.Time{}, full)
}

func (b factBench) problems() string {
	b.Helper()
	view, err := b.store.View(b.Context(), "t", time.Time{})
	b.check(err)
	v := &verifier{watcher: Unwatched{}}
	b.check(v.checkFacts(b.Context(), view))
	return fmt.Sprintf("%d in %d", len(v.result.Rows), v.result.Summary.Evidence)
}

func TestFactHistory(t *testing.T) {
	eachFactBench(t, func(b factBench) {
		b.put(2, "ant bee")
		b.put(4, "bee ant")
		b.put(6, "cat")
		b.put(9, "cat")
		b.put(8, "dog") // arrives late, between two sightings of another version
		b.put(10, "")
		for day, want := range map[int]string{1: "", 3: "ant bee 2", 5: "ant bee 4", 7: "cat 6", 8: "dog 8", 9: "cat 9", 11: "10"} {
			b.want(b.apps(day), want)
		}
		b.want(b.problems(), "0 in 4")
	})
}

func TestPutFactKeepsTheOldListWhenAPageIsBad(t *testing.T) {
	eachFactBench(t, func(b factBench) {
		b.put(1, "ant")
		for _, pages := range [][][]byte{nil, {[]byte(`{"error":{}}`)}, {[]byte(`[]`), []byte(`{"value":[`)}} {
			if _, err := PutFact(b.Context(), b.store, "t", estate.Apps, "", pages, b.day(2)); err == nil {
				b.Errorf("stored %q", pages)
			}
		}
		b.want(b.apps(3), "ant 1")
	})
}

func TestFactWritersTakeTurns(t *testing.T) {
	eachFactBench(t, func(b factBench) {
		var writers sync.WaitGroup
		for day := 1; day <= 6; day++ {
			writers.Go(func() {
				page := []byte(b.page([]string{"ant", "bee"}[day%2], ""))
				if _, err := PutFact(b.Context(), b.store, "t", estate.Apps, "", [][]byte{page}, b.day(day)); err != nil {
					b.Error(err)
				}
			})
		}
		writers.Wait()
		b.want(b.apps(7), "ant 6")
		b.want(b.problems(), "0 in 2")
	})
}

func TestPutFactOnASimulatedClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := factBench{t, storetest.Open(t, storetest.SQLite(t))}
		b.put(1, "ant")
		b.want(b.apps(2), "ant 1")
	})
}

func TestSavedPagesMergeUnlessFull(t *testing.T) {
	eachFactBench(t, func(b factBench) {
		b.want(b.load("", true, "2020-03-01.json", b.page("ant", "more")), "apps/ 1 stored, partial_list")
		b.want(b.apps(1), "ant")
		counted := `{"@odata.count":1,` + b.page("bee", "")[1:]
		b.want(b.load("", false, "2020-03-02.json", counted), "apps/ 1 stored")
		b.want(b.load("", false, "2020-03-02.json", counted), "apps/ 1 unchanged")
		b.want(b.load("", true, "2020-03-03.json", b.page("asp", "more")), "apps/ 1 stored, partial_list")
		b.want(b.apps(3), "asp bee")
		b.want(b.load("", true, "2020-03-04T10-00.json", b.page("cat", "more"), "2020-03-04T10-05.json", b.page("dog", "")), "apps/ 2 stored")
		b.want(b.apps(5), "cat dog 4")
		b.want(b.load("", false, "2020-03-05.json", b.page("cat", "")), "apps/ 1 unchanged, partial_list")
		b.want(b.apps(5), "cat dog 4")
		b.want(b.load("", true, "2020-03-06.json", b.page("eel", "")+`{"error":{}}`), "apps/ 1 stored, skipped_record, partial_list")
		b.want(b.apps(6), "cat dog eel")
		b.want(b.apps(2), "ant bee 2")
	})
}

func TestOnePageIsNotTakenForItsList(t *testing.T) {
	list := func(entry string, n int, more string) string {
		entries := make([]string, n)
		for i := range entries {
			entries[i] = fmt.Sprintf(entry, i)
		}
		return `{` + more + `"value":[` + strings.Join(entries, ",") + `]}`
	}
	const (
		app     = `{"id":"%d","name":"A","publishedBy":"Ann"}`
		refresh = `{"id":"%d","kind":"Dataset"}`
		link    = `{"artifactId":"%d","shareType":"PublishToWeb"}`
	)
	b := factBench{t, storetest.Open(t, storetest.SQLite(t))}
	for name, c := range map[string]struct {
		saved       string
		full, whole bool
	}{
		"apps":                   {saved: list(app, 3, "")},
		"refreshes":              {saved: list(refresh, 3, "")},
		"a last page of links":   {saved: list(link, 3, "")},
		"past the end":           {saved: list(app, 0, `"@odata.context":"x#apps",`)},
		"fewer than it counts":   {saved: list(refresh, 3, `"@odata.count":4,`), full: true},
		"a full page":            {saved: list(app, 200, ""), full: true},
		"said to be all":         {saved: list(link, 3, ""), full: true, whole: true},
		"as many as it counts":   {saved: list(refresh, 3, `"@odata.count":3,`), whole: true},
		"a full page, then none": {saved: list(app, 200, "") + list(app, 0, `"@odata.context":"x#apps",`), full: true, whole: true},
	} {
		f := newFactImport("")
		_, err := f.stage(files.File{Reader: strings.NewReader(c.saved), Path: "saved.json"})
		b.check(err)
		rows, gaps, err := f.commit(t.Context(), b.store, name, b.day(1), c.full)
		b.check(err)
		view, err := b.store.View(t.Context(), name, time.Time{})
		b.check(err)
		seen, err := view.FactsSeen(t.Context(), rows[0].Stream)
		b.check(err)
		if (len(seen) > 0) != c.whole || (len(gaps) == 0) != c.whole {
			t.Errorf("%s: seen whole at %v, with the gaps %v", name, seen, gaps)
		}
	}
}

func TestRepliesThatCarryNoID(t *testing.T) {
	const (
		guid  = "0000000a-0000-4000-8000-00000000000b"
		users = `{"value":[{"identifier":"ann@x.example","appUserAccessRight":"Read"}]}`
		flow  = `{"name":"F","pbi:mashup":{"document":""}}`
	)
	eachFactBench(t, func(b factBench) {
		for _, c := range []struct {
			item  string
			saved []string
			want  string
		}{
			{"", []string{"f.json", flow}, "refused: f.json: it does not say which dataflow"},
			{"", []string{"d/f.json", flow, "d/a.json", b.page("ant", "")}, "apps/ 1 stored, skipped_file, partial_list"},
			{"", []string{"l.json", `{"artifactAccessEntities":[]}`}, "refused: l.json: its list is empty"},
			{"", []string{"u.json", users[:len(users)-1]}, "refused: u.json: line 1, byte"},
			{"ANT", []string{"u.json", users}, "app_users/a 1 stored"},
			{"bee", []string{"u.json", users, "a.json", b.page("bee", "")}, "app_users/b 1 stored, apps/ 1 stored"},
			{"cat", []string{"u.json", users}, "refused: no stored app matches"},
			{"https://x.example/groups/me/apps/" + guid + "/reports/r", []string{"u.json", users}, "app_users/" + guid},
			{"https://x.example/groups/w/dataflows/" + guid, []string{"f.json", flow}, "dataflow_definition/" + guid + " 1 stored"},
			{strings.ToUpper(guid), []string{"f.json", flow}, "dataflow_definition/" + guid + " 1 unchanged"},
			{guid, []string{"s.json", `{"@odata.context":"x#subscriptions","value":[]}`}, "subscriptions/" + guid + " 0 stored"},
			{guid, []string{"f.json", flow, "g.json", flow}, "refused: --item names one item"},
			{guid, []string{"f.json", flow, "u.json", users}, "refused: --item names one item"},
			{guid, []string{"a.json", b.page("ant", "")}, "refused: --item is for"},
		} {
			if got := b.load(c.item, false, c.saved...); !strings.HasPrefix(got, c.want) {
				b.Errorf("--item %q: got %q, want %q", c.item, got, c.want)
			}
		}
	})
}

func TestCheckFactsFindsEvidenceThatDoesNotMatchItsHash(t *testing.T) {
	eachFactBench(t, func(b factBench) {
		_, err := b.store.PutFact(b.Context(), "t", store.Fact{Stream: estate.Apps, Seen: b.day(1), Hash: "other", Data: store.Pack([]byte("[]"))})
		b.check(err)
		b.want(b.problems(), "1 in 1")
	})
}
