package ingest

import (
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
)

// analyser is the version of what is derived from a schema. Raising it makes stores reindex when they are next opened.
const analyser = 3

func indexSchema(model *tabular.Model) *store.SchemaIndex {
	seen := make(map[string]struct{}, 128)
	var words strings.Builder
	add := func(text string) {
		for word := range estate.Words(text) {
			if _, ok := seen[word]; !ok {
				seen[word] = struct{}{}
				words.WriteString(word)
				words.WriteByte(' ')
			}
		}
	}
	for part := range model.Parts() {
		add(part.Name)
		add(part.Description)
	}
	summary := trace.Summarise(model)
	return &store.SchemaIndex{Analyser: analyser, Size: model.Size(), Words: estate.Fold(words.String()), Trace: store.IndexTrace(summary, queryLinks(summary))}
}
