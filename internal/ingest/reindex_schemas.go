package ingest

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/scan"
	"github.com/headwater-bi/headwater/internal/store"
)

// indexing is how some stored schemas compare with their indexes.
type indexing struct {
	read int
	// differing holds the right index of each schema whose stored one is not.
	differing map[string]*store.SchemaIndex
	// damaged lists the schemas that cannot be read.
	damaged []string
}

// eachIndexing indexes schemas afresh on every core, and visits one batch at a time.
func eachIndexing(ctx context.Context, view *store.View, hashes []string, visit func(indexing) error) error {
	const perBatch = 100
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for chunk := range slices.Chunk(hashes, perBatch) {
		group.Go(func() error {
			batch, err := indexAfresh(ctx, view, chunk)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			return visit(batch)
		})
	}
	return group.Wait()
}

func indexAfresh(ctx context.Context, view *store.View, hashes []string) (indexing, error) {
	batch := indexing{differing: map[string]*store.SchemaIndex{}}
	blobs, err := soundBlobs(ctx, view, hashes)
	if err != nil {
		return batch, err
	}
	stored, err := view.SchemaIndexes(ctx, hashes)
	if err != nil {
		return batch, err
	}
	for _, hash := range hashes {
		if blobs[hash] == nil {
			batch.damaged = append(batch.damaged, hash)
			continue
		}
		index, err := indexPacked(blobs[hash])
		if err != nil {
			return batch, err
		}
		if batch.read++; !index.Same(stored[hash]) {
			batch.differing[hash] = index
		}
	}
	return batch, nil
}

func indexPacked(packed store.Packed) (*store.SchemaIndex, error) {
	data, err := packed.Unpack()
	if err != nil {
		return nil, err
	}
	model, _, err := scan.ParseSchema(jsondoc.Valid(data))
	if err != nil {
		return nil, err
	}
	return indexSchema(model), nil
}

// soundBlobs leaves out evidence that is missing or does not match its hash, which must not overwrite good rows.
func soundBlobs(ctx context.Context, view *store.View, hashes []string) (map[string]store.Packed, error) {
	held, err := view.HeldBlobs(ctx, hashes)
	if err != nil {
		return nil, err
	}
	blobs, err := view.Blobs(ctx, slices.Collect(maps.Keys(held)))
	maps.DeleteFunc(blobs, func(hash string, packed store.Packed) bool {
		actual, err := contentHash(packed)
		return err != nil || actual != hash
	})
	return blobs, err
}

// checkIndexes reports what Reindex would correct, beyond the item rows and edges. It changes nothing.
func (v *verifier) checkIndexes(ctx context.Context, view *store.View) error {
	v.report(view.CheckLookups(ctx))
	hashes, err := view.AllSchemas(ctx)
	if err != nil {
		return err
	}
	var differing []string
	err = eachIndexing(ctx, view, hashes, func(batch indexing) error {
		differing = slices.AppendSeq(differing, maps.Keys(batch.differing))
		return nil
	})
	slices.Sort(differing)
	for _, hash := range differing {
		v.report([]store.Problem{{Check: "index", Subject: hash, Detail: "the schema does not match its index; run headwater reindex"}}, nil)
	}
	return err
}
