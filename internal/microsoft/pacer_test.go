package microsoft

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// distant delays each request on its way to the service.
type distant struct{ *service }

func (d distant) RoundTrip(r *http.Request) (*http.Response, error) {
	time.Sleep(rand.N(1500 * time.Millisecond))
	return d.service.RoundTrip(r)
}

func TestNoWindowIsBrokenAndLittleIsWasted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := []Limit{{500, time.Hour}, {150, time.Minute}}
		s := serve(answer(500, ""), tokenExpired, good)
		client := newClient(t, distant{s}, Options{Share: 1})
		var callers sync.WaitGroup
		for range 16 {
			callers.Go(func() {
				for range 150 {
					succeeds(t, client, listCall(limits...))
				}
			})
		}
		callers.Wait()
		for _, l := range limits {
			for i := l.Calls; i < len(s.arrivals); i++ {
				if s.arrivals[i].at-s.arrivals[i-l.Calls].at < l.Per {
					t.Fatalf("call %d breaks %v", i, l)
				}
			}
		}
		// 2,402 calls are four full hours and a last burst.
		if took := time.Since(s.start); took > 4*time.Hour+5*time.Minute {
			t.Errorf("took %v", took)
		}
	})
}

func TestShare(t *testing.T) {
	for share, want := range map[float64]int{0: 50, 0.29: 29, 0.001: 1, 1: 100} {
		synctest.Test(t, func(t *testing.T) {
			s := serve(good)
			client := newClient(t, s, Options{Share: share}).WaitingAtMost(time.Minute)
			var err error
			for err == nil {
				_, err = client.Do(t.Context(), listCall(Limit{100, time.Hour}))
			}
			spent, ok := errors.AsType[*QuotaError](err)
			if !ok || len(s.arrivals) != want || spent.Why != Paced || spent.Until.Sub(s.start).Round(time.Minute) != time.Hour {
				t.Errorf("share %g: %d calls, then %v", share, len(s.arrivals), err)
			}
		})
	}
	for _, share := range []float64{-1, 50} {
		if _, err := New(Options{Share: share}); err == nil {
			t.Errorf("share %g was accepted", share)
		}
	}
}

func TestThrottleHoldsEveryCallerOfThatEndpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := serve(answer(429, "", "Retry-After", "600"), good)
		var waits []Wait
		client := newClient(t, s, Options{OnWait: func(w Wait) { waits = append(waits, w) }})
		if _, err := client.WaitingAtMost(0).Do(t.Context(), listCall()); err == nil {
			t.Fatal("a hurried call sat through a throttle")
		}
		other := listCall()
		other.Quota.Name = "other"
		succeeds(t, client, other)
		succeeds(t, client, listCall())
		if s.arrivals[1].at != 0 || s.arrivals[2].at != 10*time.Minute {
			t.Errorf("sent %v", s.arrivals)
		}
		if want := (Wait{"things", Throttled, s.start.Add(10 * time.Minute)}); !slices.Equal(waits, []Wait{want}) {
			t.Errorf("waits: %v", waits)
		}
	})
}

func TestCountsAndHoldsSurviveARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book, call := &ledger{}, listCall(Limit{4, time.Hour})
		s := serve(answer(429, "", "Retry-After", "600"), good)
		restarted := func() *Client { return newClient(t, s, Options{Ledger: book}) }
		if _, err := restarted().WaitingAtMost(0).Do(t.Context(), call); err == nil {
			t.Fatal("a hurried call sat through a throttle")
		}
		succeeds(t, restarted(), call)
		succeeds(t, restarted(), call)
		if s.arrivals[1].at != 10*time.Minute || s.arrivals[2].at.Round(time.Minute) != time.Hour {
			t.Errorf("sent %v", s.arrivals)
		}
	})
}

func BenchmarkCall(b *testing.B) {
	client, err := New(Options{Cloud: Cloud{PowerBI: Service{URL: "https://api.test"}}, Tokens: &tokens{}, Transport: serve(good)})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := client.Do(b.Context(), listCall(Limit{1 << 30, time.Hour})); err != nil {
			b.Fatal(err)
		}
	}
}
