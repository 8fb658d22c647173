package gittree

import (
	"bytes"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// Open implements fs.FS.
func (t *Tree) Open(name string) (fs.File, error) {
	e := t.entries[name]
	var data []byte
	var err error
	switch {
	case !fs.ValidPath(name):
		err = fs.ErrInvalid
	case e == nil:
		err = fs.ErrNotExist
	case e.IsDir():
		left := slices.Clone(e.children)
		slices.SortFunc(left, func(a, b *entry) int { return strings.Compare(a.name, b.name) })
		return &folder{t, e, left}, nil
	case e.mode == fs.ModeSymlink:
		err = errLink
	default:
		data, err = t.content(e.id)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &file{bytes.NewReader(data), info{e, int64(len(data))}}, nil
}

type entry struct {
	name, id string
	mode     fs.FileMode
	children []*entry
}

func (e *entry) Name() string       { return e.name }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Type() fs.FileMode  { return e.mode }
func (e *entry) Mode() fs.FileMode  { return e.mode | 0o444 }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) Sys() any           { return nil }

type info struct {
	*entry
	size int64
}

func (i info) Size() int64 { return i.size }

// listed asks for a file's size only when that is wanted, so that a partial clone need not fetch every file.
type listed struct {
	*entry
	tree *Tree
}

func (l listed) Info() (fs.FileInfo, error) {
	if !l.mode.IsRegular() {
		return info{entry: l.entry}, nil
	}
	data, err := l.tree.content(l.id)
	return info{l.entry, int64(len(data))}, err
}

type file struct {
	*bytes.Reader
	info info
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *file) Close() error               { return nil }

type folder struct {
	tree  *Tree
	entry *entry
	left  []*entry
}

func (f *folder) Stat() (fs.FileInfo, error) { return info{entry: f.entry}, nil }
func (f *folder) Close() error               { return nil }

func (f *folder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.entry.name, Err: fs.ErrInvalid}
}

func (f *folder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.left) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.left) {
		n = len(f.left)
	}
	entries := make([]fs.DirEntry, n)
	for i := range entries {
		entries[i] = listed{f.left[i], f.tree}
	}
	f.left = f.left[n:]
	return entries, nil
}
