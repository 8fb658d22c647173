package company

import (
	"math"
	"math/rand/v2"
	"strconv"
	"time"
)

const day = 24 * time.Hour

// HistoryDays is how far back the habits of a ready-made tenant reach.
const HistoryDays = 120

// Event is one entry of the activity log.
type Event struct {
	ID       string
	Time     time.Time
	Activity string
	// User is nil for what the service does by itself.
	User   *Principal
	Failed bool
	// Recipient is whom an item was shared with.
	Recipient *Principal
	Subject
}

// Subject is what an event is about. It holds copies, so that the past stays
// as it was when an item is renamed or deleted.
type Subject struct {
	// Kind is Report, Dashboard, Model or Dataflow, a FabricKind, or blank.
	Kind       string
	Item       Named
	Workspace  Named
	Model      Named
	Capacity   Named
	ReportType string
	// App and AppReportID are set for a view through an app.
	App         Named
	AppReportID string
}

// Named is an id with the name that it had at the time.
type Named struct {
	ID   string
	Name string
}

// Rhythm says how a habit is spread over the calendar.
type Rhythm int

// The rhythms of a habit.
const (
	// Workdays is PerDay events in office hours, and a tenth as many at weekends.
	Workdays Rhythm = iota
	// Daily is one event every day at the time At.
	Daily
	// QuarterEnd is Workdays, but only in the first week after a quarter closes.
	QuarterEnd
	// Fading is Workdays, falling steadily from From to nothing at Until.
	Fading
	// Steady is exactly PerDay events every day, around the clock.
	Steady
)

// Habit is something that people, or the service, do again and again.
type Habit struct {
	// Event is the pattern. Its ID, which must be unique, seeds those of the events.
	Event Event
	// People take turns as the user, the first ones more often.
	People []*Principal
	Rhythm Rhythm
	PerDay float64
	At     time.Duration
	// From and Until bound the habit. A zero Until is no end.
	From, Until time.Time
}

// Events returns the events of the UTC day that holds date, up to now. They are
// not sorted by time, and a later call only adds to what an earlier one gave.
func (t *Tenant) Events(date, now time.Time) []Event {
	start := date.UTC().Truncate(day)
	var events []Event
	add := func(e Event) {
		if !e.Time.Before(start) && e.Time.Before(start.Add(day)) && !e.Time.After(now) {
			events = append(events, e)
		}
	}
	for i := range t.Habits {
		t.Habits[i].play(start, add)
	}
	for _, e := range t.Logged {
		add(e)
	}
	return events
}

func (h *Habit) play(start time.Time, add func(Event)) {
	date := start.Format(time.DateOnly)
	random := dice(h.Event.ID, date)
	// Rounding at random lets a rate below one happen on some days.
	for n := range int(h.rate(start, random) + random.Float64()) {
		e := h.Event
		e.ID, e.Time = ID(h.Event.ID, date, strconv.Itoa(n)), start.Add(h.timeOfDay(random)).Truncate(time.Second)
		if len(h.People) > 0 {
			e.User = h.People[int(math.Pow(random.Float64(), 2)*float64(len(h.People)))]
		}
		if !e.Time.Before(h.From) && (h.Until.IsZero() || e.Time.Before(h.Until)) {
			add(e)
		}
	}
}

func (h *Habit) rate(date time.Time, random *rand.Rand) float64 {
	rate := h.PerDay * (0.7 + 0.6*random.Float64())
	switch h.Rhythm {
	case Daily:
		return 1
	case Steady:
		return h.PerDay
	case QuarterEnd:
		if date.Month()%3 != 1 || date.Day() > 7 {
			return 0
		}
	case Fading:
		rate *= max(0, min(1, float64(h.Until.Sub(date))/float64(h.Until.Sub(h.From))))
	}
	if weekday := date.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
		return rate / 10
	}
	return rate
}

func (h *Habit) timeOfDay(random *rand.Rand) time.Duration {
	within := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
	switch {
	case h.Rhythm == Daily:
		return h.At
	case h.Rhythm == Steady || random.IntN(12) == 0:
		return within(day)
	}
	return 7*time.Hour + within(5*time.Hour) + within(6*time.Hour)
}

// About returns the subject of events about a report, dashboard, model,
// dataflow or Fabric item of the tenant, as it is now.
func (t *Tenant) About(ref Ref) Subject {
	w := t.Workspace(ref.WorkspaceID)
	if w == nil {
		return Subject{}
	}
	s := Subject{Workspace: Named{w.ID, w.Name}}
	for _, c := range t.Capacities {
		if c.ID == w.CapacityID {
			s.Capacity = Named{c.ID, c.Name}
		}
	}
	if r, ok := within(w.Reports, ref); ok {
		s.Kind, s.Item, s.ReportType, s.Model = "Report", r.named(), r.Type(), t.modelName(r.Model)
	} else if d, ok := within(w.Dashboards, ref); ok {
		s.Kind, s.Item = "Dashboard", d.named()
		if len(d.Tiles) > 0 {
			s.Model = t.modelName(d.Tiles[0].Model)
		}
	} else if m, ok := within(w.Models, ref); ok {
		s.Kind, s.Item, s.Model = "Model", m.named(), m.named()
	} else if d, ok := within(w.Dataflows, ref); ok {
		s.Kind, s.Item = "Dataflow", d.named()
	} else if f, ok := within(w.Fabric, ref); ok {
		s.Kind, s.Item = string(f.Kind), f.named()
	}
	return s
}

func (t *Tenant) modelName(ref Ref) Named {
	if w := t.Workspace(ref.WorkspaceID); w != nil {
		if m, ok := within(w.Models, ref); ok {
			return m.named()
		}
	}
	return Named{ID: ref.ID}
}

func (i *Item) named() Named { return Named{i.ID, i.Name} }

func within[T anItem](list []T, ref Ref) (found T, ok bool) {
	for _, v := range list {
		if v.item().Ref == ref {
			return v, true
		}
	}
	return found, false
}
