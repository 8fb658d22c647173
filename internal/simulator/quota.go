package simulator

import (
	"fmt"
	"time"
)

// Quota is one documented limit and the use made of it.
type Quota struct {
	Operation Operation
	Limit     int
	// Window is the length of the sliding window. It is zero for the limit on
	// scans that run at once.
	Window time.Duration
	// Peak is the most requests served in any one window.
	Peak int
	// Breaches counts the requests that came when the quota was used up.
	Breaches int
}

func (q Quota) String() string {
	per := "at once"
	if q.Window > 0 {
		per = "in " + q.Window.String()
	}
	return fmt.Sprintf("%s: peak %d of %d %s, %d breaches", q.Operation, q.Peak, q.Limit, per, q.Breaches)
}

// Quotas returns every limit with its peak use so far.
func (s *Server) Quotas() []Quota {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append(mapped(s.quotas, func(q *quota) Quota { return q.Quota }), s.scans.slots)
}

// Breaches returns the quotas that a client has broken. Injected 429s do not count.
func (s *Server) Breaches() []Quota {
	var broken []Quota
	for _, q := range s.Quotas() {
		if q.Breaches > 0 {
			broken = append(broken, q)
		}
	}
	return broken
}

// Peak returns the most requests for an operation in any window of a quota's
// length. Peak(OpGetInfo, 0) is the most scans that ran at once.
func (s *Server) Peak(operation Operation, window time.Duration) int {
	for _, q := range s.Quotas() {
		if q.Operation == operation && q.Window == window {
			return q.Peak
		}
	}
	return 0
}

type quota struct {
	Quota
	// served holds the times of the requests in the window, oldest first.
	served []time.Time
}

// wait returns how long it is until the quota has room.
func (q *quota) wait(now time.Time) time.Duration {
	for len(q.served) > 0 && now.Sub(q.served[0]) >= q.Window {
		q.served = q.served[1:]
	}
	if len(q.served) < q.Limit {
		return 0
	}
	return q.served[len(q.served)-q.Limit].Add(q.Window).Sub(now)
}

func (s *Server) checkQuota(c *call) (refusal reply, refused bool) {
	wait := s.heldUntil[c.operation].Sub(c.now)
	for _, q := range s.quotas {
		if q.Operation != c.operation {
			continue
		}
		if needed := q.wait(c.now); needed > 0 {
			q.Breaches++
			if !s.options.Unlimited {
				wait = max(wait, needed)
			}
		}
	}
	if wait > 0 {
		return c.throttle(wait), true
	}
	return reply{}, false
}

func (s *Server) spendQuota(c *call) {
	for _, q := range s.quotas {
		if q.Operation == c.operation {
			q.served = append(q.served, c.now)
			q.Peak = max(q.Peak, len(q.served))
		}
	}
}
