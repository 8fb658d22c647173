package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/jobs"
	"github.com/headwater-bi/headwater/internal/notify"
	"github.com/headwater-bi/headwater/internal/store"
)

// Handler does one of a workflow's jobs, at Headwater's own desk. It can run twice, so it must be harmless to repeat.
type Handler func(context.Context, Desk, jobs.Attempt) error

// Worker does what needs no person.
type Worker struct {
	// Desk opens the tenant afresh.
	Desk func(context.Context) (Desk, error)
	Now  func() time.Time
}

// Worked is what a run did, with a row for each thing that went wrong.
type Worked = answer.Answer[WorkSummary, Problem]

// WorkSummary counts a run's work, and what is left.
type WorkSummary struct {
	Jobs   int `json:"jobs"`
	Sent   int `json:"notices_sent"`
	Queued int `json:"notices_queued"`
	Dead   int `json:"dead_jobs"`
	// Folder is set if notices were written as files.
	Folder answer.Text `json:"folder"`
}

// Problem is something that a run could not do.
type Problem struct {
	What    string      `json:"what" table:"What"`
	Problem string      `json:"problem" table:"Problem"`
	Retry   answer.Time `json:"retry" table:"Next try,omitempty"`
}

// Narrate gives the counts.
func (s WorkSummary) Narrate() []string {
	return slices.Concat([]string{fmt.Sprintf("Ran %s and sent %s.", answer.Count(s.Jobs, "job"), answer.Count(s.Sent, "notice"))}, s.Remarks())
}

// Remarks are what someone should hear even if the run was only the tail of their command.
func (s WorkSummary) Remarks() (lines []string) {
	if s.Folder != "" {
		lines = append(lines, fmt.Sprintf("No mail server is set up, so notices are written to %s.", s.Folder))
	}
	if s.Queued > 0 {
		lines = append(lines, fmt.Sprintf("Still to be sent: %s. See headwater notices.", answer.Count(s.Queued, "notice")))
	}
	if s.Dead > 0 {
		lines = append(lines, fmt.Sprintf("Given up: %s. See headwater jobs.", answer.Count(s.Dead, "job")))
	}
	return lines
}

func (w Worker) desk(ctx context.Context) (Desk, error) {
	d, err := w.Desk(ctx)
	d.Now = w.Now()
	return d.AsHeadwater(), err
}

// Needed reports whether the tenant has any request or job, or a workflow says that it is active.
func (w Worker) Needed(ctx context.Context) (bool, error) {
	d, err := w.desk(ctx)
	if err != nil {
		return false, err
	}
	var needed bool
	err = d.View.Records().Each(ctx, store.Into(&needed),
		`SELECT EXISTS (SELECT 1 FROM requests WHERE tenant = :tenant) OR EXISTS (SELECT 1 FROM jobs WHERE tenant = :tenant)`)
	for _, workflow := range d.Workflows {
		if !needed && err == nil && workflow.Active != nil {
			needed, err = workflow.Active(ctx, d)
		}
	}
	return needed, err
}

// Work runs every workflow's review, then reminders and escalations, then the jobs that are due.
// A part that fails is a row of the answer, and does not stop the others.
func (w Worker) Work(ctx context.Context) (Worked, error) {
	problems, err := w.review(ctx)
	if err != nil {
		return Worked{}, err
	}
	worked, err := w.RunJobs(ctx)
	worked.Rows = append(problems, worked.Rows...)
	return worked, err
}

func (w Worker) review(ctx context.Context) (problems []Problem, err error) {
	d, err := w.desk(ctx)
	if err != nil || !d.View.Records().Exist() {
		return nil, err
	}
	unlock, err := d.View.Records().Lock(ctx, "review")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	// Another review may have gone on from a newer scan meanwhile.
	if d, err = w.desk(ctx); err != nil {
		return nil, err
	}
	for _, workflow := range append(slices.Clone(d.Workflows), Workflow{Kind: "deadlines", Review: chaseAll}) {
		if workflow.Review == nil {
			continue
		}
		if err := workflow.Review(ctx, d); err != nil {
			problems = append(problems, Problem{What: "review of " + workflow.Kind, Problem: err.Error()})
		}
	}
	return problems, ctx.Err()
}

// RunJobs runs the jobs that are due, until none is.
func (w Worker) RunJobs(ctx context.Context) (Worked, error) {
	worked := Worked{AsOf: answer.Time(w.Now().Truncate(time.Millisecond))}
	d, err := w.desk(ctx)
	if err != nil {
		return worked, err
	}
	p := &post{now: w.Now, sender: sync.OnceValues(func() (*notify.Sender, error) { return notify.New(d.Settings) })}
	records := d.View.Records()
	result, err := jobs.Runner{Records: records, Handlers: w.handlers(d, p), Now: w.Now}.Drain(ctx)
	if err != nil {
		return worked, err
	}
	worked.Rows = p.refused
	for _, failed := range result.Failed {
		worked.Rows = append(worked.Rows, Problem{What: describeJob(failed.Job), Problem: failed.Error, Retry: nextTry(failed)})
	}
	s := &worked.Summary
	if s.Jobs, s.Sent = result.Done, p.sent; p.sent > 0 {
		if sender, _ := p.sender(); slices.Contains(sender.Channels(), notify.File) { // it has been made, since it sent
			folder, _ := notify.Folder(d.Settings)
			s.Folder = answer.Text(folder)
		}
	}
	return worked, records.Each(ctx, store.Into(&s.Queued, &s.Dead), `SELECT
		(SELECT COUNT(*) FROM notices WHERE tenant = :tenant AND state = ?), (SELECT COUNT(*) FROM jobs WHERE tenant = :tenant AND dead = 1)`, Queued)
}

func (w Worker) handlers(d Desk, p *post) map[string]jobs.Handler {
	handlers := map[string]jobs.Handler{}
	for _, workflow := range append(slices.Clone(d.Workflows), Workflow{Jobs: map[string]Handler{jobRoute: p.route, jobSend: p.send}}) {
		for kind, handle := range workflow.Jobs {
			handlers[kind] = func(ctx context.Context, job jobs.Attempt) error {
				d, err := w.desk(ctx)
				if err != nil {
					return err
				}
				return handle(ctx, d, job)
			}
		}
	}
	return handlers
}

func describeJob(j jobs.Job) string {
	switch j.Kind {
	case jobRoute:
		return "notices"
	case jobSend:
		return "notices to " + j.Payload
	}
	return j.Kind + " " + j.Key
}

func nextTry(s jobs.Status) answer.Time {
	if s.Dead {
		return answer.Time{}
	}
	return answer.Time(s.Due.Truncate(time.Millisecond))
}
