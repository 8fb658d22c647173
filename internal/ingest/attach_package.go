package ingest

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/files"
	"github.com/headwater-bi/headwater/internal/read/project"
)

var (
	errNoPackage          = errors.New("it holds no model or report")
	errDefinitionTooLarge = fmt.Errorf("%w: the definition holds more than %d MiB", files.ErrLimit, project.MaxFile>>20)
)

// packageFiles gives a .pbit or .pbix cut down to its model or its report.
func packageFiles(from source, name string, kind estate.Kind) (DefinitionFiles, error) {
	file, err := from.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	content, onDisk := file.(io.ReaderAt)
	if !onDisk {
		data, err := io.ReadAll(io.LimitReader(file, project.MaxFile+1))
		if err != nil || len(data) > project.MaxFile {
			return nil, errors.Join(err, errDefinitionTooLarge)
		}
		content = bytes.NewReader(data)
	}
	slim, err := slimPackage(name, content, info.Size(), kind)
	return DefinitionFiles{path.Base(name): slim}, err
}

// partOf says what a part of a package defines. Data, images and custom visuals define nothing, and a few parts serve both kinds.
func partOf(name string) (kind estate.Kind, shared bool) {
	switch name = strings.ToLower(name); {
	case name == "datamodelschema", name == "datamashup":
		return estate.Model, false
	case name == "report/layout", strings.HasPrefix(name, "report/definition"):
		return estate.Report, false
	}
	return "", name == "connections" || name == "[content_types].xml"
}

// slimPackage packs afresh the parts that define some kinds of item, so that saving a file again with new data changes nothing.
func slimPackage(name string, content io.ReaderAt, size int64, kinds ...estate.Kind) ([]byte, error) {
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return nil, &files.Error{Path: name, Cause: files.ErrDamaged}
	}
	parts, defines, total := DefinitionFiles{}, false, uint64(0)
	for _, part := range archive.File {
		inside := strings.TrimLeft(strings.ReplaceAll(part.Name, `\`, "/"), "/")
		kind, shared := partOf(inside)
		if strings.HasSuffix(inside, "/") || !shared && !slices.Contains(kinds, kind) {
			continue
		}
		if total += min(part.UncompressedSize64, project.MaxFile+1); total > project.MaxFile {
			return nil, &files.Error{Path: name, Cause: errDefinitionTooLarge}
		}
		if parts[inside], err = readPart(part); err != nil {
			return nil, &files.Error{Path: name + "/" + inside, Cause: files.ErrDamaged}
		}
		defines = defines || !shared
	}
	if !defines {
		return nil, errNoPackage
	}
	slim, err := parts.zip()
	if err != nil {
		return nil, &files.Error{Path: name, Cause: err}
	}
	return slim, nil
}

func readPart(part *zip.File) ([]byte, error) {
	r, err := part.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	return io.ReadAll(r)
}
