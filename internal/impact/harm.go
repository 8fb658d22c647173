package impact

import (
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/trace/fields"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// Effect is what the loss of a field or a source does to an item.
type Effect string

// The effects, mildest first.
const (
	// NotChecked is an item that could not be looked into, or that rests only on such items.
	NotChecked Effect = "not_checked"
	// FieldsNotChecked is a report or the like on an affected item. A scan does not say which fields it uses.
	FieldsNotChecked Effect = "fields_not_checked"
	// DataChanges covers other rows, other values, and data that goes stale behind a failed refresh.
	DataChanges  Effect = "data_changes"
	LosesField   Effect = "loses_field"
	FailsRefresh Effect = "fails_refresh"
)

func (e Effect) rank() int {
	return slices.Index([]Effect{NotChecked, FieldsNotChecked, DataChanges, LosesField, FailsRefresh}, e)
}

// hop is one place on the way from the change: an item, a query's step, or a field.
type hop struct {
	ref answer.Ref
	// in is the item that holds it, and nil for a database's table or column.
	in   *store.Item
	prev *hop
}

func (h *hop) then(in *store.Item, kind, name string) *hop {
	return &hop{answer.Ref{ID: in.ID, Kind: answer.Text(kind), Name: answer.Text(name)}, in, h}
}

func (h *hop) into(item *store.Item) *hop { return &hop{catalog.RefTo(item), item, h} }

func (h *hop) through(item *store.Item, steps []query.Step) *hop {
	for _, step := range steps {
		if step.Name != "" {
			h = h.then(item, "step", step.Query+"/"+step.Name)
		}
	}
	return h
}

func (h *hop) along(item *store.Item, nodes []fields.Node) *hop {
	for _, node := range nodes {
		h = h.then(item, string(node.Kind), node.String())
	}
	return h
}

func (h *hop) path() (path answer.Path) {
	for ; h != nil; h = h.prev {
		path = append(path, h.ref)
	}
	slices.Reverse(path)
	return path
}

// part is something in an item that others read: a table, or a column or measure of one.
type part struct {
	table, name string
	measure     bool
	// gone is false for a part that stays, with other data.
	gone bool
	// wide marks what follows from a table's rows changing or going stale. That reaches
	// nearly every field, so it is passed on but not listed, or it would bury what breaks.
	wide bool
}

// loss is what has become of a part.
type loss struct {
	part
	sure bool
	via  *hop
}

// harm is all that a change does to one item.
type harm struct {
	effect Effect
	// sure is false for an effect that is only possible. reached is false where only doubt led here.
	sure, reached bool
	reason        string
	via           *hop
	losses        []loss
	lossAt        map[part]int
	// opaque means that the item may lose more than losses says.
	opaque bool
	// fields are the parts of a model that are hit, each with its way here.
	fields []*hop
	// fates holds what becomes of a model's nodes, of every kind.
	fates map[fields.Node]fate
	// throughout is something that may reach whatever reads the model, whichever fields it uses.
	throughout *fate
	// report is what a report's definition showed, if one is held.
	report *checkedReport
	// changes counts what has been learnt, so that a cycle can tell when it has settled.
	changes int
}

// raise keeps the gravest effect, a sure one outranking any that is not.
func (h *harm) raise(effect Effect, sure bool, reason string, via *hop) {
	if h.effect == "" || sure && !h.sure || sure == h.sure && effect.rank() > h.effect.rank() {
		h.effect, h.sure, h.reason, h.via = effect, sure, reason, via
		h.reached = h.reached || sure || effect == FieldsNotChecked
		h.changes++
	}
}

func (h *harm) blind(reason string, via *hop) {
	h.raise(NotChecked, false, reason, via)
	if !h.opaque {
		h.opaque = true
		h.changes++
	}
}

func (h *harm) lost(p part) bool {
	_, known := h.lossAt[p]
	return known
}

// lose reports whether the loss is news.
func (h *harm) lose(l loss) bool {
	switch at, known := h.lossAt[l.part]; {
	case !known:
		h.lossAt[l.part] = len(h.losses)
		h.losses = append(h.losses, l)
	case l.sure && !h.losses[at].sure:
		h.losses[at] = l
	default:
		return false
	}
	h.changes++
	return true
}

func (h *harm) hit(l loss) {
	field := l.via
	if !l.wide && !slices.ContainsFunc(h.fields, func(known *hop) bool { return known.ref == field.ref }) {
		h.fields = append(h.fields, field)
	}
}

// route is the way to show: on from the effect to a measure, where there is one, since that is what reports use.
func (h *harm) route() *hop {
	for _, kind := range []answer.Text{"measure", "column"} {
		if at := slices.IndexFunc(h.fields, func(f *hop) bool { return f.ref.Kind == kind }); at >= 0 && h.sure {
			return h.fields[at]
		}
	}
	return h.via
}

func (h *harm) fieldNames() []string {
	names := make([]string, len(h.fields))
	for i, field := range h.fields {
		names[i] = string(field.ref.Name)
	}
	slices.Sort(names)
	return names
}
