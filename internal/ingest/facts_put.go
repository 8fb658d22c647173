package ingest

import (
	"context"
	"fmt"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/admin"
	"github.com/headwater-bi/headwater/internal/store"
)

// PutFact stores the pages of a complete listing, which replaces the one before
// it, and counts its entries. The subject is "" for a tenant-wide list.
func PutFact(ctx context.Context, s *store.Store, tenant string, stream estate.Stream, subject string, pages [][]byte, at time.Time) (entries int, err error) {
	subject = estate.NormalID(subject)
	if len(pages) == 0 || at.IsZero() || stream.PerItem() == (subject == "") {
		return 0, fmt.Errorf("cannot store %s from %d pages, for the subject %q at %s", stream.Noun(), len(pages), subject, at)
	}
	listing := admin.NewListing(stream)
	for i, page := range pages {
		if err := listing.AddPage(page); err != nil {
			return 0, fmt.Errorf("cannot read page %d of the %s: %w", i+1, stream.Noun(), err)
		}
	}
	if _, err := putListing(ctx, s, tenant, store.Fact{Stream: stream, Subject: subject, Seen: at}, listing); err != nil {
		return 0, err
	}
	return listing.Len(), nil
}

func putListing(ctx context.Context, s *store.Store, tenant string, fact store.Fact, listing *admin.Listing) (changed bool, err error) {
	data, hash, err := listing.Evidence()
	if err != nil {
		return false, err
	}
	fact.Hash, fact.Data = hash, store.Pack(data)
	return s.PutFact(ctx, tenant, fact)
}

// checkFacts checks every version of the admin data against its hash.
func (v *verifier) checkFacts(ctx context.Context, view *store.View) error {
	v.report(view.CheckFacts(ctx))
	return view.EachFactBlob(ctx, v.checkBlob)
}
