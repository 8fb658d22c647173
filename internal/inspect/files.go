package inspect

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// Files inspects the models, reports and dataflows at a path. It needs no store.
func Files(ctx context.Context, path string) (*Inspection, error) {
	p, err := project.Open(path)
	if err != nil {
		return nil, &answer.Refusal{Reason: err}
	}
	in := &Inspection{}
	for _, problem := range p.AllProblems() {
		kind := catalog.GapUnreadRecord
		if problem.Reason == project.CompressedModel {
			kind = "format_not_read"
		}
		in.Gaps = append(in.Gaps, answer.Gap{Kind: kind, Subject: answer.Text(problem.File), Reason: "In " + problem.String() + "."})
	}
	thin := slices.DeleteFunc(slices.Clone(p.Reports), func(r *tabular.Report) bool { return r.Model.Path != "" })
	around := surroundings{chained: modelsRead(p), beside: project.ReportsBeside(p)}
	for _, r := range thin {
		if couldShare(p, r) {
			found := newStray(r, r.ItemID, fmt.Sprintf(`the report "%s"`, r.Name))
			found.anywhere = r.Model.Name == ""
			around.strays = append(around.strays, found)
		}
	}
	for _, d := range p.Models {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		in.add(subjectIn(p, d, around))
	}
	for _, r := range thin {
		in.addThin(r)
	}
	for _, d := range p.Dataflows {
		in.addDataflow(shownPath(p, d.Path), d)
	}
	if in.Summary.Unused > 0 {
		in.Gaps = append(in.Gaps, answer.Gap{Kind: "outside_readers", Reason: catalog.Sentence(`"unused" holds for the %s read here. `+
			"Other reports, Excel and other models may use the same fields; headwater fields checks a whole tenant", answer.Count(len(p.Reports)-len(thin)+len(around.beside), "report"))})
	}
	in.finish(len(p.Models)+len(thin)+len(p.Dataflows) > 1)
	return in, nil
}

// shownPath calls an item after its folder, file or package.
func shownPath(p *tabular.Project, item string) string {
	switch {
	case item == ".":
		return filepath.Base(p.Root)
	case strings.EqualFold(path.Base(item), "DataModelSchema") && path.Dir(item) != ".":
		return path.Dir(item)
	}
	return item
}

// surroundings is what may use a project's models besides their own reports.
type surroundings struct {
	chained map[string]string
	beside  []*tabular.Report
	strays  []stray
}

func subjectIn(p *tabular.Project, d *tabular.ModelDefinition, around surroundings) *subject {
	s := &subject{InModel: InModel{Model: shownPath(p, d.Path), ModelID: answer.Text(d.ItemID)}, ModelDefinition: d}
	for i, r := range slices.Concat(p.Reports, around.beside) {
		if r.Model.Path == d.Path {
			s.reports = append(s.reports, reader{Report: r, name: r.Name, unasked: i >= len(p.Reports)})
		}
	}
	s.doubtStrays(around.strays, d.Name)
	if len(s.reports) == 0 {
		s.doubt("no report on it was given")
	}
	if !d.Model.RelationshipsKnown && len(d.Problems) == 0 {
		s.doubt("only a part of the model was given")
	}
	if other := around.chained[strings.ToLower(d.Name)]; other != "" {
		s.doubt("%s reads it", other)
	}
	for _, problem := range p.Problems {
		if problem.Reason != project.CompressedModel {
			s.doubt("%s could not be read", problem.File)
			break
		}
	}
	return s
}

// couldShare reports whether a report that is linked to no model here reads one that is not its own.
func couldShare(p *tabular.Project, r *tabular.Report) bool {
	hasOwnModel := slices.ContainsFunc(p.Problems, func(problem tabular.Problem) bool {
		return problem.Reason == project.CompressedModel && problem.File == path.Dir(r.Path)
	})
	readsNoModel := r.Format == "paginated" && r.Model == tabular.ModelLink{} && len(r.Problems)+len(allUses(r)) == 0
	return !hasOwnModel && !readsNoModel
}

// modelsRead maps the name of each model that a model or dataflow here reads, in lower case, to that reader in words.
func modelsRead(p *tabular.Project) map[string]string {
	read := map[string]string{}
	note := func(origin query.Origin, kind, name string) {
		if origin.Connector == "analysisservices" {
			read[strings.ToLower(origin.Database)] = fmt.Sprintf(`the %s "%s"`, kind, name)
		}
	}
	for _, d := range p.Dataflows {
		queries := query.ParseSection(d.Mashup)
		for _, name := range queries.Names() {
			for _, origin := range queries.Trace(name).Origins {
				note(origin, "dataflow", d.Name)
			}
		}
	}
	if len(p.Models) < 2 {
		return read
	}
	for _, d := range p.Models {
		for _, r := range trace.Summarise(d.Model).Reads {
			note(r.Origin, "model", d.Name)
		}
	}
	return read
}
