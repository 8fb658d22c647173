package simulator

import (
	"cmp"
	"net/http"
	"time"
)

// FaultHeader names, in a reply, the fault that was injected into it.
const FaultHeader = "X-Simulator-Fault"

// FaultKind is a way in which a request can go wrong.
type FaultKind string

// The faults that can strike any call.
const (
	// Throttle is 429 with Retry-After. The operation stays throttled for that long.
	Throttle FaultKind = "429 with Retry-After"
	// ThrottleBare is 429 with no hint of how long to wait.
	ThrottleBare FaultKind = "429 without Retry-After"
	// TokenExpired401 kills the token for good.
	TokenExpired401 FaultKind = "token expired as 401"
	// TokenExpired403 does the same with 403 TokenExpired, which only Power BI sends.
	TokenExpired403 FaultKind = "token expired as 403"
	// ServerError is a 5xx reply, and the request has no effect.
	ServerError FaultKind = "server error"
	// BrokenJSON carries out the request and sends half of the reply as if it were all.
	BrokenJSON FaultKind = "broken JSON"
	// Hang never answers, and the request has no effect.
	Hang FaultKind = "hung connection"
	// HangMidReply carries out the request and stalls halfway through the reply.
	HangMidReply FaultKind = "connection hung mid-reply"
	// Drop closes the connection, and the request has no effect.
	Drop FaultKind = "dropped connection"
	// DropMidReply carries out the request and closes halfway through the reply.
	DropMidReply FaultKind = "connection dropped mid-reply"
)

// The faults of particular calls.
const (
	// ScanFails makes a scan end as Failed. It spares workspaces that have lost
	// a scan before, so a second try works.
	ScanFails FaultKind = "failed scan"
	// BadWorkspace makes a scan that holds Fault.Workspace end as Failed.
	BadWorkspace FaultKind = "bad workspace"
	// ScanExpires forgets a scan when its status or result is asked for, giving
	// 404 from then on. It spares workspaces that have lost a scan before.
	ScanExpires FaultKind = "expired scan"
	// EmptyPage is an activity page with no events that continues. Two never follow each other.
	EmptyPage FaultKind = "empty activity page"
)

// Fault says when something goes wrong. Only authorised requests within their
// quota that the fault could strike are counted. Sign-in is spared unless
// Operation names one of its calls.
type Fault struct {
	Kind FaultKind
	// Every is N in "every Nth request". Zero means each one.
	Every int
	// Operation, if set, limits the fault to one call.
	Operation Operation
	// Times, if set, is how often the fault fires before it is spent.
	Times int

	// RetryAfter is the wait of a Throttle. It defaults to a minute.
	RetryAfter time.Duration
	// Status is that of a ServerError. By default 500, 502 and 503 take turns.
	Status int
	// Workspace is the id of a BadWorkspace.
	Workspace string
}

type armedFault struct {
	Fault
	seen, fired int
	cleared     bool
}

// Inject adds faults. If several are due at one request, the first fires and
// the others wait for the next.
func (s *Server) Inject(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range faults {
		s.faults = append(s.faults, &armedFault{Fault: f})
	}
}

// ClearFaults stops every fault and lifts injected throttling. Dead tokens stay dead.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.heldUntil)
	for _, f := range s.faults {
		f.cleared = true
	}
}

// Fired returns how often faults of a kind have fired.
func (s *Server) Fired(kind FaultKind) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.faults {
		if f.Kind == kind {
			n += f.fired
		}
	}
	return n
}

// strikes reports whether the kind can strike any call of a service.
func (k FaultKind) strikes(sv service) bool {
	switch k {
	case ScanFails, BadWorkspace, ScanExpires, EmptyPage:
		return false
	case TokenExpired401:
		return sv != entra
	case TokenExpired403:
		return sv == powerBI
	}
	return true
}

func (f *armedFault) covers(c *call) bool {
	if f.cleared || f.Times > 0 && f.fired >= f.Times {
		return false
	}
	return f.Operation == c.operation || f.Operation == "" && c.service != entra
}

// dueFault counts the call against the faults that fit it, and fires the first
// that is due. The result has no Kind if none is.
func (s *Server) dueFault(c *call, fits func(Fault) bool) (due armedFault) {
	for _, f := range s.faults {
		if !f.covers(c) || !fits(f.Fault) {
			continue
		}
		if f.seen++; f.seen >= f.Every && due.Kind == "" {
			f.seen = 0
			f.fired++
			due, c.fault = *f, cmp.Or(c.fault, f.Kind)
		}
	}
	return due
}

func (s *Server) fires(c *call, kind FaultKind) bool {
	return s.dueFault(c, func(f Fault) bool { return f.Kind == kind }).Kind != ""
}

// refuseByFault applies the faults that turn a request away before it uses any quota.
func (s *Server) refuseByFault(c *call, f armedFault) (refusal reply, refused bool) {
	switch f.Kind {
	case Throttle:
		wait := cmp.Or(f.RetryAfter, time.Minute)
		s.heldUntil[c.operation] = c.now.Add(wait)
		return c.throttle(wait), true
	case ThrottleBare:
		return c.throttle(0), true
	case TokenExpired401:
		s.signIn.dead[c.token] = http.StatusUnauthorized
	case TokenExpired403:
		s.signIn.dead[c.token] = http.StatusForbidden
	default:
		return reply{}, false
	}
	return c.expired(s.signIn.dead[c.token]), true
}

func (s *Server) handleWithFault(c *call, f armedFault) reply {
	switch f.Kind {
	case ServerError:
		turns := [...]int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable}
		return serverError(c, cmp.Or(f.Status, turns[(f.fired-1)%len(turns)]))
	case Hang:
		return reply{ending: hung}
	case Drop:
		return reply{ending: dropped}
	}
	out := c.handle(c)
	switch f.Kind {
	case BrokenJSON:
		out.body = out.body[:len(out.body)/2]
	case HangMidReply:
		out.ending = hung
	case DropMidReply:
		out.ending = dropped
	}
	return out
}

func serverError(c *call, status int) reply {
	if status == http.StatusInternalServerError {
		return c.fail(status, "InternalServerError", "Something went wrong.")
	}
	// The others come from a proxy in front of the service, which knows no JSON.
	page := "<html><body><h1>" + http.StatusText(status) + "</h1></body></html>"
	return reply{status: status, body: []byte(page)}.with("Content-Type", "text/html")
}
