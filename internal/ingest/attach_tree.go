package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// stageTree takes each item of a project apart from the others, as it will be stored.
func (d *definitionImport) stageTree(ctx context.Context, from source, items []project.Item, p *tabular.Project) error {
	// A dataflow's model.json is read as the admin reply that it is.
	items = slices.DeleteFunc(slices.Clone(items), func(i project.Item) bool {
		return i.Kind == project.Dataflow && strings.EqualFold(path.Ext(i.Path), ".json")
	})
	if len(items) == 0 && from.named == "" {
		return nil
	}
	if from.named == "" {
		d.projects[absolute(from.path)] = true
	}
	var found []*foundDefinition
	for _, item := range items {
		d.own(from, item)
		for _, f := range definedBy(item, p) {
			f.Origin = path.Join(from.path, item.Path)
			if f.failure == "" {
				f.load(from, item)
			}
			f.At, f.DatedBy = d.date(ctx, from, item, f.Origin)
			found = append(found, f)
		}
	}
	pairReports(found)
	for _, problem := range p.Problems {
		problem.File = path.Join(from.path, problem.File)
		d.gaps = append(d.gaps, answer.Gap{Kind: GapSkippedFile, Reason: fmt.Sprintf("Not read: %s.", problem)})
	}
	return d.add(from, found)
}

// add keeps a definition once, however many paths lead to it.
func (d *definitionImport) add(from source, found []*foundDefinition) error {
	switch {
	case from.named == "":
	case len(found) == 0:
		return answer.Refuse("%s: %w", from.named, project.ErrNothing)
	case !slices.ContainsFunc(found, func(f *foundDefinition) bool { return f.failure == "" }):
		return answer.Refuse("%s: %s", from.named, found[0].failure)
	}
	for _, f := range found {
		if !slices.ContainsFunc(d.found, func(other *foundDefinition) bool { return other.Origin == f.Origin && other.Kind == f.Kind }) {
			d.found = append(d.found, f)
		}
	}
	return nil
}

// own keeps the walk from an item's files. Its folder may hold scans too.
func (d *definitionImport) own(from source, item project.Item) {
	names := slices.Clone(item.Files)
	if !slices.Contains(item.Files, item.Path) {
		entries, _ := fs.ReadDir(from.FS, item.Path) // its files have just been listed
		for _, entry := range entries {
			if isItemPart(strings.ToLower(entry.Name())) {
				names = append(names, path.Join(item.Path, entry.Name()))
			}
		}
	}
	for _, name := range names {
		d.owned[absolute(path.Join(from.path, name))] = true
	}
}

func isItemPart(name string) bool {
	return strings.HasSuffix(name, "diagramlayout.json") ||
		slices.Contains([]string{".pbi", "definition", "staticresources", "customvisuals", "daxqueries", "tmdlscripts", "copilot", "mobilestate.json"}, name)
}

// definedBy picks from a project what one item defines: for a template, both a model and a report.
func definedBy(item project.Item, p *tabular.Project) (found []*foundDefinition) {
	add := func(kind estate.Kind, identity tabular.Identity, problems []tabular.Problem) *foundDefinition {
		found = append(found, &foundDefinition{Definition: Definition{Kind: kind}, identity: identity, problems: problems})
		return found[len(found)-1]
	}
	isPackage := item.Kind == project.Package
	defines := func(kind project.Kind, at string) bool {
		return item.Kind == kind && at == item.Path || isPackage && path.Dir(at) == item.Path
	}
	for _, m := range p.Models {
		if defines(project.Model, m.Path) {
			add(estate.Model, m.Identity, m.Problems)
		}
	}
	for _, r := range p.Reports {
		if defines(project.Report, r.Path) {
			f := add(estate.Report, r.Identity, r.Problems)
			f.link, f.paginated = r.Model, r.Format == "paginated"
		}
	}
	for _, dataflow := range p.Dataflows {
		if defines(project.Dataflow, dataflow.Path) {
			add(estate.Dataflow, dataflow.Identity, dataflow.Problems)
		}
	}
	if len(found) == 0 {
		kind := estate.Kind(item.Kind)
		if isPackage {
			kind = estate.Report
		}
		add(kind, item.Identity, nil).failure = whyUnread(item, p)
	}
	return found
}

func whyUnread(item project.Item, p *tabular.Project) string {
	for _, problem := range p.Problems {
		if problem.File == item.Path || strings.HasPrefix(problem.File, item.Path+"/") {
			return problem.Reason
		}
	}
	return "nothing in it could be read"
}

// load copies an item's files out of the tree. If it cannot, the definition has failed.
func (f *foundDefinition) load(from source, item project.Item) {
	var err error
	switch {
	case len(item.Problems) > 0:
		// Stored without the file, the definition would pass for whole.
		err = errors.New(item.Problems[0].String())
	case item.Kind == project.Package:
		f.Files, err = packageFiles(from, item.Path, f.Kind)
	default:
		f.Files, err = itemFiles(from, item)
	}
	if err == nil && f.Kind != estate.Dataflow {
		if f.packed, err = readyDefinition(f.Kind, f.Files); err == nil {
			f.Files, f.packed.LogicalID, f.problems = nil, storable(f.identity.LogicalID), f.packed.problems
		}
	}
	if err != nil {
		f.failure = err.Error()
	}
}

// itemFiles names the files from the item's own folder, so that where a project lies is no part of its content.
func itemFiles(from source, item project.Item) (DefinitionFiles, error) {
	dir := item.Path
	if slices.Contains(item.Files, item.Path) {
		dir = path.Dir(item.Path)
	}
	files := DefinitionFiles{}
	var total int64
	for _, name := range item.Files {
		inside := strings.TrimPrefix(name, dir+"/")
		if !isEvidence(inside) {
			continue
		}
		info, err := fs.Stat(from.FS, name)
		if err != nil {
			return nil, err
		}
		if total += info.Size(); total > project.MaxFile {
			return nil, errDefinitionTooLarge
		}
		if files[inside], err = fs.ReadFile(from.FS, name); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// pairReports joins each report to the definition of its model: by path, or by the name in its connection.
func pairReports(found []*foundDefinition) {
	for _, report := range found {
		models := slices.DeleteFunc(slices.Clone(found), func(m *foundDefinition) bool {
			if report.link.Path != "" {
				return m.Kind != estate.Model || m.identity.Path != report.link.Path
			}
			return m.Kind != estate.Model || report.link.Name == "" || !estate.SameName(m.identity.Name, report.link.Name)
		})
		if len(models) == 1 {
			report.model = models[0]
		}
	}
}
