package ingest

import (
	"bytes"
	"context"

	"github.com/headwater-bi/headwater/internal/store"
)

// reparsed is how a stored definition compares with its index.
type reparsed struct {
	damaged, differs bool
	index            store.DefinitionIndex
}

func reparse(ctx context.Context, view *store.View, hash string) (reparsed, error) {
	stored, err := view.DefinitionFiles(ctx, []string{hash})
	if err != nil {
		return reparsed{}, err
	}
	fresh, sound := indexOf(hash, stored[hash])
	if !sound {
		return reparsed{damaged: true}, nil
	}
	held, err := view.DefinitionIndexes(ctx, []string{hash})
	want, _ := fresh.Data.Unpack() // it has only just been packed
	have, _ := held[hash].Data.Unpack()
	return reparsed{index: fresh, differs: held[hash].Analyser != fresh.Analyser || !bytes.Equal(want, have)}, err
}

func indexOf(hash string, stored store.DefinitionFiles) (index store.DefinitionIndex, sound bool) {
	files, err := unpackDefinition(hash, stored)
	if err != nil {
		return index, false
	}
	parsed, err := parseDefinition(stored.Kind, files)
	if err != nil {
		return index, false
	}
	index, err = parsed.index()
	return index, err == nil
}

// checkDefinitions checks every version's files against their hash, and its index against those files.
func (v *verifier) checkDefinitions(ctx context.Context, view *store.View) error {
	hashes, err := view.AllDefinitions(ctx)
	if err != nil {
		return err
	}
	for _, hash := range hashes {
		v.result.Summary.Evidence++
		v.watcher.Progress("Checking", int64(v.result.Summary.Evidence), 0)
		switch found, err := reparse(ctx, view, hash); {
		case err != nil:
			return err
		case found.damaged:
			v.report([]store.Problem{{Check: "definition", Subject: hash, Detail: "its files are missing or do not match their hash"}}, nil)
		case found.differs:
			v.report([]store.Problem{{Check: "index", Subject: hash, Detail: "the definition does not match its index; run headwater reindex"}}, nil)
		}
	}
	return nil
}

func (r *reindexer) definitions(ctx context.Context) error {
	head := r.intake.Head
	hashes, err := head.DefinitionsBefore(ctx, definitionAnalyser)
	if err == nil && !r.onlyOutdated {
		hashes, err = head.AllDefinitions(ctx)
	}
	if err != nil {
		return err
	}
	for i, hash := range hashes {
		r.watcher.Progress("Reindexing definitions", int64(i), int64(len(hashes)))
		if err := r.definition(ctx, hash); err != nil {
			return err
		}
	}
	return nil
}

func (r *reindexer) definition(ctx context.Context, hash string) error {
	found, err := reparse(ctx, r.intake.Head, hash)
	if err != nil {
		return err
	}
	if found.damaged {
		r.noteDamage(hash, "the stored definition "+hash)
		return r.intake.KeepDefinitionIndex(ctx, hash, definitionAnalyser)
	}
	if r.row.Definitions++; !found.differs {
		return nil
	}
	r.row.DefinitionsCorrected++
	return r.intake.ReplaceDefinitionIndex(ctx, hash, found.index)
}
