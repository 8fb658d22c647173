// Package gittree shows one revision of a Git repository as a file system. It runs the git
// program, only to read objects: nothing is checked out, and no hook or filter runs.
package gittree

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"sync"
)

// The reasons why a revision cannot be opened, for errors.Is.
var (
	ErrNoGit        = errors.New("the git program was not found; install Git, or compare two folders")
	ErrNoRepository = errors.New("it is not inside a Git repository")
	ErrNoRevision   = errors.New("the repository has no such revision")
)

// Tree is the files of one revision, from the repository's root. Close it after use.
type Tree struct {
	// Prefix leads from the root to the folder that was given to Open, and is "." at the root.
	Prefix  string
	entries map[string]*entry

	mu      sync.Mutex
	reader  *exec.Cmd
	request io.WriteCloser
	reply   *bufio.Reader
}

// Open lists a revision of the repository that holds the folder dir.
func Open(ctx context.Context, dir, revision string) (*Tree, error) {
	if revision == "" || revision[0] == '-' || strings.ContainsAny(revision, "\x00\r\n") {
		return nil, fmt.Errorf("%q is not a Git revision", revision)
	}
	prefix, err := run(ctx, dir, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	id, err := run(ctx, dir, "rev-parse", "--verify", "--quiet", revision+"^{tree}")
	if err != nil || strings.Trim(id, "0123456789abcdef") != "" { // a range or a negation gives more than an id
		return nil, noRevision(ctx, dir)
	}
	listing, err := run(ctx, dir, "ls-tree", "-r", "-t", "-z", "--full-tree", id)
	if err != nil {
		return nil, err
	}
	t := &Tree{Prefix: path.Clean(prefix), entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}}
	for line := range strings.SplitSeq(listing, "\x00") {
		t.add(line)
	}
	t.reader = command(ctx, dir, "cat-file", "--batch")
	if t.request, err = t.reader.StdinPipe(); err != nil {
		return nil, err
	}
	reply, err := t.reader.StdoutPipe()
	if err != nil {
		return nil, err
	}
	t.reply = bufio.NewReader(reply)
	return t, t.reader.Start()
}

func noRevision(ctx context.Context, dir string) error {
	if shallow, _ := run(ctx, dir, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return fmt.Errorf("%w. It is a shallow clone: run git fetch --unshallow, or check out with fetch-depth: 0 "+
			"(GitHub Actions) or fetchDepth: 0 (Azure Pipelines)", ErrNoRevision)
	}
	return fmt.Errorf("%w. A branch that was only fetched has a name such as origin/main", ErrNoRevision)
}

func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0")
	return cmd
}

func run(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := command(ctx, dir, args...).Output()
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", ErrNoGit
	case failed && bytes.Contains(exit.Stderr, []byte("not a git repository")):
		return "", ErrNoRepository
	case failed:
		return "", fmt.Errorf("git %s failed: %s", args[0], strings.Join(strings.Fields(string(exit.Stderr)), " "))
	}
	return strings.TrimRight(string(out), "\r\n"), err
}

// add reads a line of ls-tree, which lists a folder before what is in it.
func (t *Tree) add(line string) {
	head, name, _ := strings.Cut(line, "\t")
	words, parent := strings.Fields(head), t.entries[path.Dir(name)]
	if len(words) != 3 || !fs.ValidPath(name) || name == "." || parent == nil {
		return
	}
	e := &entry{name: path.Base(name), id: words[2]}
	switch words[0] {
	case "040000":
		e.mode = fs.ModeDir
	case "120000", "160000": // a link or a submodule
		e.mode = fs.ModeSymlink
	}
	t.entries[name], parent.children = e, append(parent.children, e)
}

// Close ends the git process.
func (t *Tree) Close() error { return errors.Join(t.request.Close(), t.reader.Wait()) }

// MaxFile is the most that one file may hold, since it is read into memory.
const MaxFile = 1 << 30

var (
	errTooLarge = fmt.Errorf("it holds more than %d MiB; check the revision out, and compare the folder", MaxFile>>20)
	errLFS      = errors.New("it is kept in Git LFS; check the revision out, and compare the folder")
	errLink     = errors.New("it is a link or a submodule, which is not followed")
)

func (t *Tree) content(id string) ([]byte, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, err := fmt.Fprintln(t.request, id); err != nil {
		return nil, err
	}
	head, err := t.reply.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git stopped: %w", err)
	}
	size, err := strconv.Atoi(strings.TrimSpace(head[strings.LastIndexByte(head, ' ')+1:]))
	if err != nil {
		return nil, errors.New("the clone does not have its content")
	}
	if size > MaxFile {
		_, err := t.reply.Discard(size + 1)
		return nil, errors.Join(errTooLarge, err)
	}
	data := make([]byte, size+1) // a line break follows
	if _, err := io.ReadFull(t.reply, data); err != nil {
		return nil, fmt.Errorf("git stopped: %w", err)
	}
	if bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")) {
		return nil, errLFS
	}
	return data[:size], nil
}
