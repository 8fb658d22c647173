package sources

import (
	"context"
	"fmt"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/usage"
)

// The verdicts, in the order of the rows.
const (
	move   = "move"
	ask    = "ask"
	retire = "retire"
)

// Verdicts counts the items to move, to ask their owners about, and to retire.
type Verdicts struct {
	Move   int `json:"move"`
	Ask    int `json:"ask"`
	Retire int `json:"retire"`
}

func (v *Verdicts) count(verdict string) {
	switch verdict {
	case move:
		v.Move++
	case ask:
		v.Ask++
	default:
		v.Retire++
	}
}

// Ruling is what clean-up makes of an item. With neither mark, its use is unknown.
type Ruling struct {
	InUse, Retire bool
	// Reason is a clause, to follow a name or stand in a cell.
	Reason string
}

// Cleanup rules on items by id, over some days. It is handed in because clean-up is a later layer.
type Cleanup func(ctx context.Context, s catalog.Scope, days int, ids []string) (map[string]Ruling, error)

const (
	// quietDays without use make a used item worth a question.
	quietDays = 30
	// staleDays is how far the log may lag behind the scan and still show that an item is unused.
	staleDays = 7
)

// judge gives verdicts. It never retires what clean-up would not.
type judge struct {
	meter
	uses map[*node]usage.Use
	// rulings are for the items with no use.
	rulings map[string]Ruling
}

func (q *inquiry) judge(ctx context.Context, cleanup Cleanup) (j judge, err error) {
	if j.meter, err = q.meter(ctx); err != nil {
		return j, err
	}
	j.uses = make(map[*node]usage.Use, len(q.items))
	var unused []string
	for n := range q.from {
		if j.uses[n] = j.use(n); j.uses[n].Last.IsZero() {
			unused = append(unused, n.ID)
		}
	}
	if len(unused) > 0 {
		j.rulings, err = cleanup(ctx, q.Scope, q.Days, unused)
	}
	return j, err
}

// verdict weighs an item together with everything that depends on it.
func (j judge) verdict(n *node) (verdict, reason string) {
	switch u := j.uses[n]; {
	case u.Last.IsZero():
		return j.unused(n)
	case u.Last.Before(j.Through.AddDate(0, 0, -quietDays)):
		return ask, "last used on " + u.Last.Format(time.DateOnly)
	case u.Readers == 1 && u.Others() == 0:
		return ask, "only one person reads it"
	case u.Readers == 0:
		return move, "it is in use, though the log does not say by whom"
	default:
		return move, "used by " + answer.Count(u.Readers, "person")
	}
}

// unused looks at each dependant's ruling too, since queries can show dependants that clean-up does not follow.
func (j judge) unused(n *node) (verdict, reason string) {
	served := j.tenant.downstream(n)
	because := func(item *node) string {
		if item == n {
			return j.rulings[n.ID].Reason
		}
		return j.name(item, n) + " depends on it: " + j.rulings[item.ID].Reason
	}
	for _, item := range served {
		if j.rulings[item.ID].InUse {
			return move, because(item)
		}
	}
	for _, item := range served {
		if !j.rulings[item.ID].Retire {
			return ask, because(item)
		}
	}
	quiet := j.rulings[n.ID].Reason
	if j.Through.AddDate(0, 0, staleDays).Before(j.tenant.View.Observed) {
		return ask, quiet + ", but the log ends on " + j.Last.Format(time.DateOnly)
	}
	for _, item := range served {
		if item.Trusted() {
			return ask, fmt.Sprintf("%s, but %s is certified", quiet, j.name(item, n))
		}
	}
	return retire, quiet
}

func (j judge) name(item, subject *node) string {
	if item == subject {
		return "it"
	}
	return catalog.Describe(item.Item, j.tenant.workspaces)
}
