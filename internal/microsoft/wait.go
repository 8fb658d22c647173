package microsoft

import (
	"context"
	"math/rand/v2"
	"time"
)

// Wait describes a pause, for a progress display.
type Wait struct {
	// What is the name of the quota, such as "scan requests".
	What  string
	Why   Reason
	Until time.Time
}

// Reason is why a call waits, in words that can follow "because".
type Reason string

// The reasons to wait.
const (
	Paced     Reason = "our share of the quota is used up"
	Throttled Reason = "the service asked us to slow down"
	Retrying  Reason = "the last attempt failed"
)

func (c *Client) wait(ctx context.Context, w Wait) error {
	if c.opts.OnWait != nil {
		c.opts.OnWait(w)
	}
	return Sleep(ctx, time.Until(w.Until))
}

// Sleep waits for a time, or until the context ends.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// backOff gives the nth pause of a series that doubles from first to longest.
// Up to a quarter is taken off at random, so that callers who failed together do not return together.
func backOff(n int, first, longest time.Duration) time.Duration {
	d := min(first<<min(n-1, 16), longest)
	return d - rand.N(d/4)
}
