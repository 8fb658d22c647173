package api

import (
	"errors"
	"log/slog"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/route"
)

const mediaProblem = "application/problem+json"

// problem is an error as RFC 9457 has it. With no type, its status says what kind it is.
type problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Candidates are the items that could have been meant, and Choices anything else that could.
	Candidates []answer.Candidate `json:"candidates,omitempty"`
	Choices    []string           `json:"choices,omitempty"`
}

func (p *problem) Error() string { return p.Detail }

func (p *problem) write(w http.ResponseWriter) {
	p.Title = http.StatusText(p.Status)
	body, _ := json.Marshal(p, jsontext.AllowInvalidUTF8(true), jsontext.EscapeForHTML(true)) // text and numbers cannot fail
	send(w, p.Status, mediaProblem, append(body, '\n'))
}

// Refuse implements route.Face.
func (*face) Refuse(w http.ResponseWriter, _ *http.Request, p route.Problem) {
	(&problem{Status: p.Status, Detail: p.Detail}).write(w)
}

// handle turns an error into a problem. The cause of a failure can name files and hosts, so only the log gets it.
func (*face) handle(serve func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := serve(w, r)
		if err == nil {
			return
		}
		p := problemOf(err)
		if p.Status == http.StatusInternalServerError && r.Context().Err() == nil {
			slog.ErrorContext(r.Context(), "an API request failed", "path", r.URL.Path, "error", err)
		}
		p.write(w)
	})
}

func problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	refusal, refused := errors.AsType[*answer.Refusal](err)
	p := &problem{Detail: err.Error()}
	switch {
	case errors.Is(err, app.ErrForbidden):
		p.Status = http.StatusForbidden
	case errors.Is(err, app.ErrNotFound):
		p.Status = http.StatusNotFound
	case errors.Is(err, app.ErrAmbiguous), errors.Is(err, approval.ErrStale):
		p.Status = http.StatusConflict
	case refused:
		p.Status = http.StatusBadRequest
	default:
		p.Status, p.Detail = http.StatusInternalServerError, "Headwater failed to answer; the server's log says why."
	}
	if refused {
		if p.Candidates = refusal.Candidates; p.Candidates == nil {
			p.Choices = refusal.Choices
		}
	}
	return p
}
