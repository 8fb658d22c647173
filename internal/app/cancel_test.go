package app_test

import (
	"context"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// fuse is a context that is cancelled once it has been looked at so many times.
type fuse struct {
	context.Context
	cancel func()
	left   atomic.Int64
}

func (f *fuse) burn() {
	if f.left.Add(-1) == 0 {
		f.cancel()
	}
}

func (f *fuse) Done() <-chan struct{} { f.burn(); return f.Context.Done() }
func (f *fuse) Err() error            { f.burn(); return f.Context.Err() }

// A question that is cut short must fail, since half an answer reads as "nothing is affected".
func TestACancelledQuestionFailsOrIsWhole(t *testing.T) {
	c := openCanary(t, storetest.SQLite)
	c.rescan(1, `"Amount"`, `"Quantity"`)
	c.rescan(2)
	for _, q := range app.Questions() {
		queries := []string{"item=orders&target=orders&text=o&request=R-1"}
		if slices.ContainsFunc(q.NewParams().Fields, func(p app.Param) bool { return p.Name == "field" }) {
			queries = append(queries, "item=orders&field=[Total]", "item=live")
		}
		if q.Name == "impact" {
			queries = append(queries, "source=dbo.Sales")
		}
		for _, form := range q.Forms {
			for _, query := range queries {
				// A date keeps the question from memory, so that each step reads the store.
				call := app.Call{Name: q.Name, Form: form.Switch, Values: callOf("?" + query).Values, AsOf: canaryDay.AddDate(0, 0, 3)}
				c.cancelThroughout(call)
			}
		}
	}
}

var moment = regexp.MustCompile(`\d\d:\d\d[:.\d]*`)

func (c canaryTenant) cancelThroughout(call app.Call) {
	ask := func(looks int64) (said string, used int64, err error) {
		f := new(fuse)
		f.Context, f.cancel = context.WithCancel(c.Context())
		defer f.cancel()
		f.left.Store(looks)
		reply, err := c.Ask(f, viewer.Operator(), call)
		if err == nil {
			said = moment.ReplaceAllString(c.written(reply), "")
		}
		return said, looks - f.left.Load(), err
	}
	whole, looks, _ := ask(0)
	const points = 15
	for at := int64(1); at <= looks; at += 1 + looks/points {
		if got, _, err := ask(at); err == nil && got != whole {
			c.Errorf("%+v, cancelled at %d of %d, gives %s, want %s", call, at, looks, got, whole)
		}
	}
}
