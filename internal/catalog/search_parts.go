package catalog

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/tabular"
)

var partKinds = []string{"table", "column", "measure"}

// partList is a schema's names and descriptions, packed so that a server can keep millions of them.
type partList struct {
	// text holds each part's name and description end to end, and folded the same as they are searched.
	text, folded string
	ends         []partEnd
}

type partEnd struct {
	name, description, folded uint32
	kind                      uint8
}

func packParts(schema *tabular.Model) *partList {
	var text, folded []byte
	var ends []partEnd
	for part := range schema.Parts() {
		text = append(append(text, part.Name...), part.Description...)
		folded = append(append(folded, estate.Fold(part.Name)...), estate.Fold(part.Description)...)
		ends = append(ends, partEnd{uint32(len(text) - len(part.Description)), uint32(len(text)), uint32(len(folded)), uint8(slices.Index(partKinds, part.Kind))})
	}
	return &partList{string(text), string(folded), slices.Clone(ends)}
}

// mentioning yields at least the parts whose name or description holds one of the terms.
func (l *partList) mentioning(terms []string) iter.Seq[tabular.Part] {
	return func(yield func(tabular.Part) bool) {
		var before partEnd
		var table string
		for _, end := range l.ends {
			name, folded := l.text[before.description:end.name], l.folded[before.folded:end.folded]
			if before = end; partKinds[end.kind] == "table" {
				table = name
			}
			if slices.ContainsFunc(terms, func(term string) bool { return strings.Contains(folded, term) }) &&
				!yield(tabular.Part{Kind: partKinds[end.kind], Table: table, Name: name, Description: l.text[end.name:end.description]}) {
				return
			}
		}
	}
}

// partLists holds the lists that searches have needed, by the hash of their schema.
type partLists struct {
	mu     sync.RWMutex
	byHash map[string]*partList
	// snapshot is the one at which lists that no model has were last dropped.
	snapshot int
}

// eachPartList calls visit concurrently.
func (s Scope) eachPartList(ctx context.Context, hashes []string, visit func(hash string, parts *partList)) error {
	if s.Cache == nil {
		return s.EachSchema(ctx, hashes, func(hash string, schema *tabular.Model) { visit(hash, packParts(schema)) })
	}
	held := &s.Cache.parts
	if err := held.prune(ctx, s); err != nil {
		return err
	}
	var missing []string
	for _, hash := range hashes {
		held.mu.RLock()
		parts := held.byHash[hash]
		held.mu.RUnlock()
		if parts == nil {
			missing = append(missing, hash)
		} else {
			visit(hash, parts)
		}
	}
	return s.EachSchema(ctx, missing, func(hash string, schema *tabular.Model) {
		parts := packParts(schema)
		held.mu.Lock()
		held.byHash[hash] = parts
		held.mu.Unlock()
		visit(hash, parts)
	})
}

func (p *partLists) prune(ctx context.Context, s Scope) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byHash == nil {
		p.byHash, p.snapshot = map[string]*partList{}, s.View.Snapshot
	}
	if p.snapshot >= s.View.Snapshot {
		return nil
	}
	models, err := s.View.Veiled(nil).Items(ctx, estate.Model)
	if err != nil {
		return err
	}
	current := make(map[string]bool, len(models))
	for _, model := range models {
		current[model.Schema] = true
	}
	maps.DeleteFunc(p.byHash, func(hash string, _ *partList) bool { return !current[hash] })
	p.snapshot = s.View.Snapshot
	return nil
}

// PrepareSearch reads every schema into the scope's cache, which searches would otherwise do as they need them.
func (s Scope) PrepareSearch(ctx context.Context) error {
	models, err := s.View.Items(ctx, estate.Model)
	if err != nil {
		return err
	}
	return s.eachPartList(ctx, slices.Compact(slices.Sorted(slices.Values(schemaHashes(models)))), func(string, *partList) {})
}
