package project

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/files"
)

// Limits on an archive. A model's data does not count, since it is never unpacked.
const (
	MaxUnpacked = 2 << 30
	MaxEntries  = 200_000
	// ratioFloor lets small archives pack as well as they like.
	ratioFloor = 64 << 20
)

var (
	errBomb     = fmt.Errorf("%w: it unpacks to more than %d times its size, as a zip bomb does", files.ErrLimit, files.MaxRatio)
	errUnpacked = fmt.Errorf("%w: it unpacks to more than %d GiB", files.ErrLimit, MaxUnpacked>>30)
	errEntries  = fmt.Errorf("%w: it has more than %d entries", files.ErrLimit, MaxEntries)
	errPassword = errors.New("it is encrypted with a password; unpack it first")
	errLabelled = errors.New("it is encrypted, as a file with a sensitivity label is. " +
		"Open it in Power BI Desktop and save a copy without the label, or as a project")
	errLFS    = errors.New("it is a Git LFS pointer and not the file itself; run git lfs pull")
	errTar    = errors.New("it is a tar or gzip archive; unpack it first, or give a zip")
	errNotZip = errors.New("it is not a zip archive, so it is damaged, or encrypted by a sensitivity label")
)

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

func isTar(head []byte) bool {
	const magicAt = 257
	return bytes.HasPrefix(head, []byte("\x1f\x8b")) || bytes.IndexByte(head, 0) > 0 && bytes.HasPrefix(head[min(magicAt, len(head)):], []byte("ustar"))
}

// isProtected knows the two containers in which Microsoft's labels encrypt a file.
func isProtected(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")) || bytes.HasPrefix(head, []byte(".pfile"))
}

// openArchive reads a file as a zip, whose entries then have paths under prefix.
func (t *Tree) openArchive(file fs.File, prefix string) (*zip.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if data, ok := file.(io.ReaderAt); ok {
		return t.unzip(data, info.Size(), prefix)
	}
	data, err := readAll(file, 0)
	if err != nil {
		return nil, err
	}
	return t.unzip(bytes.NewReader(data), int64(len(data)), prefix)
}

// unzip checks an archive's index. The sizes there can be trusted, as reading stops at them.
func (t *Tree) unzip(data io.ReaderAt, size int64, prefix string) (*zip.Reader, error) {
	archive, err := zip.NewReader(data, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, whyNotZip(data)
	}
	if len(archive.File) > MaxEntries {
		return nil, errEntries
	}
	var total uint64
	for _, entry := range archive.File {
		if err := placeEntry(entry, prefix); err != nil {
			return nil, err
		}
		if base := path.Base(entry.Name); !strings.EqualFold(base, "DataModel") && extension(base) != ".abf" {
			total += min(entry.UncompressedSize64, MaxUnpacked+1)
		}
	}
	if total > ratioFloor && int64(total/files.MaxRatio) > size {
		return nil, errBomb
	}
	// Archives inside an archive share one allowance.
	if t.packed {
		t.unpacked += total
		total = t.unpacked
	}
	if total > MaxUnpacked {
		return nil, errUnpacked
	}
	return archive, nil
}

func whyNotZip(data io.ReaderAt) error {
	head := make([]byte, 32)
	n, _ := data.ReadAt(head, 0) // a short file gives what it has
	switch head = head[:n]; {
	case n == 0:
		return errors.New("it is empty")
	case isZip(head):
		return files.ErrDamaged
	case isProtected(head):
		return errLabelled
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		return errLFS
	}
	return errNotZip
}

// placeEntry gives an entry its path in the tree.
func placeEntry(entry *zip.File, prefix string) error {
	const encrypted = 1
	if entry.Flags&encrypted != 0 {
		return errPassword
	}
	name := entry.Name
	if plain, err := url.PathUnescape(name); err == nil && prefix != "." {
		name = plain
	}
	name = strings.ToValidUTF8(strings.ReplaceAll(name, `\`, "/"), "\ufffd")
	if err := files.CheckInside(name); err != nil {
		return err
	}
	entry.Name = path.Join(prefix, name)
	if strings.HasSuffix(name, "/") {
		entry.Name += "/"
	}
	return nil
}

// searchArchive makes the tree a zipped project's. It reports false for a .pbit or .pbix under another name.
func (t *Tree) searchArchive(name string) (isProject bool, err error) {
	file, err := t.FS.Open(name)
	if err != nil {
		return false, err
	}
	t.open = append(t.open, file)
	archive, err := t.openArchive(file, ".")
	if err != nil {
		return false, err
	}
	archive.File = slices.DeleteFunc(archive.File, func(f *zip.File) bool { return f.Name == "./" })
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		return oneOf("[content_types].xml", "datamodelschema", "report/layout")(strings.ToLower(f.Name))
	}) {
		return false, nil
	}
	t.FS, t.Root, t.packed = archive, filepath.Join(t.Root, name), true
	return true, t.searchFrom(".")
}
