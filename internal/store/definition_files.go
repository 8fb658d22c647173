package store

import (
	"context"
	"database/sql"

	"github.com/headwater-bi/headwater/internal/estate"
)

// DefinitionIndex is what a definition's files parse to.
type DefinitionIndex struct {
	// Analyser is the version of the code that derived it.
	Analyser int
	Data     Packed
}

// DefinitionFiles is the evidence for a definition.
type DefinitionFiles struct {
	Kind estate.Kind
	Data Packed
}

// DefinitionFiles returns evidence by hash, leaving out any that is missing.
func (v *View) DefinitionFiles(ctx context.Context, hashes []string) (map[string]DefinitionFiles, error) {
	files := make(map[string]DefinitionFiles, len(hashes))
	err := v.store.eachOf(ctx, func(rows *sql.Rows) error {
		var hash string
		var f DefinitionFiles
		err := rows.Scan(&hash, &f.Kind, (*[]byte)(&f.Data))
		files[hash] = f
		return err
	}, `SELECT hash, kind, data FROM definition_files WHERE hash IN ? AND tenant = ?`, hashes, v.tenant)
	return files, err
}

// DefinitionIndexes returns indexes by hash, leaving out any that is missing.
func (v *View) DefinitionIndexes(ctx context.Context, hashes []string) (map[string]DefinitionIndex, error) {
	indexes := make(map[string]DefinitionIndex, len(hashes))
	err := v.store.eachOf(ctx, func(rows *sql.Rows) error {
		var hash string
		var x DefinitionIndex
		err := rows.Scan(&hash, &x.Analyser, (*[]byte)(&x.Data))
		indexes[hash] = x
		return err
	}, `SELECT hash, analyser, data FROM definition_indexes WHERE hash IN ? AND tenant = ?`, hashes, v.tenant)
	return indexes, err
}

// AllDefinitions returns the hash of every definition that the tenant has had.
func (v *View) AllDefinitions(ctx context.Context) ([]string, error) {
	return v.store.strings(ctx, `SELECT hash FROM definitions WHERE tenant = ? UNION SELECT hash FROM definition_files WHERE tenant = ?`, v.tenant, v.tenant)
}

// DefinitionsBefore returns the hashes of the definitions that an older analyser indexed.
func (v *View) DefinitionsBefore(ctx context.Context, analyser int) ([]string, error) {
	return v.store.strings(ctx, `SELECT hash FROM definition_indexes WHERE analyser < ? AND tenant = ?`, analyser, v.tenant)
}

// HasDefinitionsBefore reports whether any tenant has such a definition. It reads one index entry.
func (s *Store) HasDefinitionsBefore(ctx context.Context, analyser int) (bool, error) {
	var oldest int
	err := s.row(ctx, `SELECT COALESCE(MIN(analyser), ?) FROM definition_indexes`, analyser).Scan(&oldest)
	return oldest < analyser, err
}

// ReplaceDefinitionIndex stores what was derived afresh from a definition's files.
func (in *Intake) ReplaceDefinitionIndex(ctx context.Context, hash string, index DefinitionIndex) error {
	return in.store.write(ctx, func(tx *transaction) error { return tx.putDefinitionIndex(in.Head.tenant, hash, index) })
}

// KeepDefinitionIndex accepts the index of files that can no longer be read, which every opening would try again.
func (in *Intake) KeepDefinitionIndex(ctx context.Context, hash string, analyser int) error {
	return in.commit(ctx, []mend{newMend(`UPDATE definition_indexes SET analyser = ? WHERE hash = ? AND tenant = ?`, analyser, hash, in.Head.tenant)})
}

func (t *transaction) putDefinitionIndex(tenant int, hash string, index DefinitionIndex) error {
	return t.insert("definition_indexes (hash, tenant, analyser, data)",
		"ON CONFLICT (hash, tenant) DO UPDATE SET analyser = excluded.analyser, data = excluded.data",
		[]any{hash, tenant, index.Analyser, []byte(index.Data)})
}
