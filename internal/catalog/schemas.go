package catalog

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/scan"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
)

// EachSchema parses schemas on every core. visit is called concurrently.
func (s Scope) EachSchema(ctx context.Context, hashes []string, visit func(hash string, model *tabular.Model)) error {
	const perQuery = 25
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for chunk := range slices.Chunk(hashes, perQuery) {
		group.Go(func() error {
			blobs, err := s.View.Blobs(ctx, chunk)
			if err != nil {
				return err
			}
			for hash, packed := range blobs {
				data, err := packed.Unpack()
				if err != nil {
					return err
				}
				model, _, err := scan.ParseSchema(jsondoc.Valid(data))
				if err != nil {
					return err
				}
				visit(hash, model)
			}
			return nil
		})
	}
	return group.Wait()
}

// Traces returns what the models read, by the hash of their schema. A model whose tables are not known has none.
func (s Scope) Traces(ctx context.Context, models []*store.Item) (map[string]trace.Summary, error) {
	return s.View.Traces(ctx, schemaHashes(models))
}
