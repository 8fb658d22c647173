package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/trace"
)

// anyTable stands for a table whose name is not known.
const anyTable = "?"

// TraceIndex is a trace.Summary as it is stored.
type TraceIndex struct {
	words   string
	links   string
	summary Packed
}

// IndexTrace readies a summary for storing, with the links that follow from it.
func IndexTrace(summary trace.Summary, links []estate.Link) TraceIndex {
	var lines []string
	for _, read := range summary.Reads {
		if trace.InTenant(read.Origin) {
			continue
		}
		lines = append(lines, tableKey(read.Origin.Table)+read.Origin.Server)
		if read.Origin.Partial {
			lines = append(lines, tableKey(anyTable))
		}
	}
	if len(summary.Unresolved) > 0 {
		lines = append(lines, tableKey(anyTable))
	}
	slices.Sort(lines)
	// The escapes of M can make a NUL, which PostgreSQL cannot store.
	words := strings.ToValidUTF8(strings.ReplaceAll(strings.Join(slices.Compact(lines), ""), "\x00", ""), "")
	text, _ := json.Marshal(&summary, json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true)) // plain strings and flags
	index := TraceIndex{words: words, summary: Pack(text)}
	if len(links) > 0 {
		text, _ = json.Marshal(links, jsontext.AllowInvalidUTF8(true))
		index.links = string(text)
	}
	return index
}

// QueryLinks returns the links that schemas' queries make, by hash. Staged schemas count.
// Damaged links read as none, so that reindex can run and mend them.
func (v *View) QueryLinks(ctx context.Context, hashes []string) (map[string][]estate.Link, error) {
	byHash := map[string][]estate.Link{}
	err := v.store.eachOf(ctx, func(rows *sql.Rows) error {
		var hash string
		var text sql.RawBytes
		var links []estate.Link
		err := rows.Scan(&hash, &text)
		if err == nil && json.Unmarshal(text, &links) == nil {
			byHash[hash] = links
		}
		return err
	}, `SELECT hash, links FROM traces WHERE hash IN ? AND tenant = ? AND links <> ''`, hashes, v.tenant)
	return byHash, err
}

func tableKey(table string) string { return "\n" + estate.Fold(table) + "\t" }

// Traces returns what schemas read, by hash.
func (v *View) Traces(ctx context.Context, hashes []string) (map[string]trace.Summary, error) {
	summaries := make(map[string]trace.Summary, len(hashes))
	err := v.store.eachOf(ctx, func(rows *sql.Rows) error {
		var hash string
		var packed sql.RawBytes
		if err := rows.Scan(&hash, &packed); err != nil {
			return err
		}
		var summary trace.Summary
		text, err := Packed(packed).Unpack()
		if err != nil || json.Unmarshal(text, &summary) != nil {
			return fmt.Errorf("the index of schema %s is damaged; run headwater reindex", hash)
		}
		summaries[hash] = summary
		return nil
	}, `SELECT hash, summary FROM traces WHERE hash IN ? AND tenant = ?`, hashes, v.tenant)
	return summaries, err
}

// SchemasReading returns the hashes of the schemas that read a table of this name on a
// server that passes the test, and of those that read something whose name is not known.
func (v *View) SchemasReading(ctx context.Context, table string, onServer func(string) bool) (named, open []string, err error) {
	key, unknown := tableKey(table), tableKey(anyTable)
	err = v.store.each(ctx, func(rows *sql.Rows) error {
		var hash, words string
		err := rows.Scan(&hash, &words)
		matches := slices.ContainsFunc(strings.Split(words, key)[1:], func(rest string) bool {
			server, _, _ := strings.Cut(rest, "\n")
			return onServer(server)
		})
		if matches {
			named = append(named, hash)
		} else if strings.Contains(words, unknown) {
			open = append(open, hash)
		}
		return err
	}, `SELECT hash, words FROM traces WHERE tenant + 0 = ? AND (words LIKE ? ESCAPE '\' OR words LIKE ?)`,
		v.tenant, containing(key), containing(unknown))
	return named, open, err
}

// WithSchemasOrUntraced returns the live models that have one of the schemas, and the live items
// whose queries are not in the index: models without tables, dataflows, datamarts and reports with a data source.
func (v *View) WithSchemasOrUntraced(ctx context.Context, hashes []string) ([]*Item, error) {
	// The conditions repeat those of the indexes items_untraced and items_by_schema, or they would not be used.
	return v.items(ctx, v.store.withList(`deleted_at = 0 AND number IN (
		SELECT number FROM items WHERE (kind IN ('dataflow', 'datamart')
			OR kind = 'model' AND schema_hash = '' OR kind = 'report' AND detail LIKE '%"kind":"source"%')
		UNION ALL SELECT number FROM items WHERE schema_hash <> '' AND schema_hash IN ?
		UNION ALL SELECT number FROM items WHERE schema_hash <> '' AND schema_hash IN (SELECT hash FROM schemas WHERE table_count = 0))`),
		v.store.engine.list(append([]string{""}, hashes...)))
}
