package inspect

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/tabular"
)

const whatIsRead = "inspect reads a model.bim, or a folder that holds some. Power BI Desktop writes one when a project " +
	"is saved without the TMDL format, and Tabular Editor can save any model as one"

// contents is what a path holds.
type contents struct {
	models []modelFile
	// unread names the models in other formats.
	unread []string
	// reports is true if there is a report among the files.
	reports bool
}

type modelFile struct{ name, path string }

func findModels(root string) (c contents, err error) {
	info, err := os.Stat(root)
	if err != nil {
		return c, cannotRead(root, err)
	}
	absolute, err := filepath.Abs(root)
	if err != nil {
		return c, err
	}
	if !info.IsDir() {
		if slices.Contains([]string{".tmdl", ".pbit", ".pbix", ".pbip", ".pbism", ".pbir"}, strings.ToLower(filepath.Ext(root))) {
			return c, answer.Refuse("%s is in a format that cannot be read yet: %s", root, whatIsRead)
		}
		return contents{models: []modelFile{{modelName(filepath.Dir(absolute), filepath.Base(absolute)), root}}}, nil
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return cannotRead(filepath.Join(root, name), err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir():
			c.add(root, absolute, name)
		}
		return nil
	})
	switch {
	case err != nil || len(c.models) > 0:
		return c, err
	case len(c.unread) > 0:
		return c, answer.Refuse("%s holds only TMDL, .pbit or .pbix, which cannot be read yet: %s", root, whatIsRead)
	}
	return c, answer.Refuse("%s holds no model: %s", root, whatIsRead)
}

func (c *contents) add(root, absolute, name string) {
	switch base := strings.ToLower(path.Base(name)); path.Ext(base) {
	case ".bim":
		c.models = append(c.models, modelFile{modelName(absolute, name), filepath.Join(root, name)})
	case ".pbit", ".pbix":
		c.unread, c.reports = append(c.unread, name), true
	case ".tmdl":
		if !slices.ContainsFunc(c.unread, func(folder string) bool { return folder == "." || strings.HasPrefix(name, folder+"/") }) {
			c.unread = append(c.unread, path.Dir(name))
		}
	default:
		c.reports = c.reports || base == "report.json" || base == "definition.pbir"
	}
}

// modelName calls a model.bim after its folder, and any other file by its own path.
func modelName(root, name string) string {
	switch {
	case !strings.EqualFold(path.Base(name), "model.bim"):
		return name
	case path.Dir(name) == ".":
		return filepath.Base(root)
	}
	return path.Dir(name)
}

func (f modelFile) read() (*tabular.Model, []tabular.Problem, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return nil, nil, cannotRead(f.path, err)
	}
	defer func() { _ = file.Close() }()
	in := bufio.NewReader(file)
	if start, _ := in.Peek(2); string(start) == "PK" {
		return nil, nil, answer.Refuse("%s is an archive, which cannot be read yet: %s", f.path, whatIsRead)
	}
	model, skipped, err := project.ReadBIM(in)
	if err != nil {
		return nil, nil, cannotRead(f.path, err)
	}
	return model, skipped, nil
}

func cannotRead(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return answer.Refuse("cannot read %s: %w", name, err)
}
