package ingest

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/read/text"
)

// date says when a definition is known to have been current. The time of the import says nothing of that, so it comes last.
func (d *definitionImport) date(ctx context.Context, from source, item project.Item, origin string) (at time.Time, by string) {
	now := time.Now().UTC()
	notAhead := func(t time.Time) time.Time { return slices.MinFunc([]time.Time{t, now}, time.Time.Compare) }
	if !d.at.IsZero() {
		return notAhead(d.at), datedByFlag
	}
	if at, by = lastCommit(ctx, from.dir, item); !at.IsZero() {
		return notAhead(at), by
	}
	if at, err := text.DateInPath(origin); err == nil && !at.IsZero() && at.Before(now) {
		return at, datedByPath
	}
	// Archives that keep no times give 1980 or earlier.
	const earliestYear = 2000
	for _, name := range item.Files {
		if info, err := fs.Stat(from.FS, name); err == nil && info.ModTime().Year() >= earliestYear && info.ModTime().After(at) {
			at = info.ModTime().UTC()
		}
	}
	if at.IsZero() {
		at = now
	}
	return notAhead(at), DatedByFileTime
}

// lastCommit dates an item in a Git checkout, where file times are those of the clone.
// It gives zero if there is no Git, or if the item is not just as it was committed.
func lastCommit(ctx context.Context, dir string, item project.Item) (at time.Time, by string) {
	if dir == "" || !inCheckout(dir) {
		return at, ""
	}
	paths := []string{"--"}
	for _, name := range item.Files {
		if inside, below := strings.CutPrefix(name, item.Path+"/"); below || item.Path == "." {
			top, _, _ := strings.Cut(inside, "/")
			name = path.Join(item.Path, top)
		}
		if !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	git := func(args ...string) ([]byte, error) {
		options := []string{"-C", dir, "--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"}
		return exec.CommandContext(ctx, "git", slices.Concat(options, args, paths)...).Output()
	}
	if changes, err := git("status", "--porcelain", "--untracked-files=all"); err != nil || len(changes) > 0 {
		return at, ""
	}
	// By the first parent, a change dates from its merge, which is when it could be published.
	commit, _ := git("log", "-1", "--first-parent", "--format=%cI %P")
	date, _, hasParent := strings.Cut(strings.TrimSpace(string(commit)), " ")
	at, _ = time.Parse(time.RFC3339, date)
	if !hasParent {
		// The oldest commit of a shallow clone seems to add every file, however old.
		if shallow, _ := git("rev-parse", "--is-shallow-repository"); bytes.HasPrefix(shallow, []byte("true")) {
			return at.UTC(), datedByShallowClone
		}
	}
	return at.UTC(), DatedByCommit
}

func inCheckout(dir string) bool {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return err == nil
		}
	}
}
