package project

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// follow resolves a path that a file in dir gives, in any case and with either slash.
func (t *Tree) follow(dir, written string) (string, error) {
	slashed := strings.ReplaceAll(written, `\`, "/")
	joined := path.Join(dir, slashed)
	if !fs.ValidPath(joined) || strings.HasPrefix(slashed, "/") || strings.Contains(slashed, ":") {
		return "", fmt.Errorf("the path %q leaves the project folder, so it is refused", written)
	}
	found := "."
	for step := range strings.SplitSeq(joined, "/") {
		if _, err := fs.Stat(t.FS, path.Join(found, step)); err == nil {
			found = path.Join(found, step)
			continue
		}
		f, err := t.list(found)
		if err != nil || f.has(step) == "" {
			return "", fmt.Errorf("the path %q leads to nothing", written)
		}
		found = f.has(step)
		if _, err := fs.Stat(t.FS, found); err != nil {
			return "", fmt.Errorf("the path %q: %w", written, errLinkLeaves)
		}
	}
	return found, nil
}

func (t *Tree) modelBeside(Item) string { return "" }
