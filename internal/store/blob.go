package store

import (
	"context"
	"database/sql"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// The options are constant and valid, so neither constructor can fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2<<30))
		return d
	})
)

// Packed is evidence as it is stored: compressed, with a checksum.
type Packed []byte

// Pack compresses evidence.
func Pack(data []byte) Packed { return encoder().EncodeAll(data, make([]byte, 0, len(data)/4+64)) }

// Unpack returns the evidence, or an error if it is damaged.
func (p Packed) Unpack() ([]byte, error) {
	data, err := decoder().DecodeAll(p, nil)
	if err != nil {
		return nil, fmt.Errorf("stored evidence is damaged (%w); run headwater verify", err)
	}
	return data, nil
}

// Blob is evidence under its content hash.
type Blob struct {
	Hash string
	Data Packed
	// Index is set for a model's schema.
	Index *SchemaIndex
}

// SchemaIndex is what is derived from a schema, so that questions need not unpack it.
type SchemaIndex struct {
	// Analyser is the version of the code that derived it.
	Analyser int
	Size     tabular.Size
	// Words holds each folded word of its names and descriptions once.
	Words string
	// Trace is stored only for a schema that has tables.
	Trace TraceIndex
}

// Blobs returns evidence by hash. It is an error if any is missing.
func (v *View) Blobs(ctx context.Context, hashes []string) (map[string]Packed, error) {
	blobs := make(map[string]Packed, len(hashes))
	err := v.store.eachOf(ctx, func(rows *sql.Rows) error {
		var hash string
		var data []byte
		err := rows.Scan(&hash, &data)
		blobs[hash] = data
		return err
	}, `SELECT hash, data FROM blobs WHERE hash IN ? AND tenant = ?`, hashes, v.tenant)
	for _, hash := range hashes {
		if err == nil && blobs[hash] == nil {
			err = fmt.Errorf("the stored evidence %s is missing; run headwater verify", hash)
		}
	}
	return blobs, err
}

// Blob returns one piece of evidence, unpacked.
func (v *View) Blob(ctx context.Context, hash string) ([]byte, error) {
	blobs, err := v.Blobs(ctx, []string{hash})
	if err != nil {
		return nil, err
	}
	return blobs[hash].Unpack()
}

// HeldBlobs returns those of the hashes that are stored.
func (v *View) HeldBlobs(ctx context.Context, hashes []string) (map[string]bool, error) {
	return v.store.setOf(ctx, `SELECT hash FROM blobs WHERE hash IN ? AND tenant = ?`, hashes, v.tenant)
}

// Evidence returns the hashes of the evidence for workspaces or for data sources, by id.
func (v *View) Evidence(ctx context.Context, kind estate.Kind, ids []string) (map[string]string, error) {
	hashes := make(map[string]string, len(ids))
	err := v.store.eachOf(ctx, func(rows *sql.Rows) error {
		var id, hash string
		err := rows.Scan(&id, &hash)
		hashes[id] = hash
		return err
	}, `SELECT id, hash FROM evidence WHERE id IN ? AND kind = ? AND `+v.visible("evidence"), ids, string(kind))
	return hashes, err
}

// Sizes returns the sizes of schemas, by hash.
func (v *View) Sizes(ctx context.Context, hashes []string) (map[string]tabular.Size, error) {
	sizes := make(map[string]tabular.Size, len(hashes))
	hashes = v.memory.schemasOf(hashes, func(hash string, s *schemaMemory) { sizes[hash] = s.size })
	err := v.store.eachOf(ctx, func(rows *sql.Rows) error {
		var hash string
		var size tabular.Size
		err := rows.Scan(&hash, &size.Tables, &size.Columns, &size.Measures)
		sizes[hash] = size
		return err
	}, `SELECT hash, table_count, column_count, measure_count FROM schemas WHERE hash IN ? AND tenant = ?`, hashes, v.tenant)
	return sizes, err
}

// SchemasMentioning returns those of the schemas whose words hold every term.
func (v *View) SchemasMentioning(ctx context.Context, hashes, terms []string) (map[string]bool, error) {
	condition, args := containsAll("words", terms)
	var recalled []string
	hashes = v.memory.schemasOf(hashes, func(hash string, s *schemaMemory) {
		if holdsAll(s.words, terms) {
			recalled = append(recalled, hash)
		}
	})
	found, err := v.store.setOf(ctx, `SELECT hash FROM schemas WHERE hash IN ? AND `+condition+` AND tenant = ?`, hashes, append(args, v.tenant)...)
	for _, hash := range recalled {
		found[hash] = true
	}
	return found, err
}
