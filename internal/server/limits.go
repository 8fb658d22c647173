package server

import (
	"context"
	"maps"
	"net/http"
	"runtime"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

type limits struct {
	requests, failedSignIns *rateLimit
	questions               turns
}

func newLimits(perSecond int) limits {
	requests := &rateLimit{perSecond: rate.Limit(perSecond), burst: 5 * perSecond, patience: time.Second}
	if perSecond == 0 {
		requests.perSecond = rate.Inf
	}
	return limits{
		requests:      requests,
		failedSignIns: &rateLimit{perSecond: rate.Every(6 * time.Second), burst: 20},
		questions:     make(turns, 2*runtime.GOMAXPROCS(0)),
	}
}

// rateLimit gives each client a share. One who is a little ahead of it is slowed, and not refused.
type rateLimit struct {
	perSecond rate.Limit
	burst     int
	patience  time.Duration

	mu      sync.Mutex
	clients map[string]*rate.Limiter
	swept   time.Time
}

// wait reports whether the client may go on.
func (l *rateLimit) wait(ctx context.Context, client string) bool {
	share := l.shareOf(client)
	if share.Allow() {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, l.patience)
	defer cancel()
	return share.Wait(ctx) == nil // it gives up at once if the turn would come too late
}

func (l *rateLimit) shareOf(client string) *rate.Limiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clients == nil {
		l.clients = map[string]*rate.Limiter{}
	}
	if now := time.Now(); now.Sub(l.swept) > time.Minute {
		l.swept = now
		maps.DeleteFunc(l.clients, func(_ string, share *rate.Limiter) bool { return share.TokensAt(now) >= float64(l.burst) })
	}
	if l.clients[client] == nil {
		l.clients[client] = rate.NewLimiter(l.perSecond, l.burst)
	}
	return l.clients[client]
}

func (s *Server) tooMany(w http.ResponseWriter, r *http.Request, detail string) {
	w.Header().Set("Retry-After", "6")
	s.refuse(w, r, http.StatusTooManyRequests, detail)
}

// turns lets only a few questions be worked out at once. They would finish no sooner
// side by side, and writes and health checks would queue behind them all for a processor.
type turns chan struct{}

// longestTurn keeps slow questions from holding up quick ones. They carry on without a turn.
const longestTurn = time.Second

// enter waits for a turn. Its result ends the turn, and may be called more than once.
func (t turns) enter(ctx context.Context) (leave func()) {
	select {
	case t <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	giveBack := sync.OnceFunc(func() { <-t })
	timer := time.AfterFunc(longestTurn, giveBack)
	return func() {
		timer.Stop()
		giveBack()
	}
}
