package app

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"
)

// Scheduler runs periodic work. Its state is in the store, so restarts and replicas share it.
type Scheduler struct {
	app   *App
	tasks []plannedTask
	log   *slog.Logger
}

// schedulerTick is how often it looks. Looking, unlike one long timer, also notices requests, a changed clock and a laptop's sleep.
const schedulerTick = time.Second

// NewScheduler checks the schedules. A bad one is an *answer.Refusal.
func (a *App) NewScheduler(log *slog.Logger) (*Scheduler, error) {
	tasks, err := a.planTasks(a.tasks())
	return &Scheduler{app: a, tasks: tasks, log: log}, err
}

// Run works until the context ends, and returns when every task has stopped.
func (s *Scheduler) Run(ctx context.Context) {
	var group sync.WaitGroup
	unable := map[string][]string{}
	for _, t := range s.tasks {
		if t.unable == "" {
			group.Go(func() { s.keep(ctx, t) })
		} else if t.timetable != nil {
			unable[t.unable] = append(unable[t.unable], t.name)
		}
	}
	for reason, names := range unable {
		s.log.Warn("serving what is stored, without running some tasks", "tasks", names, "because", reason)
	}
	group.Wait()
}

func (s *Scheduler) keep(ctx context.Context, t plannedTask) {
	log := s.log.With("task", t.name)
	for {
		pause := schedulerTick
		if err := s.runIfDue(ctx, t, log); err != nil && ctx.Err() == nil {
			log.Error("cannot keep the schedule", "error", err)
			pause *= 30
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

func (s *Scheduler) runIfDue(ctx context.Context, t plannedTask, log *slog.Logger) error {
	if due, err := s.isDue(ctx, t); !due {
		return err
	}
	records, err := s.app.store.NewRecords(ctx, s.app.Settings.Tenant)
	if err != nil {
		return err
	}
	unlock, err := records.TryLock(ctx, "task-"+t.name)
	if unlock == nil {
		return err
	}
	defer func() { _ = unlock() }() // a lock that cannot be freed has gone with its connection
	// Another server may have finished it just before the lock came free.
	if due, err := s.isDue(ctx, t); !due {
		return err
	}
	return s.record(ctx, t, log)
}

func (s *Scheduler) isDue(ctx context.Context, t plannedTask) (bool, error) {
	runs, err := s.app.store.TaskRuns(ctx, s.app.Settings.Tenant)
	now := time.Now()
	return err == nil && t.next(runs[t.name], now).Equal(now), err
}

func (s *Scheduler) record(ctx context.Context, t plannedTask, log *slog.Logger) error {
	db, tenant, started := s.app.store, s.app.Settings.Tenant, time.Now()
	if err := db.StartTask(ctx, tenant, t.name, started); err != nil {
		return err
	}
	log.Debug("task started")
	failure := t.runSafely(ctx, log)
	if ctx.Err() != nil {
		return ctx.Err() // it stays marked as running, so the next server takes it up
	}
	if failure != nil {
		log.Error("task failed", "error", failure)
	} else {
		log.Debug("task done", "took", time.Since(started).Round(time.Millisecond))
	}
	return db.FinishTask(ctx, tenant, t.name, time.Now(), failure)
}

func (t task) runSafely(ctx context.Context, log *slog.Logger) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			log.Error("task panicked", "stack", string(debug.Stack()))
			err = fmt.Errorf("a fault in Headwater: %v", fault)
		}
	}()
	return t.run(ctx, log)
}
