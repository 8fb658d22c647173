package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app/timetable"
	"github.com/headwater-bi/headwater/internal/collect"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// A failed run is tried again this often and this many times, and then waits for its schedule.
const (
	taskRetryAfter = 20 * time.Minute
	taskRetries    = 3
)

// TaskState is where a piece of periodic work stands.
type TaskState struct {
	Name     string `json:"name"`
	Title    string `json:"title" table:"Task"`
	Schedule string `json:"schedule" table:"Schedule"`
	// Unable says why it does not run at all, if it does not.
	Unable answer.Text `json:"unable"`
	// Requested is set between someone's asking for a run and its start.
	Requested bool `json:"requested"`
	Running   bool `json:"running" table:"Running"`
	// Next is unknown while it runs, and if it is off or unable.
	Next      answer.Time `json:"next" table:"Next run"`
	Started   answer.Time `json:"started"`
	Finished  answer.Time `json:"finished" table:"Last run"`
	Succeeded answer.Time `json:"succeeded"`
	LastError answer.Text `json:"last_error" table:"Last error"`
}

// plannedTask is a task whose schedule has been read. One that is off has no timetable.
type plannedTask struct {
	task
	timetable *timetable.Timetable
}

func (a *App) planTasks(tasks []task) ([]plannedTask, error) {
	name := a.Settings.Server.Schedule.TimeZone
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, answer.Refuse("server.schedule.time_zone: %q is not UTC, Local or a name like Europe/Oslo", name)
	}
	planned := make([]plannedTask, len(tasks))
	for i, t := range tasks {
		planned[i].task = t
		if strings.EqualFold(t.schedule, config.ScheduleOff) {
			continue
		}
		times, err := timetable.Parse(t.schedule, zone)
		if err != nil {
			return nil, answer.Refuse("the %s schedule: %w", t.name, err)
		}
		planned[i].timetable = &times
	}
	return planned, nil
}

// next is when the task should start, which is now for a run that was missed or cut short. Zero is never.
func (t plannedTask) next(last store.TaskRun, now time.Time) time.Time {
	switch {
	case t.unable != "":
		return time.Time{}
	case last.Requested || last.Running:
		return now
	case t.timetable == nil:
		return time.Time{}
	case last.Finished.IsZero():
		return now
	}
	next := t.timetable.Next(last.Finished)
	if retry := last.Finished.Add(taskRetryAfter); last.Failures > 0 && last.Failures <= taskRetries && retry.Before(next) {
		next = retry
	}
	if !next.IsZero() && next.Before(now) {
		return now
	}
	return next
}

// Schedule returns the state of all periodic work. Errors can name what a reader may not see, so it is for stewards and above.
func (a *App) Schedule(ctx context.Context) ([]TaskState, error) {
	tasks, err := a.planTasks(a.tasks())
	if err != nil {
		return nil, err
	}
	runs, err := a.store.TaskRuns(ctx, a.Settings.Tenant)
	states := make([]TaskState, len(tasks))
	for i, t := range tasks {
		last := runs[t.name]
		states[i] = TaskState{
			Name: t.name, Title: t.title, Schedule: t.schedule, Unable: answer.Text(t.unable),
			Requested: last.Requested && t.unable == "", Running: last.Running && t.unable == "", LastError: answer.Text(last.Problem),
			Started: answer.Time(last.Started), Finished: answer.Time(last.Finished), Succeeded: answer.Time(last.Succeeded),
		}
		if !last.Running {
			states[i].Next = answer.Time(t.next(last, time.Now().Truncate(time.Second)))
		}
	}
	return states, err
}

// CollectNow asks the server to collect everything, and returns at once.
func (a *App) CollectNow(ctx context.Context, v viewer.Viewer) error {
	return a.RunTaskNow(ctx, v, collect.Inventory)
}

// RunTaskNow asks the server to start a task, after its present run if it has one. It is for administrators.
func (a *App) RunTaskNow(ctx context.Context, v viewer.Viewer, name string) error {
	if !v.Role.Includes(viewer.Administrator) || v.ReadOnly {
		return ErrForbidden
	}
	tasks := a.tasks()
	at := slices.IndexFunc(tasks, func(t task) bool { return t.name == name })
	switch {
	case at < 0:
		return answer.Refuse("there is no task %q", name)
	case tasks[at].unable != "":
		return answer.Refuse("it cannot start, because %s", tasks[at].unable)
	}
	return a.store.RequestTask(ctx, a.Settings.Tenant, name)
}
