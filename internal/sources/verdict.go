package sources

import (
	"fmt"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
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

const (
	// quietDays without use make a used item worth a question.
	quietDays = 30
	// staleDays is how far the log may lag behind the scan and still show that an item is unused.
	staleDays = 7
)

// judge gives verdicts.
type judge struct {
	meter
	consumers map[string][]estate.Consumer
}

// verdict weighs an item together with everything that depends on it.
func (j judge) verdict(n *node, u usage.Use) (verdict, reason string) {
	served := j.tenant.walk([]*node{n}, false, below, nil)
	for _, item := range served {
		if consumers := j.consumers[item.ID]; len(consumers) > 0 {
			return move, fmt.Sprintf("%s depends on %s", consumers[0], j.name(item, n))
		}
	}
	switch {
	case u.Last.IsZero():
		return j.unused(n, served)
	case u.Last.Before(j.Through.AddDate(0, 0, -quietDays)):
		return ask, "last used on " + u.Last.Format(time.DateOnly)
	case u.Readers == 1 && u.Others() == 0:
		return ask, "only one person reads it"
	case u.Readers == 0:
		return move, "it is in use, though the log does not say by whom"
	}
	return move, "used by " + answer.Count(u.Readers, "person")
}

func (j judge) unused(n *node, served []*node) (verdict, reason string) {
	if j.Collected == 0 {
		return ask, "no day of activity is fully collected, so its use is unknown"
	}
	quiet := fmt.Sprintf("unused in the %s collected", answer.Count(j.Collected, "day"))
	switch {
	case !j.Whole():
		return ask, quiet + ", but other days are missing or cannot show it"
	case j.Through.AddDate(0, 0, staleDays).Before(j.tenant.View.Observed):
		return ask, quiet + ", but those end on " + j.Last.Format(time.DateOnly)
	case j.tenant.Incomplete():
		return ask, quiet + ", but some workspaces have not been scanned"
	}
	for _, item := range j.tenant.counted(served) {
		if objection := j.objection(item); objection != "" {
			return ask, fmt.Sprintf("%s, but %s %s", quiet, j.name(item, n), objection)
		}
	}
	return retire, quiet
}

// objection says why a lack of use is not enough to retire an item.
func (j judge) objection(n *node) string {
	own := j.Own(n.ID)
	switch {
	case n.Created.After(j.First):
		return "was made on " + n.Created.Format(time.DateOnly)
	case n.Modified.After(j.First) || own.Edits+own.Publishes > 0:
		return "was changed in that time"
	case n.Trusted():
		return "is certified"
	case !slices.Contains([]estate.Kind{estate.Dataflow, estate.Model, estate.Report, estate.Dashboard}, n.Kind):
		return "can be read in ways that the log does not show"
	}
	return ""
}

func (j judge) name(item, subject *node) string {
	if item == subject {
		return "it"
	}
	return catalog.Describe(item.Item, j.tenant.workspaces)
}
