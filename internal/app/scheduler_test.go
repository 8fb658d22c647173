package app

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

func replicaAt(t *testing.T, at store.Location) *App {
	return &App{Settings: config.Defaults(), store: storetest.Open(t, at)}
}

func planOne(t *testing.T, a *App, work task) plannedTask {
	t.Helper()
	planned, err := a.planTasks([]task{work})
	if err != nil {
		t.Fatal(err)
	}
	return planned[0]
}

// lookOnce is one tick of a server's scheduler.
func lookOnce(ctx context.Context, a *App, work plannedTask) error {
	return (&Scheduler{app: a}).runIfDue(ctx, work, slog.New(slog.DiscardHandler))
}

func TestWhenATaskIsNext(t *testing.T) {
	a := &App{Settings: config.Defaults()}
	now := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	tomorrow, lately := now.Add(17*time.Hour), now.Add(-time.Minute)
	daily, off := planOne(t, a, task{schedule: "0 2 * * *"}), planOne(t, a, task{schedule: "OFF"})
	for name, c := range map[string]struct {
		task plannedTask
		last store.TaskRun
		want time.Time
	}{
		"never run":         {daily, store.TaskRun{}, now},
		"run today":         {daily, store.TaskRun{Finished: lately}, tomorrow},
		"missed while down": {daily, store.TaskRun{Finished: now.AddDate(0, 0, -9)}, now},
		"cut short":         {daily, store.TaskRun{Finished: lately, Running: true}, now},
		"failed":            {daily, store.TaskRun{Finished: lately, Failures: 3}, lately.Add(taskRetryAfter)},
		"keeps failing":     {daily, store.TaskRun{Finished: lately, Failures: 4}, tomorrow},
		"off":               {off, store.TaskRun{}, time.Time{}},
		"off but asked for": {off, store.TaskRun{Requested: true}, now},
		"unable":            {planOne(t, a, task{schedule: "@daily", unable: "no"}), store.TaskRun{Requested: true}, time.Time{}},
	} {
		if got := c.task.next(c.last, now); !got.Equal(c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestReplicasRunATaskOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		at := engine(t)
		first, second := replicaAt(t, at), replicaAt(t, at)
		var runs atomic.Int32
		started := make(chan struct{})
		work := planOne(t, first, task{name: "work", schedule: "@every 24h", run: func(ctx context.Context, _ *slog.Logger) error {
			if runs.Add(1) == 1 {
				close(started)
				<-ctx.Done()
			}
			return ctx.Err()
		}})
		ctx, stop := context.WithCancel(t.Context())
		var group sync.WaitGroup
		group.Go(func() { _ = lookOnce(ctx, first, work) })
		<-started
		if err := lookOnce(t.Context(), second, work); err != nil || runs.Load() != 1 {
			t.Errorf("beside a run: %d runs, %v", runs.Load(), err)
		}
		stop()
		group.Wait()
		// The run that was cut short is taken up, and that is all until tomorrow.
		for _, a := range []*App{second, first, second} {
			if err := lookOnce(t.Context(), a, work); err != nil || runs.Load() != 2 {
				t.Errorf("after a stop: %d runs, %v", runs.Load(), err)
			}
		}
	})
}

func TestTheScheduleShowsRequestsAndFailures(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		t.Setenv("PBI_TOKEN", "")
		a, ctx := replicaAt(t, engine(t)), t.Context()
		state := func() TaskState {
			states, err := a.Schedule(ctx)
			if err != nil {
				t.Fatal(err)
			}
			return states[0]
		}
		if got := state(); got.Unable == "" || !got.Next.IsZero() || a.CollectNow(ctx, viewer.Operator()) == nil {
			t.Errorf("without credentials: %+v", got)
		}
		a.Settings.SignIn.Method, a.Settings.Server.Schedule.Inventory = "token", config.ScheduleOff
		for _, v := range []viewer.Viewer{{Role: viewer.Certifier}, {Role: viewer.Administrator, ReadOnly: true}} {
			if err := a.CollectNow(ctx, v); !errors.Is(err, ErrForbidden) {
				t.Errorf("%+v: got %v", v, err)
			}
		}
		for _, outcome := range []string{"a fault in Headwater: boom", ""} {
			if err := a.CollectNow(ctx, viewer.Operator()); err != nil || !state().Requested {
				t.Fatalf("got %v, %+v", err, state())
			}
			var during TaskState
			err := lookOnce(ctx, a, planOne(t, a, task{name: "inventory", schedule: config.ScheduleOff, run: func(context.Context, *slog.Logger) error {
				if during = state(); outcome != "" {
					panic("boom")
				}
				return nil
			}}))
			after := state()
			if err != nil || !during.Running || after.Running || after.Requested || string(after.LastError) != outcome || after.Succeeded.IsZero() != (outcome != "") {
				t.Errorf("got %v, %+v, then %+v", err, during, after)
			}
		}
	})
}
