package simulator_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/simulator"
)

func with(faults ...simulator.Fault) simulator.Options { return simulator.Options{Faults: faults} }

func TestFaultFiresAtEveryNthMatchingRequest(t *testing.T) {
	var statuses []int
	options := with(simulator.Fault{Kind: simulator.ServerError, Every: 2, Operation: simulator.OpCapacities, Times: 3})
	options.Observe = func(r simulator.Request) {
		if r.Operation == simulator.OpCapacities {
			statuses = append(statuses, r.Status)
		}
	}
	simulate(t, options, func(c *client) {
		for range 8 {
			c.get("admin/pipelines", http.StatusOK)
			if _, err := c.try(c.t.Context(), "admin/capacities", ""); err != nil {
				c.t.Fatal(err)
			}
		}
		equal(c.t, "fired", c.Fired(simulator.ServerError), 3)
	})
	if want := []int{200, 500, 200, 502, 200, 503, 200, 200}; !slices.Equal(statuses, want) {
		t.Errorf("got %v, want %v", statuses, want)
	}
}

func TestInjectedThrottleHoldsButIsNoBreach(t *testing.T) {
	simulate(t, with(simulator.Fault{Kind: simulator.Throttle, RetryAfter: time.Hour, Times: 1}), func(c *client) {
		wait := func() string { return c.get("admin/capacities", http.StatusTooManyRequests).header.Get("Retry-After") }
		equal(c.t, "wait", wait(), "3600")
		time.Sleep(59 * time.Minute)
		equal(c.t, "rest of the wait", wait(), "60")
		time.Sleep(time.Minute)
		c.get("admin/capacities", http.StatusOK)

		c.Inject(simulator.Fault{Kind: simulator.ThrottleBare})
		equal(c.t, "no hint", wait(), "")
		c.ClearFaults()
		c.get("admin/capacities", http.StatusOK)
		equal(c.t, "breaches", len(c.Breaches()), 0)
	})
}

func TestKilledTokenStaysDead(t *testing.T) {
	for kind, status := range map[simulator.FaultKind]int{simulator.TokenExpired401: 401, simulator.TokenExpired403: 403} {
		simulate(t, with(simulator.Fault{Kind: kind, Times: 1}), func(c *client) {
			c.token = c.IssueToken(simulator.PowerBI)
			c.get("admin/capacities", status)
			contains(c.t, c.get("admin/pipelines", status).body, "TokenExpired", true)
			c.token = c.IssueToken(simulator.PowerBI)
			c.get("admin/capacities", http.StatusOK)
		})
	}
}

func TestBrokenJSONComesWithSuccess(t *testing.T) {
	simulate(t, with(simulator.Fault{Kind: simulator.BrokenJSON}), func(c *client) {
		equal(c.t, "valid", jsontext.Value(c.get("admin/capacities", http.StatusOK).body).IsValid(), false)
	})
}

func TestFailedScanWorksTheSecondTime(t *testing.T) {
	simulate(t, with(simulator.Fault{Kind: simulator.ScanFails}), func(c *client) {
		ids := c.tenant.WorkspaceIDs()
		failed := c.startScan(ids[:4]...)
		equal(c.t, "first", c.scanStatus(failed), "Failed")
		c.get("admin/workspaces/scanResult/"+failed, http.StatusBadRequest)
		equal(c.t, "half of it", c.scanStatus(c.startScan(ids[:2]...)), "Succeeded")
	})
}

func TestBadWorkspaceFailsEveryScanThatHoldsIt(t *testing.T) {
	simulate(t, simulator.Options{}, func(c *client) {
		ids := c.tenant.WorkspaceIDs()
		c.Inject(simulator.Fault{Kind: simulator.BadWorkspace, Workspace: ids[2]})
		equal(c.t, "batch", c.scanStatus(c.startScan(ids[:4]...)), "Failed")
		equal(c.t, "good half", c.scanStatus(c.startScan(ids[:2]...)), "Succeeded")
		equal(c.t, "alone", c.scanStatus(c.startScan(ids[2])), "Failed")
	})
}

func TestExpiredScanStaysGone(t *testing.T) {
	simulate(t, with(simulator.Fault{Kind: simulator.ScanExpires, Every: 2}), func(c *client) {
		id := c.startScan(c.hubWorkspace())
		c.scanStatus(id)
		c.get("admin/workspaces/scanResult/"+id, http.StatusNotFound)
		c.get("admin/workspaces/scanStatus/"+id, http.StatusNotFound)
		again := c.startScan(c.hubWorkspace())
		c.scanStatus(again)
		c.scanResult(again)
	})
}

func TestEmptyPagesLoseNothing(t *testing.T) {
	simulate(t, simulator.Options{ActivityPageSize: 200}, func(c *client) {
		want, clean := c.activity(activityPath(time.Now()))
		c.Inject(simulator.Fault{Kind: simulator.EmptyPage})
		got, sizes := c.activity(activityPath(time.Now()))
		if !slices.Equal(got, want) || sizes[0] != 0 || len(sizes) != 2*len(clean) {
			t.Errorf("got pages of %v for %v", sizes, clean)
		}
	})
}

func TestHungConnectionLastsUntilTheDeadline(t *testing.T) {
	for kind, status := range map[simulator.FaultKind]int{simulator.Hang: 0, simulator.HangMidReply: 200} {
		simulate(t, with(simulator.Fault{Kind: kind}), func(c *client) {
			ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute)
			defer cancel()
			r, err := c.try(ctx, "admin/capacities", "")
			equal(c.t, "status", r.status, status)
			equal(c.t, "timed out", errors.Is(err, context.DeadlineExceeded), true)
		})
	}
}

// listening points a client at a real socket.
func listening(t *testing.T, c *client) *simulator.Listener {
	listener, err := c.Listen(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	c.base, c.transport = listener.URL, &http.Transport{DisableKeepAlives: true}
	return listener
}

func TestDroppedConnectionLooksTheSameOnASocket(t *testing.T) {
	for kind, status := range map[simulator.FaultKind]int{simulator.Drop: 0, simulator.DropMidReply: 200} {
		for _, socket := range []bool{false, true} {
			c := newClient(t, with(simulator.Fault{Kind: kind, Times: 1}))
			if socket {
				listening(t, c)
			}
			r, err := c.try(t.Context(), "admin/capacities", "")
			if r.status != status || !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%s, socket %v: got %d, %v", kind, socket, r.status, err)
			}
			c.get("admin/capacities", http.StatusOK)
		}
	}
}

func TestClosingTheListenerEndsHungConnections(t *testing.T) {
	arrived, options := make(chan struct{}), with(simulator.Fault{Kind: simulator.Hang})
	options.Observe = func(simulator.Request) { close(arrived) }
	c := newClient(t, options)
	listener := listening(t, c)
	failed := make(chan error)
	go func() {
		_, err := c.try(t.Context(), "admin/capacities", "")
		failed <- err
	}()
	<-arrived
	equal(c.t, "close", listener.Close(), nil)
	if <-failed == nil {
		t.Error("the hung request succeeded")
	}
}
