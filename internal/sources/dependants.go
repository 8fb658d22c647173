package sources

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
)

// Dependant is an item that reads the chosen sources, itself or through others.
type Dependant struct {
	Verdict string `json:"verdict" table:"Verdict"`
	catalog.Entry
	Readers  *int        `json:"readers" table:"Readers"`
	LastUsed answer.Time `json:"last_used"`
	Reason   string      `json:"reason" table:"Why"`
	// Notes puts the marks below into words.
	Notes  []string `json:"notes" table:"Notes,omitempty"`
	Direct bool     `json:"direct"`
	// Mixed marks an item that also reads sources that were not chosen.
	Mixed bool `json:"mixed"`
	// HandWrittenSQL is about the item's own queries to the chosen sources. It is unknown if they are not held.
	HandWrittenSQL *bool `json:"hand_written_sql"`
	New            *bool `json:"new"`
	// Path runs from the source to the item.
	Path answer.Path `json:"path"`
}

// Dependants sorts what depends on the chosen sources into move, ask and retire.
func Dependants(ctx context.Context, s catalog.Scope, p Params, cleanup Cleanup) (a answer.Answer[Summary, Dependant], err error) {
	q, err := inquire(ctx, s, p)
	if err != nil {
		return a, err
	}
	j, err := q.judge(ctx, cleanup)
	if err != nil {
		return a, err
	}
	rows, verdicts := make([]Dependant, len(q.items)), &Verdicts{}
	for i, n := range q.items {
		rows[i] = q.dependant(n, j)
		verdicts.count(rows[i].Verdict)
	}
	order := []string{move, ask, retire}
	slices.SortFunc(rows, func(x, y Dependant) int {
		return cmp.Or(slices.Index(order, x.Verdict)-slices.Index(order, y.Verdict), x.Compare(&y.Entry))
	})
	if q.summary.Verdicts = verdicts; verdicts.Retire > 0 {
		q.gap("unlogged_use", "", "The log cannot show readers of public links, of files already exported, or of a dataflow from outside Power BI; tell the owner before retiring anything.")
	}
	return reply(q, rows, fmt.Sprintf("move %s, ask about %s and retire %s",
		answer.Number(verdicts.Move), answer.Number(verdicts.Ask), answer.Number(verdicts.Retire))), nil
}

func (q *inquiry) dependant(n *node, j judge) Dependant {
	audience := j.audience(j.uses[n])
	d := Dependant{
		Entry: q.entry(n), Readers: audience.Readers, LastUsed: audience.LastUsed,
		Direct: q.from[n] == nil, Mixed: q.mixed(n), HandWrittenSQL: q.handWritten(n), Path: q.path(n),
	}
	d.Verdict, d.Reason = j.verdict(n)
	if q.summary.New != nil {
		d.New = new(q.attached[n.ID])
	}
	if q.attached[n.ID] {
		d.Notes = append(d.Notes, "new")
	}
	if d.Mixed && n.Kind.Rank() <= estate.Model.Rank() {
		d.Notes = append(d.Notes, "mixed sources")
	}
	if d.HandWrittenSQL != nil && *d.HandWrittenSQL {
		d.Notes = append(d.Notes, "hand-written SQL")
	}
	if !d.Direct {
		d.Notes = append(d.Notes, "via "+d.Path[max(len(d.Path)-2, 0)].String())
	}
	return d
}

func (r *reach) mixed(n *node) bool {
	for _, holder := range r.walk([]*node{n}, false, above, nil) {
		for _, read := range holder.reads {
			// A lakehouse that the chosen source fills is a step on the way.
			onTheWay := read.inward || read.fabric && r.holds(holder)
			if !r.isChosen[read.source] && !onTheWay {
				return true
			}
		}
	}
	return false
}

func (r *reach) handWritten(n *node) *bool {
	native := slices.ContainsFunc(n.reads, func(read read) bool { return read.native && r.isChosen[read.source] })
	if !native && r.from[n] == nil && (n.queries == nil || n.queries.unresolved) {
		return nil
	}
	return &native
}

func (r *reach) path(n *node) answer.Path {
	path := answer.Path{catalog.RefTo(n.Item)}
	for r.from[n] != nil {
		if n = r.from[n]; !n.System {
			path = append(path, catalog.RefTo(n.Item))
		}
	}
	src := n.reads[slices.IndexFunc(n.reads, func(read read) bool { return r.isChosen[read.source] })]
	path = append(path, answer.Ref{ID: src.id, Kind: answer.Text(estate.Source), Name: answer.Text(src.label())})
	slices.Reverse(path)
	return path
}
