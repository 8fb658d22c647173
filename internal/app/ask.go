package app

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// ErrForbidden is returned when the viewer's role does not allow what was asked.
var ErrForbidden = errors.New("your role does not allow this")

// Call is a question with its parameters, as an address carries them.
type Call struct {
	// Name is the question's, and Form the switch of one of its forms.
	Name, Form string
	Values     url.Values
	AsOf       time.Time
}

// Ask answers a question with what the viewer may see.
func (a *App) Ask(ctx context.Context, v viewer.Viewer, c Call) (answer.Reply, error) {
	questions := Questions()
	at := slices.IndexFunc(questions, func(q Question) bool { return q.Name == c.Name })
	if at < 0 {
		return nil, answer.Refuse("there is no question %q", c.Name)
	}
	q := questions[at]
	if at = slices.IndexFunc(q.Forms, func(f Form) bool { return f.Switch == c.Form }); at < 0 {
		return nil, answer.Refuse("%s has no form %q", c.Name, c.Form)
	}
	if !v.Role.Includes(q.Forms[at].Role()) {
		return nil, ErrForbidden
	}
	params := q.NewParams()
	if err := params.Fill(c.Values); err != nil {
		return nil, err
	}
	scope, err := a.Scope(ctx, c.AsOf)
	if err != nil {
		return nil, err
	}
	return q.Forms[at].Ask(ctx, scope, params)
}

// Role is the least that may ask the form.
func (f Form) Role() viewer.Role { return viewer.Administrator }

// Fill sets the parameters that the values name.
func (p *Params) Fill(values url.Values) (err error) {
	for _, field := range p.Fields {
		switch text := values.Get(field.Name); {
		case text == "":
		case field.Flag != nil:
			*field.Flag, err = strconv.ParseBool(text)
		case field.Number != nil:
			*field.Number, err = strconv.Atoi(text)
		default:
			*field.Text = text
		}
		if err != nil {
			return answer.Refuse("%s cannot be %q", field.Name, values.Get(field.Name))
		}
	}
	return nil
}
