package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/trace"
)

// anyTable is among the words of a schema that reads something whose name is not known.
const anyTable = "\n?\n"

// TraceIndex is a trace.Summary as it is stored.
type TraceIndex struct{ words, summary string }

// IndexTrace readies a summary for storing.
func IndexTrace(summary trace.Summary) TraceIndex {
	var words strings.Builder
	open := len(summary.Unresolved) > 0
	for _, read := range summary.Reads {
		words.WriteString("\n" + read.Origin.Table + "\n")
		open = open || read.Origin.Partial
	}
	if open {
		words.WriteString(anyTable)
	}
	// Plain strings and flags always marshal. The escapes of M can make a NUL, which PostgreSQL cannot store.
	text, _ := json.Marshal(&summary, json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true))
	return TraceIndex{strings.ToValidUTF8(strings.ReplaceAll(estate.Fold(words.String()), "\x00", ""), ""), string(text)}
}

func appendTrace(summaries map[string]trace.Summary) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var hash string
		var text sql.RawBytes
		if err := rows.Scan(&hash, &text); err != nil {
			return err
		}
		var summary trace.Summary
		if err := json.Unmarshal(text, &summary); err != nil {
			return fmt.Errorf("the index of schema %s is damaged (%w); run headwater reindex", hash, err)
		}
		summaries[hash] = summary
		return nil
	}
}

// Traces returns what schemas read, by hash.
func (v *View) Traces(ctx context.Context, hashes []string) (map[string]trace.Summary, error) {
	summaries := make(map[string]trace.Summary, len(hashes))
	err := v.store.eachOf(ctx, appendTrace(summaries), `SELECT hash, summary FROM traces WHERE hash IN ? AND tenant = ?`, hashes, v.tenant)
	return summaries, err
}

// TracesNaming returns the schemas that read a table of this name, or one whose name is not known.
func (v *View) TracesNaming(ctx context.Context, table string) (map[string]trace.Summary, error) {
	summaries := map[string]trace.Summary{}
	err := v.store.each(ctx, appendTrace(summaries), `SELECT hash, summary FROM traces WHERE tenant = ? AND valid_from <= ?
		AND (words LIKE ? ESCAPE '\' OR words LIKE ?)`, v.tenant, v.Snapshot, containing("\n"+estate.Fold(table)+"\n"), containing(anyTable))
	return summaries, err
}

// WithSchemas returns the live models that have one of the schemas.
func (v *View) WithSchemas(ctx context.Context, hashes []string) ([]*Item, error) {
	items, err := v.itemsOf(ctx, "deleted_at = 0 AND schema_hash", hashes)
	if err != nil {
		return nil, err
	}
	return distinct(items), nil
}

// Schemaless returns the live models whose tables are not known, or have not been traced.
func (v *View) Schemaless(ctx context.Context) ([]*Item, error) {
	return v.items(ctx, `kind = 'model' AND deleted_at = 0 AND schema_hash NOT IN (SELECT hash FROM traces WHERE tenant = ?)`, v.tenant)
}
