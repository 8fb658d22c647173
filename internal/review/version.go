package review

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/read/report"
	"github.com/headwater-bi/headwater/internal/read/text"
	"github.com/headwater-bi/headwater/internal/tabular"
)

type form uint8

const (
	onDisk form = iota
	inGit
	inStore
)

// address is a version as a person names it.
type address struct {
	form    form
	written string
	// revision and path are Git's. With no path, it is the other version's or the working folder.
	revision, path string
	// bare marks a word that is no file, and so may be a revision or a mistake.
	bare bool
	// item and at are the store's. A zero time is the latest.
	item string
	at   time.Time
}

var (
	windowsPath = regexp.MustCompile(`^([A-Za-z]:[\\/]|\\\\)`)
	// revisionAndPath lets a colon stand inside braces, as in main@{10:30}.
	revisionAndPath = regexp.MustCompile(`(?s)^((?:[^:{]|\{[^}]*\})*):(.*)$`)
)

// parseVersion lets whatever exists on disk win.
func parseVersion(written string) address {
	a := address{written: written}
	if _, err := os.Lstat(written); err == nil || written == "" || windowsPath.MatchString(written) || filepath.IsAbs(written) {
		return a
	}
	rest, explicit := strings.CutPrefix(written, "git:")
	if at := strings.LastIndexByte(written, '@'); at > 0 && !explicit {
		when := written[at+1:]
		if deadline, err := text.ParseDeadline(when); err == nil || strings.EqualFold(when, "latest") {
			a.form, a.item, a.at = inStore, written[:at], deadline
			return a
		}
	}
	a.form, a.revision, a.bare = inGit, rest, !explicit
	if parts := revisionAndPath.FindStringSubmatch(rest); parts != nil {
		a.revision, a.path, a.bare = parts[1], strings.ReplaceAll(parts[2], `\`, "/"), false
	}
	return a
}

// version is one side of the comparison.
type version struct {
	*tabular.Project
	written string
	// base leads from the repository's root to the project's.
	base string
	// excerpt marks a version that is one item and not a whole project, so that what it lacks has not been removed.
	excerpt bool
	logic   map[*tabular.Report]tabular.Logic
	// elsewhere is the whole of a revision that has nothing at the path.
	elsewhere *tabular.Project
	// storedID is the item's id, for a version from the store.
	storedID string
	// otherReaders says that the store knows readers of the model besides the Reports.
	otherReaders bool
}

func (r *review) open(ctx context.Context, a, other address) (v *version, err error) {
	switch a.form {
	case inStore:
		v, err = r.openStored(ctx, a)
	case inGit:
		v, err = r.openRevision(ctx, a, other)
	default:
		v, err = openPath(a.written)
	}
	if err != nil {
		return nil, err
	}
	v.written = a.written
	// A path that leads straight to a model says nothing of its reports.
	if len(v.Models) == 1 && len(v.Reports)+len(v.Dataflows) == 0 {
		own := v.Models[0].Path
		v.excerpt = v.excerpt || own == "." || a.form == onDisk && path.Base(filepath.ToSlash(a.written)) == own && path.Ext(own) != ""
	}
	for _, problem := range v.AllProblems() {
		r.Summary.Unreadable = append(r.Summary.Unreadable, Unreadable{v.locate(problem.Place), catalog.Sentence("in %s: %s", a.written, problem.Reason)})
		problem.File = v.file(problem.File)
		r.gap(GapUnreadable, "in %s, %s", a.written, problem)
	}
	return v, nil
}

func openPath(name string) (*version, error) {
	if name == "" {
		return nil, answer.Refuse("a version to compare is empty; give a folder, a file, REVISION:PATH or ITEM@DATE")
	}
	p, err := project.Open(name)
	if err != nil {
		return nil, &answer.Refusal{Reason: err}
	}
	v := &version{Project: p, base: fromRepository(p.Root)}
	if root, err := os.OpenRoot(p.Root); err == nil { // an archive is no folder, and a gap then says what is not compared
		defer func() { _ = root.Close() }()
		v.readLogic(root.FS())
	}
	return v, nil
}

func (v *version) readLogic(fsys fs.FS) {
	v.logic = map[*tabular.Report]tabular.Logic{}
	for _, r := range v.Reports {
		v.logic[r] = report.ReadLogic(fsys, r)
	}
}

// fromRepository spells a folder from the root of its repository, else from the working folder, else in full.
func fromRepository(dir string) string {
	top := dir
	for !exists(filepath.Join(top, ".git")) {
		if top == filepath.Dir(top) {
			top, _ = os.Getwd() // without one, the path stays whole
			top, _ = filepath.EvalSymlinks(top)
			break
		}
		top = filepath.Dir(top)
	}
	if relative, err := filepath.Rel(top, dir); err == nil && filepath.IsLocal(relative) {
		dir = relative
	}
	return filepath.ToSlash(dir)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// file spells a path of the project from the repository's root.
func (v *version) file(name string) string {
	if name == "" || v.storedID != "" {
		return name
	}
	return path.Join(v.base, name)
}

var insidePackage = regexp.MustCompile(`(?i)^(.*?\.(?:pbit|pbix|zip))/`)

// locate gives a place's file and line. A part of a package has only the package.
func (v *version) locate(place tabular.Place) (at Location) {
	if place.File == "" || v.storedID != "" {
		return at
	}
	file := v.file(place.File)
	if parts := insidePackage.FindStringSubmatch(file); parts != nil {
		file, place.Line = parts[1], 0
	}
	at.File = answer.Text(file)
	if place.Line > 0 {
		at.Line = &place.Line
	}
	return at
}
