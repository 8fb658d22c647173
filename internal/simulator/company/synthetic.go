package company

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
)

// Synthetic returns a tenant of any size whose workspaces are tiny. Each has a
// report; every fourth has a model, which reports elsewhere read too; a few
// have a dataflow or a dashboard. All are active and shared, and none has
// changed today or yesterday. The log has 20 views a day: see SetDailyViews.
func Synthetic(workspaces int, seed uint64, now time.Time) *Tenant {
	name := "synthetic-" + strconv.FormatUint(seed, 10)
	s := synthesiser{Tenant: New(name, name+".example"), random: dice(name), today: now.UTC().Truncate(day)}
	s.Settings = scanningSettings()
	for i := range min(1+workspaces/4, 500) {
		s.AddPerson(fmt.Sprintf("User %d", i))
	}
	for i := range min(1+workspaces/20, 50) {
		source := s.source(Source{Type: "Sql", Server: fmt.Sprintf("sql%d.%s", i, s.Domain), Database: "Operations", OnPremises: i%2 == 0})
		s.queries = append(s.queries, fromSQL(source, "Orders").keep("OrderKey:Int64, Amount:Decimal"))
		s.texts = append(s.texts, s.queries[i].text())
	}
	for i := range workspaces {
		s.workspace(i)
	}
	s.SetDailyViews(20, now)
	return s.Tenant
}

type synthesiser struct {
	*Tenant
	random  *rand.Rand
	today   time.Time
	queries []query
	// texts lets all models on a source share one string.
	texts  []string
	models []Ref
}

func (s *synthesiser) workspace(i int) {
	number := strconv.Itoa(i)
	at := s.today.Add(-day - time.Duration(1+s.random.IntN(400*24*60))*time.Minute)
	w := s.AddWorkspace("Workspace "+number, s.People[s.random.IntN(len(s.People))], at)
	var model Ref
	if i%4 == 0 {
		model = s.model(w, i, at)
		s.models = append(s.models, model)
	} else {
		// The product of two draws favours early models, which become hubs.
		model = s.models[int(s.random.Float64()*s.random.Float64()*float64(len(s.models)))]
	}
	r := w.AddReport("Report "+number, model, at)
	if i%10 == 1 {
		w.AddDashboard("Dashboard "+number, at, r)
	}
}

func (s *synthesiser) model(w *Workspace, i int, at time.Time) Ref {
	m := w.AddModel("Model "+strconv.Itoa(i), at)
	m.Refresh = &Refresh{At: time.Duration(i%24) * time.Hour, Takes: time.Minute}
	n := s.random.IntN(len(s.queries))
	if q := s.queries[n]; i%40 == 0 {
		d := w.AddDataflow("Dataflow "+strconv.Itoa(i), at)
		d.load("Orders", q)
		m.load("Orders", fromDataflow(d, "Orders"))
	} else {
		m.Sources = []*Source{q.source}
		m.add(Table{Name: "Orders", StorageMode: "Import", Source: s.texts[n], Columns: slices.Clone(q.columns)})
	}
	m.Tables[0].measure("Total", "SUM ( Orders[Amount] )")
	return m.Ref
}

// SetDailyViews replaces the tenant's habits with exactly perDay report views
// a day, spread over up to 50 reports, from HistoryDays before now onwards.
func (t *Tenant) SetDailyViews(perDay int, now time.Time) {
	var viewed []*Report
	for _, w := range t.workspaces {
		if len(w.Reports) > 0 && len(viewed) < min(perDay, 50) {
			viewed = append(viewed, w.Reports[0])
		}
	}
	t.Habits = nil
	for i, r := range viewed {
		t.Habits = append(t.Habits, Habit{
			Event:  Event{ID: ID(r.ID, "views"), Activity: "ViewReport", Subject: t.About(r.Ref)},
			People: t.People, Rhythm: Steady, PerDay: float64((perDay + i) / len(viewed)),
			From: now.UTC().Truncate(day).AddDate(0, 0, -HistoryDays),
		})
	}
}

// source gives a source its id and gateway. Cloud sources have a gateway id too.
func (t *Tenant) source(s Source) *Source {
	s.ID = ID(t.ID, "source", s.Type, s.Server, s.Database, s.URL, s.Path, s.ConnectionString)
	if !s.Misconfigured {
		s.GatewayID = ID(t.ID, "gateway", strconv.FormatBool(s.OnPremises))
	}
	return &s
}
