package jobs

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

type rig struct {
	Runner
	t   *testing.T
	now time.Time
}

func eachRig(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		r := &rig{t: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
		records, err := storetest.Open(t, engine(t)).NewRecords(t.Context(), "default")
		r.check(err)
		r.Runner = Runner{Records: records, Handlers: map[string]Handler{}, Now: func() time.Time { return r.now }}
		test(t, r)
	})
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) add(lane string, keys ...string) {
	for _, key := range keys {
		r.check(r.Records.Write(r.t.Context(), func(tx *store.Tx) error { return Enqueue(tx, Job{Kind: "test", Key: key, Lane: lane, Due: r.now}) }))
	}
}

// expect drains with a handler, and checks the keys of the jobs that ran.
func (r *rig) expect(outcome func(Attempt) error, want ...string) {
	r.t.Helper()
	var ran []string
	r.Handlers["test"] = func(_ context.Context, a Attempt) error { ran = append(ran, a.Key); return outcome(a) }
	_, err := r.Drain(r.t.Context())
	if r.check(err); !slices.Equal(ran, want) {
		r.t.Fatalf("ran %q, want %q", ran, want)
	}
}

func (r *rig) list() []Status {
	all, err := List(r.t.Context(), r.Records, r.now)
	r.check(err)
	return all
}

func succeed(Attempt) error { return nil }

func TestAFailingJobBacksOffAndDies(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.add("", "a")
		var waits []time.Duration
		for range MaxAttempts {
			r.expect(func(Attempt) error { panic("bad \x00\xff") }, "a")
			r.expect(succeed)
			due := r.list()[0].Due
			waits, r.now = append(waits, due.Sub(r.now)), due
		}
		r.expect(succeed)
		if job := r.list()[0]; !job.Dead || job.Error != "internal error: bad \ufffd" || waits[0] != firstBackOff || waits[1] != 2*firstBackOff || slices.Max(waits) != mostBackOff {
			t.Errorf("got %+v after %v", job, waits)
		}
		r.check(r.Records.Write(t.Context(), func(tx *store.Tx) error { _, err := Hasten(tx, r.now); return err }))
		r.expect(func(Attempt) error { return Permanent{errors.New("never")} }, "a")
		if job := r.list()[0]; !job.Dead || job.Attempts != 1 {
			t.Errorf("got %+v", job)
		}
	})
}

func TestALaneWaitsTogether(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.add("mail", "a", "b", "c", "d")
		for range MaxAttempts + 1 {
			r.expect(func(Attempt) error { return Snooze{Until: r.now.Add(time.Hour)} }, "a")
			r.now = r.now.Add(time.Hour)
		}
		if job := r.list()[0]; job.Attempts != 0 || job.Dead {
			t.Errorf("snoozing cost %+v", job)
		}
		r.add("chat", "e")
		r.expect(func(Attempt) error { return errors.New("down") }, "a", "b", "c", "e")
	})
}

func TestAJobEnqueuedWhileItRunsRunsAgain(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.add("", "a", "a")
		again := sync.OnceFunc(func() { r.add("", "a") })
		r.expect(func(Attempt) error { again(); return nil }, "a", "a")
		if len(r.list()) > 0 {
			t.Errorf("got %+v", r.list())
		}
	})
}

func TestAnAbandonedJobIsTakenOver(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.add("", "a", "b")
		worker, leave, err := r.enlist(t.Context())
		r.check(err)
		stalled, err := r.claim(t.Context(), worker)
		r.check(err)
		r.expect(succeed, "b")
		r.now = r.now.Add(Lease)
		r.expect(func(Attempt) error { return errors.New("later") }, "a")
		r.check(r.settle(t.Context(), stalled, nil, nil, &Result{}))
		if len(r.list()) != 1 {
			t.Error("a runner that had lost its lease finished the job")
		}
		r.add("", "c")
		_, err = r.claim(t.Context(), worker)
		r.check(errors.Join(err, leave()))
		r.expect(succeed, "c") // at once, since its runner is gone
	})
}

func TestRunnersAtOnceRunEachJobOnce(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		const count = 30
		for i := range count {
			r.add("", strconv.Itoa(i))
		}
		ran := make(chan string, 3*count)
		r.Handlers["test"] = func(_ context.Context, a Attempt) error { ran <- a.Key; return nil }
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				if _, err := r.Drain(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		if group.Wait(); len(ran) != count || len(r.list()) > 0 {
			t.Errorf("%d runs left %+v", len(ran), r.list())
		}
	})
}

func TestAnInterruptionCostsNoAttempt(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.add("", "a")
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		r.Handlers["test"] = func(ctx context.Context, _ Attempt) error { interrupt(); return ctx.Err() }
		if _, err := r.Drain(ctx); !errors.Is(err, context.Canceled) || r.list()[0].Attempts != 0 {
			t.Errorf("got %v, %+v", err, r.list())
		}
		r.expect(succeed, "a")
	})
}
