package health_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/certify"
	"github.com/headwater-bi/headwater/internal/certify/health"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

type tenant struct {
	*testing.T
	*app.App
	certificates int
}

func open(t *testing.T, engine storetest.Engine) *tenant {
	at, settings := engine(t), config.Defaults()
	settings.Data, settings.Database, settings.Privacy.EventDays, settings.Privacy.RollupDays = at.Dir, at.URL, 0, 0
	a, err := app.Open(t.Context(), settings)
	n := &tenant{T: t, App: a}
	n.check(err)
	t.Cleanup(func() { n.check(a.Close()) })
	return n
}

func (n *tenant) check(err error) {
	if n.Helper(); err != nil {
		n.Fatal(err)
	}
}

// on is noon of a day in 2026, written 03-01.
func on(day string) time.Time {
	at, err := time.Parse(time.DateOnly, "2026-"+day)
	if err != nil {
		panic(err)
	}
	return at.Add(12 * time.Hour)
}

func (n *tenant) load(day, content string) {
	n.Helper()
	_, err := n.Import(n.Context(), ingest.Request{Paths: []string{"-"}, Stdin: strings.NewReader(content), At: on(day), Full: !strings.Contains(content, "activityEvent")})
	n.check(err)
}

const (
	certified = `"endorsementDetails": {"endorsement": "Certified", "certifiedBy": "cora@example.com"}`
	promoted  = `"endorsementDetails": {"endorsement": "Promoted"}`
	labelled  = `"sensitivityLabel": {"labelId": "general"}`
	described = `"description": "Every order line since 2019, net of returns, for sales reporting."`
	sound     = certified + "," + labelled + "," + described
)

func item(id string, fields ...string) string {
	return "{" + strings.Join(append([]string{fmt.Sprintf(`"id": %q, "name": %[1]q`, id)}, fields...), ",") + "}"
}

func workspace(name string, models []string, reports ...string) string {
	return item(name, `"datasets": [`+strings.Join(models, ",")+`], "reports": [`+strings.Join(reports, ",")+`]`)
}

func (n *tenant) scanAll(day string, workspaces ...string) {
	n.Helper()
	n.load(day, `{"workspaces": [`+strings.Join(workspaces, ",")+`]}`)
}

func (n *tenant) scan(day string, models ...string) {
	n.Helper()
	n.scanAll(day, workspace("Sales", models))
}

func (n *tenant) events(day string, events ...string) {
	n.Helper()
	n.load(day, `{"activityEventEntities": [`+strings.Join(events, ",")+`]}`)
}

func event(day, activity, user, subject string) string {
	return fmt.Sprintf(`{"Id": %q, "CreationTime": "2026-%sT09:00:00", "Activity": %q, "UserId": "%s@example.com", %s}`, day+activity+user+subject, day, activity, user, subject)
}

func (n *tenant) scope(day string) catalog.Scope {
	s, err := n.Scope(n.Context(), on(day))
	n.check(err)
	return s
}

// certificate stores one directly, since the workflow can only approve in the present.
func (n *tenant) certificate(c certify.Certificate) {
	n.certificates++
	renews := map[bool]int{true: 1}[c.Renews]
	n.check(n.scope("12-31").View.Records().Write(n.Context(), func(tx *store.Tx) error {
		return tx.Exec(`INSERT INTO certificates (tenant, request, round, item, domain, requester, steward, council, renews,
			requested_at, approved_at, expires_at, confirmed_at, ended_at, ended, reason, content) VALUES (:tenant, ?, 1, ?, '', 'r', 's', 'c', ?, ?, ?, ?, ?, ?, ?, ?, '{}')`,
			n.certificates, c.ItemID, renews, store.Millis(c.Requested), store.Millis(c.Approved), store.Millis(c.Expires), store.Millis(c.Confirmed),
			store.Millis(c.Ended), string(c.State), c.Reason)
	}))
}

// findings gives "id flag", with a question mark after what is inferred.
func (n *tenant) findings(day string, p health.Params) (found []string, a health.Findings) {
	n.Helper()
	a, err := health.Check(n.Context(), n.scope(day), p)
	n.check(err)
	for _, f := range a.Rows {
		found = append(found, f.ID+" "+string(f.Flag)+map[bool]string{true: "?"}[f.Inferred])
	}
	slices.Sort(found)
	return found, a
}

func subjects(gaps []answer.Gap, kind string) (ids []string) {
	for _, gap := range gaps {
		if gap.Kind == kind {
			ids = append(ids, string(gap.Subject))
		}
	}
	return ids
}

func expect(t testing.TB, got []string, want ...string) {
	if t.Helper(); !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// line writes values, with a dash for the unknown.
func line(values ...any) string {
	var words []string
	for _, value := range values {
		switch v := value.(type) {
		case *int:
			if value = "-"; v != nil {
				value = *v
			}
		case *float64:
			if value = "-"; v != nil {
				value = *v
			}
		}
		words = append(words, fmt.Sprint(value))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
