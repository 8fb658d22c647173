package simulator

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

// reply is a response and what then becomes of the connection. With no status,
// nothing is sent; with a status and a bad ending, half of the body is.
type reply struct {
	status int
	header http.Header
	body   []byte
	ending ending
}

type ending int

const (
	completed ending = iota
	hung
	dropped
)

func (r reply) with(name, value string) reply {
	if r.header == nil {
		r.header = http.Header{}
	}
	r.header.Set(name, value)
	return r
}

// sent returns the part of the body that reaches the client.
func (r reply) sent() []byte {
	if r.ending != completed {
		return r.body[:len(r.body)/2]
	}
	return r.body
}

func raw(status int, body []byte) reply {
	return reply{status: status, body: body}.with("Content-Type", "application/json; charset=utf-8")
}

func encode[T any](status int, value T) reply {
	body, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return reply{status: http.StatusInternalServerError, body: []byte(err.Error())}
	}
	return raw(status, body)
}

func ok[T any](value T) reply { return encode(http.StatusOK, value) }

// odata replies with a list in the envelope that Power BI uses.
func odata[T any](c *call, kind string, values []T) reply {
	return ok(struct {
		Context string `json:"@odata.context"`
		Values  []T    `json:"value"`
	}{c.origin() + "/v1.0/myorg/$metadata#" + kind, values})
}

type errorDetail struct {
	Code    string       `json:"code"`
	Message string       `json:"message,omitempty"`
	Inner   *errorDetail `json:"pbi.error,omitzero"`
}

// fail replies with an error in the shape of the service that was called.
func (c *call) fail(status int, code, message string) reply {
	switch c.service {
	case entra:
		return encode(status, struct {
			Code    string `json:"error"`
			Message string `json:"error_description"`
		}{code, message})
	case fabric:
		return encode(status, struct {
			RequestID string `json:"requestId"`
			Code      string `json:"errorCode"`
			Message   string `json:"message"`
			Retriable bool   `json:"isRetriable"`
		}{company.ID("request", c.now.String()), code, message, status == http.StatusTooManyRequests || status >= 500})
	}
	detail := errorDetail{Code: code, Message: message}
	if c.service == powerBI && message == "" {
		detail.Inner = &errorDetail{Code: code}
	}
	return encode(status, struct {
		Error errorDetail `json:"error"`
	}{detail})
}

func (c *call) invalid(err error) reply {
	return c.fail(http.StatusBadRequest, "InvalidRequest", err.Error())
}

func (c *call) notFound() reply { return c.fail(http.StatusNotFound, "PowerBIEntityNotFound", "") }

// throttle replies 429. A wait of zero leaves out Retry-After.
func (c *call) throttle(wait time.Duration) reply {
	seconds := int(math.Ceil(wait.Seconds()))
	message := "Too many requests."
	if seconds > 0 {
		message += fmt.Sprintf(" Retry in %d seconds.", seconds)
	}
	out := c.fail(http.StatusTooManyRequests, "RequestBlocked", message)
	if c.service == powerBI {
		out = encode(http.StatusTooManyRequests, struct {
			Message string `json:"message"`
		}{message})
	}
	if seconds > 0 {
		out = out.with("Retry-After", strconv.Itoa(seconds))
	}
	return out
}

func mapped[T, U any](list []T, convert func(T) U) []U {
	out := make([]U, len(list))
	for i, v := range list {
		out[i] = convert(v)
	}
	return out
}
