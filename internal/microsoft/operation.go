package microsoft

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
)

// longestOperation is when an operation is taken to be stuck.
const longestOperation = 30 * time.Minute

// operationID is all that is taken from a Location, so that no reply can choose where a token goes.
func (r reply) operationID() string {
	id := r.header.Get("X-Ms-Operation-Id")
	if to, err := url.Parse(r.header.Get("Location")); id == "" && err == nil && strings.HasSuffix(path.Dir(to.Path), "/operations") {
		id = path.Base(to.Path)
	}
	return strings.TrimSpace(id)
}

// Operate POSTs a call that Fabric may answer later, and returns its result, which call.Check judges.
// It polls as often as the service asks, or else at growing intervals up to longestPause.
func (c *Client) Operate(ctx context.Context, call Call, longestPause time.Duration) ([]byte, error) {
	call.longRunning = true
	r, err := c.do(ctx, call)
	if err != nil || r.status != http.StatusAccepted {
		return r.body, err
	}
	address := "/v1/operations/" + url.PathEscape(r.operationID())
	var state operationState
	poll := Call{API: call.API, Path: address, Quota: call.Quota, Check: state.read}
	for n, began := 1, time.Now(); time.Since(began) < longestOperation; n++ {
		pause := cmp.Or(RetryAfter(r.header), backOff(n, 500*time.Millisecond, max(longestPause, time.Millisecond)))
		if err := Sleep(ctx, min(pause, longestOperation)); err != nil {
			return nil, err
		}
		if r, err = c.do(ctx, poll); err != nil {
			return nil, err
		}
		switch strings.ToLower(state.Status) {
		case "succeeded":
			return c.Do(ctx, Call{API: call.API, Path: address + "/result", Quota: call.Quota, Check: call.Check})
		case "failed":
			code := Scrub(state.Error.Code, "")
			return nil, &Error{Call: call.String(), Code: code, Message: Scrub("the operation failed: "+code+" "+state.Error.Message, ""), verdict: verdictOn(code)}
		}
	}
	return nil, &Error{Call: call.String(), Message: "the operation did not finish in half an hour", verdict: ErrUnavailable}
}

type operationState struct {
	Status string `json:"status"`
	Error  struct {
		Code    string `json:"errorCode"`
		Message string `json:"message"`
	} `json:"error"`
}

func (s *operationState) read(body []byte) (err error) {
	if *s, err = Decode[operationState](body); err == nil && s.Status == "" {
		return errors.New("it has no status")
	}
	return err
}
