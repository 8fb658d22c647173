package files

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// Limits on one file. The largest tenants scan to about 10 GiB, which packs about 20 to 1.
const (
	MaxSize    = 256 << 30
	MaxRatio   = 400
	MaxNesting = 4
	// ratioFloor lets small files pack as well as they like.
	ratioFloor = 64 << 20
)

// ErrLimit is the cause of every error about a limit.
var ErrLimit = errors.New("it is past a limit")

// ErrDamaged is the cause of every error about a broken archive.
var ErrDamaged = errors.New("the archive is damaged or cut off")

var (
	errTooLarge  = fmt.Errorf("%w: it holds more than %d GiB", ErrLimit, MaxSize>>30)
	errTooPacked = fmt.Errorf("%w: it unpacks to more than %d times its size", ErrLimit, MaxRatio)
)

// unpacker opens one file from disk, and whatever is packed inside it.
type unpacker struct {
	visit func(File) error
	set   *Set
	// packedBytes came from disk, and unpackedBytes out of its archives.
	packedBytes, unpackedBytes int64
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (u *unpacker) countPacked(n int64) {
	u.packedBytes += n
	u.set.read.Add(n)
}

func (u *unpacker) packed(r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if u.packedBytes > MaxSize {
			return 0, errTooLarge
		}
		n, err := r.Read(p)
		u.countPacked(int64(n))
		return n, err
	})
}

func (u *unpacker) unpacked(r io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if u.unpackedBytes > MaxSize {
			return 0, errTooLarge
		}
		if u.unpackedBytes > ratioFloor && u.unpackedBytes > u.packedBytes*MaxRatio {
			return 0, errTooPacked
		}
		n, err := r.Read(p)
		u.unpackedBytes += int64(n)
		return n, damaged(err)
	})
}

func damaged(err error) error {
	if err == nil || errors.Is(err, io.EOF) || errors.Is(err, ErrLimit) || errors.Is(err, ErrDamaged) {
		return err
	}
	return fmt.Errorf("%w (%s)", ErrDamaged, err.Error())
}

// unpack visits the file, or what is inside it. onDisk is the same bytes, if they can be read at random.
func (u *unpacker) unpack(file File, onDisk *os.File, depth int) error {
	const tarMagicAt = 257
	buffered := bufio.NewReader(file.Reader)
	file.Reader = buffered
	head, err := buffered.Peek(tarMagicAt + 6)
	if err != nil && !errors.Is(err, io.EOF) {
		return &Error{file.Path, err}
	}
	var open func(File, int) error
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		open = u.gzip
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		open = func(file File, depth int) error { return u.zip(file, onDisk, depth) }
	case bytes.HasSuffix(head, []byte("ustar\x00")), bytes.HasSuffix(head, []byte("ustar ")) && bytes.IndexByte(head, 0) > 0:
		open = u.tar
	default:
		return u.visit(file)
	}
	if depth == MaxNesting {
		return &Error{file.Path, fmt.Errorf("%w: archives are nested more than %d deep", ErrLimit, MaxNesting)}
	}
	return open(file, depth+1)
}

func (u *unpacker) gzip(file File, depth int) error {
	inner, err := gzip.NewReader(file.Reader)
	if err != nil {
		return &Error{file.Path, damaged(err)}
	}
	file.Reader = u.unpacked(inner)
	return u.unpack(file, nil, depth)
}

func (u *unpacker) tar(file File, depth int) error {
	archive := tar.NewReader(file.Reader)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return &Error{file.Path, damaged(err)}
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		inside := member(file, header.Name, u.unpacked(archive))
		inside.Tar = file.Path
		if err := u.unpack(inside, nil, depth); err != nil {
			return err
		}
	}
}

func member(archive File, name string, r io.Reader) File {
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
	return File{Reader: r, Path: archive.Path + "/" + name, Argument: archive.Argument}
}

func (u *unpacker) zip(file File, onDisk *os.File, depth int) error {
	size, seekable := regularSize(onDisk)
	if !seekable {
		return u.spooledZip(file, depth)
	}
	return u.zipMembers(file, onDisk, size, depth, u.countPacked)
}

func regularSize(f *os.File) (int64, bool) {
	if f == nil {
		return 0, false
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0, false
	}
	return info.Size(), true
}

// spooledZip copies a stream to a temporary file, since a zip's index is at its end.
func (u *unpacker) spooledZip(file File, depth int) error {
	spool, err := os.CreateTemp("", "headwater-*.zip")
	if err != nil {
		return err
	}
	defer func() { _ = errors.Join(spool.Close(), os.Remove(spool.Name())) }()
	size, err := io.Copy(spool, file.Reader)
	if err != nil {
		return &Error{file.Path, err}
	}
	return u.zipMembers(file, spool, size, depth, func(int64) {})
}

func (u *unpacker) zipMembers(file File, data io.ReaderAt, size int64, depth int, consumed func(int64)) error {
	archive, err := zip.NewReader(data, size)
	if err != nil {
		return &Error{file.Path, damaged(err)}
	}
	// Office and Power BI documents are zips too, but they are one thing, not a folder.
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" }) {
		file.Reader = io.NewSectionReader(data, 0, size)
		return u.visit(file)
	}
	if err := CheckZip(file.Path, archive, size); err != nil {
		return err
	}
	for _, entry := range archive.File {
		// Windows PowerShell writes backslashes.
		entry.Name = strings.ReplaceAll(entry.Name, `\`, "/")
	}
	if u.set.OnZip != nil {
		if err := u.set.OnZip(file, archive); err != nil {
			return err
		}
	}
	for _, entry := range archive.File {
		if entry.FileInfo().IsDir() || strings.HasPrefix(entry.Name, "__MACOSX/") {
			continue
		}
		// Members can claim to overlap, so they are credited with no more than the file holds.
		credit := int64(min(entry.CompressedSize64, uint64(size)))
		size -= credit
		consumed(credit)
		if err := u.zipMember(member(file, entry.Name, nil), entry, depth); err != nil {
			return err
		}
	}
	return nil
}

// CheckZip refuses an archive by what its index says, before anything is unpacked. No member can give more than it declares.
func CheckZip(name string, archive *zip.Reader, size int64) error {
	const encrypted = 1
	var total uint64
	for _, entry := range archive.File {
		at := member(File{Path: name}, entry.Name, nil).Path
		switch total += min(entry.UncompressedSize64, MaxSize); {
		case entry.Flags&encrypted != 0:
			return &Error{at, errors.New("it is encrypted; unpack it first")}
		case entry.UncompressedSize64 > MaxSize:
			return &Error{at, errTooLarge}
		case entry.UncompressedSize64 > ratioFloor && entry.UncompressedSize64/MaxRatio > entry.CompressedSize64,
			total > ratioFloor && total/MaxRatio > uint64(size):
			return &Error{at, errTooPacked}
		}
	}
	return nil
}

// CheckInside refuses a member's path, with forward slashes, that leaves its archive.
func CheckInside(name string) error {
	if !fs.ValidPath(path.Clean(strings.ToValidUTF8(name, "?"))) || len(name) > 1 && name[1] == ':' {
		return fmt.Errorf("the path %q leaves the archive, so it is refused", name)
	}
	return nil
}

func (u *unpacker) zipMember(file File, entry *zip.File, depth int) error {
	if u.set.leaves(file.Path) {
		return nil
	}
	inner, err := entry.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return &Error{file.Path, errors.New("it is packed by a method other than Deflate; unpack it first")}
	}
	if err != nil {
		return &Error{file.Path, damaged(err)}
	}
	defer func() { _ = inner.Close() }()
	file.Reader = u.unpacked(inner)
	return u.unpack(file, nil, depth)
}
