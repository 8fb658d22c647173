package review

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/lang/m"
	"github.com/headwater-bi/headwater/internal/tabular"
)

type (
	modelPair  = drift.Pair[tabular.ModelDefinition]
	reportPair = drift.Pair[tabular.Report]
)

func (r *review) excerpts() bool { return r.before.excerpt || r.after.excerpt }

func (r *review) compare() error {
	models := drift.Pairs(r.before.Models, r.after.Models, func(m *tabular.ModelDefinition) tabular.Identity { return m.Identity })
	dataflows := drift.Pairs(r.before.Dataflows, r.after.Dataflows, func(d *tabular.Dataflow) tabular.Identity { return d.Identity })
	reports := drift.PairReports(r.before.Reports, r.after.Reports)
	if r.excerpts() && anyWhole(models) { // a stored model's only report need not be the project's
		reports = drift.PairsByIdentity(r.before.Reports, r.after.Reports, func(r *tabular.Report) tabular.Identity { return r.Identity })
	}
	if r.excerpts() && !anyWhole(models) && !anyWhole(dataflows) && !anyWhole(reports) && len(r.before.AllProblems())+len(r.after.AllProblems()) == 0 {
		return answer.Refuse("%s and %s have no model, report or dataflow in common; give the path of the one to compare", r.before.written, r.after.written)
	}
	for _, pair := range models {
		r.compareModel(pair, reports)
	}
	for _, pair := range dataflows {
		r.compareDataflow(pair)
	}
	for _, pair := range reports {
		r.compareReport(pair, models)
	}
	return nil
}

func anyWhole[T any](pairs []drift.Pair[T]) bool {
	return slices.ContainsFunc(pairs, func(p drift.Pair[T]) bool { return p.Before != nil && p.After != nil })
}

// add takes in a comparison of one item. locate finds the file of a change that is not in a report.
func (r *review) add(name string, result drift.Result, locate func(*Row)) {
	for _, change := range result.Changes {
		row := Row{Change: change, Item: name}
		if report := change.Report; report != nil {
			v := r.after
			if !slices.Contains(v.Reports, report) {
				v = r.before
			}
			row.Item = report.Name
			row.Location = v.locate(cmp.Or(change.Place, placeOfReport(report)))
		} else if locate != nil {
			locate(&row)
		}
		r.Rows = append(r.Rows, row)
	}
	for _, u := range result.NotCompared {
		gap := answer.Gap{Kind: GapNotCompared, Reason: u.Reason}
		if u.Blind {
			gap = answer.Gap{Kind: GapNotChecked, Reason: name + ": " + u.Reason}
		}
		r.Gaps = append(r.Gaps, gap)
	}
	for _, ignored := range result.Ignored {
		if i := slices.IndexFunc(r.Summary.Ignored, func(known drift.Ignored) bool { return known.What == ignored.What }); i >= 0 {
			r.Summary.Ignored[i].Count += ignored.Count
		} else {
			r.Summary.Ignored = append(r.Summary.Ignored, ignored)
		}
	}
}

func placeOfReport(report *tabular.Report) tabular.Place {
	if report.Format == "paginated" {
		return tabular.Place{File: report.Path}
	}
	return tabular.Place{File: path.Join(report.Path, "definition.pbir")}
}

// presence records an item that only one version has, unless the other may merely not show it.
func (r *review) presence(kind string, item tabular.Identity, place tabular.Place, in *version) {
	row := Row{Item: item.Name, Change: drift.Change{
		Change: drift.Added, Kind: kind, Name: item.Name, Label: item.Name, Direct: true, Severity: drift.Safe, Reason: "It is new.",
	}}
	other := r.before
	if in == r.before {
		other = r.after
		row.Change.Change, row.Severity, row.Reason = drift.Removed, drift.Breaking, "Cannot tell who uses it."
	}
	if r.excerpts() || slices.ContainsFunc(other.Problems, func(p tabular.Problem) bool { return strings.HasPrefix(item.Path+"/", p.File+"/") }) {
		return
	}
	if at := other.pathElsewhere(kind, item); at != "" {
		r.gap(GapNotChecked, "the %s %s is at %s in %s, so it may have moved, and was not compared; give a folder that holds both places", kind, item.Name, at, other.written)
		return
	}
	row.Location = in.locate(place)
	r.Rows = append(r.Rows, row)
}

// pathElsewhere finds an item in another folder of a revision, by its id or name.
func (v *version) pathElsewhere(kind string, item tabular.Identity) string {
	if v.elsewhere == nil {
		return ""
	}
	known := map[string][]tabular.Identity{}
	for _, m := range v.elsewhere.Models {
		known["model"] = append(known["model"], m.Identity)
	}
	for _, r := range v.elsewhere.Reports {
		known["report"] = append(known["report"], r.Identity)
	}
	for _, d := range v.elsewhere.Dataflows {
		known["dataflow"] = append(known["dataflow"], d.Identity)
	}
	for _, other := range known[kind] {
		if item.LogicalID != "" && other.LogicalID == item.LogicalID || estate.SameName(other.Name, item.Name) {
			return other.Path
		}
	}
	return ""
}

// placeOfModel is the file of some table, since a folder cannot be annotated.
func placeOfModel(m *tabular.ModelDefinition) tabular.Place {
	file := ""
	for _, place := range m.Places {
		if file == "" || place.File < file {
			file = place.File
		}
	}
	if folder, _, ok := strings.Cut(file, "definition/"); ok && m.Format == "tmdl" {
		file = folder + "definition/model.tmdl"
	}
	return tabular.Place{File: cmp.Or(file, m.Path)}
}

func (r *review) compareModel(pair modelPair, reports []reportPair) {
	first := len(r.Rows)
	switch {
	case pair.Before == nil:
		r.presence("model", pair.After.Identity, placeOfModel(pair.After), r.after)
		if !r.excerpts() { // its reports may name what it lacks
			after := r.after.side(pair.After, pair.After)
			r.add(pair.After.Name, drift.Compare(drift.Side{Model: after.Model}, after), nil)
		}
		return
	case pair.After == nil:
		r.presence("model", pair.Before.Identity, placeOfModel(pair.Before), r.before)
		if len(r.Rows) == first {
			return
		}
	default:
		before, after := r.before.side(pair.Before, pair.After), r.after.side(pair.After, pair.Before)
		r.lendReports(&before, &after, reports)
		r.add(cmp.Or(pair.After.Name, pair.Before.Name), drift.Compare(before, after), func(row *Row) { r.locateInModel(row, pair) })
	}
	r.changed = append(r.changed, changedItem{estate.Model, pair.Before.Identity, first, len(r.Rows), pair.After == nil})
}

func (v *version) side(model, other *tabular.ModelDefinition) drift.Side {
	side := drift.Side{Model: model.Model, Logic: v.logic, OtherReaders: v.otherReaders, MaskDAX: catalog.MaskDAX}
	for _, report := range v.Reports {
		if report.Model.Path == model.Path {
			side.Reports = append(side.Reports, report)
		}
	}
	// What could not be read, or names its model only by an id, may be a report on this model.
	side.OtherReaders = side.OtherReaders || len(v.Problems) > 0 || slices.ContainsFunc(v.Reports, func(r *tabular.Report) bool {
		return r.Model.Path == "" && (len(r.Problems) > 0 || r.Model.Name == "" && (r.Format != "paginated" || r.Model.ID != ""))
	})
	if len(model.Problems) > 0 {
		side.Unread = func(part tabular.PartName) bool {
			file := path.Base(other.Places[part].File)
			return file == "." || model.Format != other.Format || model.Format != "tmdl" ||
				slices.ContainsFunc(model.Problems, func(p tabular.Problem) bool { return path.Ext(p.File) == "" || path.Base(p.File) == file })
		}
	}
	return side
}

// lendReports lets the reports that only one version shows stand for the other's too, since they go on existing.
func (r *review) lendReports(before, after *drift.Side, reports []reportPair) {
	if !r.excerpts() {
		return
	}
	for _, pair := range reports {
		if pair.After == nil && slices.Contains(before.Reports, pair.Before) {
			after.Reports = append(after.Reports, pair.Before)
		} else if pair.Before == nil && slices.Contains(after.Reports, pair.After) {
			before.Reports = append(before.Reports, pair.After)
		}
	}
}

// locateInModel puts what was removed at its table, or where it was if that has gone too.
func (r *review) locateInModel(row *Row, pair modelPair) {
	table := tabular.PartName{Kind: "table", Table: row.Part.Table, Name: row.Part.Table}
	switch place, was := cmp.Or(pair.After.Places[row.Part], pair.After.Places[table]), pair.Before.Places[row.Part]; {
	case place.File != "" && r.after.storedID == "":
		row.Location = r.after.locate(place)
	case was.File != "" && r.before.storedID == "":
		row.Location = r.before.locate(was)
	default:
		row.Location = r.after.locate(placeOfModel(pair.After))
	}
}

func (r *review) compareDataflow(pair drift.Pair[tabular.Dataflow]) {
	first := len(r.Rows)
	switch {
	case pair.Before == nil:
		r.presence("dataflow", pair.After.Identity, tabular.Place{File: pair.After.File}, r.after)
	case pair.After == nil:
		r.presence("dataflow", pair.Before.Identity, tabular.Place{File: pair.Before.File}, r.before)
	default:
		r.gap(GapNotCompared, "of a dataflow only the queries are compared, and not its settings or its list of entities")
		result := drift.Compare(drift.Side{Mashup: pair.Before.Mashup}, drift.Side{Mashup: pair.After.Mashup})
		r.add(pair.After.Name, result, func(row *Row) { row.Location = r.after.locate(placeOfQuery(pair.After, row.Part.Name)) })
	}
	if pair.Before != nil {
		r.changed = append(r.changed, changedItem{estate.Dataflow, pair.Before.Identity, first, len(r.Rows), true})
	}
}

// placeOfQuery has a line only where the file is the section document itself.
func placeOfQuery(d *tabular.Dataflow, name string) tabular.Place {
	place := tabular.Place{File: d.File}
	if strings.EqualFold(path.Ext(d.File), ".pq") {
		section, _ := m.ParseSection(d.Mashup)
		if i := slices.IndexFunc(section.Members, func(member m.Member) bool { return member.Name == name }); i >= 0 {
			place.Line, _ = m.Position(d.Mashup, section.Members[i].Text.Start)
		}
	}
	return place
}
