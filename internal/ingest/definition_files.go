package ingest

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/project"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// DefinitionFiles holds files by their paths, which have forward slashes.
type DefinitionFiles map[string][]byte

// isEvidence is false for images, caches, custom visuals' code and one person's settings.
func isEvidence(name string) bool {
	name = strings.ToLower(name)
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains([]string{".pbi", ".git", "staticresources", "customvisuals"}, folder) {
			return false
		}
	}
	base := path.Base(name)
	if strings.HasSuffix(base, "diagramlayout.json") {
		return false
	}
	return slices.Contains([]string{".json", ".tmdl", ".bim", ".pbir", ".pbism", ".pbidataset", ".platform", ".rdl", ".pq", ".pbit", ".pbix"}, path.Ext(base))
}

func (f DefinitionFiles) kept() DefinitionFiles {
	kept := maps.Clone(f)
	maps.DeleteFunc(kept, func(name string, _ []byte) bool { return !isEvidence(name) })
	return kept
}

func (f DefinitionFiles) names() []string { return slices.Sorted(maps.Keys(f)) }

// hash takes in the kind, since one template defines both a model and a report.
func (f DefinitionFiles) hash(kind estate.Kind) string {
	sum := sha256.New()
	_, _ = io.WriteString(sum, string(kind))
	for _, name := range f.names() {
		_, _ = fmt.Fprintf(sum, "\n%q %d\n", name, len(f[name]))
		_, _ = sum.Write(f[name])
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// zip leaves the files uncompressed, since they compress far better together.
func (f DefinitionFiles) zip() ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range f.names() {
		if !fs.ValidPath(name) {
			return nil, fmt.Errorf("the path %q leaves the definition's folder", name)
		}
		member, err := w.CreateHeader(&zip.FileHeader{Name: name})
		if err != nil {
			return nil, err
		}
		if _, err := member.Write(f[name]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}

const reportPointer = "definition.pbir"

// FS presents the files as a folder.
func (f DefinitionFiles) FS() (fs.FS, error) {
	archive, err := f.zip()
	if err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
}

func (f DefinitionFiles) read() (*tabular.Project, error) {
	if f["report.json"] != nil && f[reportPointer] == nil {
		// Only the name of its folder showed that this was a report.
		f = maps.Clone(f)
		f[reportPointer] = []byte("{}")
	}
	folder, err := f.FS()
	if err != nil {
		return nil, err
	}
	return project.Read(folder)
}

// unpackDefinition refuses evidence that does not match its hash.
func unpackDefinition(hash string, stored store.DefinitionFiles) (DefinitionFiles, error) {
	damaged := fmt.Errorf("the stored definition %s is missing or damaged; run headwater verify", hash)
	data, err := stored.Data.Unpack()
	if err != nil {
		return nil, damaged
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged
	}
	files := DefinitionFiles{}
	for _, member := range archive.File {
		if files[member.Name], err = fs.ReadFile(archive, member.Name); err != nil {
			return nil, damaged
		}
	}
	if files.hash(stored.Kind) != hash {
		return nil, damaged
	}
	return files, nil
}
