package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// Reindexing is the answer to Reindex, with a row for each tenant.
type Reindexing = answer.Answer[ReindexSummary, Reindexed]

// ReindexSummary totals the tenants.
type ReindexSummary struct {
	Store       string `json:"store"`
	Schemas     int    `json:"schemas"`
	Definitions int    `json:"definitions"`
	// Corrected counts the indexes, items and lookups that were written anew.
	Corrected int `json:"corrected"`
	// Damaged counts the evidence records from which nothing could be derived.
	Damaged int `json:"damaged"`
}

// Reindexed says what was checked and corrected in one tenant.
type Reindexed struct {
	Tenant               string `json:"tenant" table:"Tenant"`
	Schemas              int    `json:"schemas" table:"Schemas read"`
	SchemasCorrected     int    `json:"schemas_corrected" table:"Indexes corrected"`
	ItemsCorrected       int    `json:"items_corrected" table:"Items corrected"`
	LookupsCorrected     int    `json:"lookups_corrected" table:"Lookups corrected"`
	Definitions          int    `json:"definitions"`
	DefinitionsCorrected int    `json:"definitions_corrected"`
}

// Narrate gives the totals.
func (s ReindexSummary) Narrate() []string {
	outcome := "nothing needed correcting"
	if s.Corrected > 0 {
		outcome = "made " + answer.Count(s.Corrected, "correction")
	}
	read := answer.Count(s.Schemas, "schema")
	if s.Definitions > 0 {
		read += " and " + answer.Count(s.Definitions, "definition")
	}
	return []string{fmt.Sprintf("Reindexed the store at %s: read %s, and %s.", s.Store, read, outcome)}
}

// Outdated reports whether a store holds data that an older analyser derived. It costs two trivial queries.
func Outdated(ctx context.Context, s *store.Store) (bool, error) {
	if outdated, err := s.HasSchemasBefore(ctx, analyser); outdated || err != nil {
		return outdated, err
	}
	return s.HasDefinitionsBefore(ctx, definitionAnalyser)
}

// Reindex derives every tenant's schema indexes and current rows afresh, and corrects those that
// differ. It makes no snapshot. If it is stopped, what it has written is right, and it can be run again.
func Reindex(ctx context.Context, s *store.Store, watcher Watcher) (Reindexing, error) {
	return (&reindexer{watcher: watcher}).run(ctx, s)
}

// Upgrade is Reindex for only what an older analyser left.
func Upgrade(ctx context.Context, s *store.Store, watcher Watcher) (Reindexing, error) {
	return (&reindexer{watcher: watcher, onlyOutdated: true}).run(ctx, s)
}

type reindexer struct {
	watcher      Watcher
	onlyOutdated bool
	result       Reindexing
	// intake and row belong to the tenant under way.
	intake *store.Intake
	row    Reindexed
}

func (r *reindexer) run(ctx context.Context, s *store.Store) (Reindexing, error) {
	summary := &r.result.Summary
	summary.Store = s.Place()
	if !s.Exists() {
		r.result.Gaps = append(r.result.Gaps, answer.Gap{Kind: "no_data", Reason: "There is no store here yet, so nothing was reindexed."})
	}
	tenants, err := s.Tenants(ctx)
	if err != nil {
		return r.result, err
	}
	for _, tenant := range tenants {
		r.row = Reindexed{Tenant: tenant}
		if r.intake, err = s.BeginIntake(ctx, tenant, func() { r.watcher.Warn("waiting for another import to finish") }); err != nil {
			return r.result, err
		}
		if err := errors.Join(r.tenant(ctx), r.intake.Close(ctx)); err != nil {
			return r.result, err
		}
		r.result.Rows = append(r.result.Rows, r.row)
		summary.Schemas += r.row.Schemas
		summary.Corrected += r.row.SchemasCorrected + r.row.ItemsCorrected + r.row.LookupsCorrected + r.row.DefinitionsCorrected
		summary.Definitions += r.row.Definitions
	}
	r.result.Gaps = answer.SortGaps(r.result.Gaps)
	return r.result, nil
}

// tenant does the schemas first, since links come from their indexes. One stays marked as outdated
// until the items are done, which is what makes a stopped upgrade start again.
func (r *reindexer) tenant(ctx context.Context) error {
	head := r.intake.Head
	if head.Observed.After(time.Time(r.result.AsOf)) {
		r.result.AsOf = answer.Time(head.Observed)
	}
	if err := r.definitions(ctx); err != nil {
		return err
	}
	hashes, err := head.SchemasBefore(ctx, analyser)
	if err != nil || r.onlyOutdated && len(hashes) == 0 {
		return err
	}
	unfinished := slices.Clone(hashes[:min(len(hashes), 1)])
	if !r.onlyOutdated {
		all, err := head.AllSchemas(ctx)
		if err != nil {
			return err
		}
		hashes = slices.Compact(slices.Sorted(slices.Values(append(hashes, all...))))
	}
	err = eachIndexing(ctx, head, hashes, func(batch indexing) error {
		r.row.Schemas += batch.read
		r.row.SchemasCorrected += len(batch.differing)
		r.watcher.Progress("Reindexing schemas", int64(r.row.Schemas), int64(len(hashes)))
		for _, hash := range unfinished {
			if index := batch.differing[hash]; index != nil {
				index.Analyser--
			}
		}
		for _, hash := range batch.damaged {
			r.noteDamage(hash, "the stored schema "+hash)
		}
		unfinished = append(unfinished, batch.damaged...)
		return r.intake.ReplaceIndexes(ctx, batch.differing)
	})
	if err != nil {
		return err
	}
	if err := r.items(ctx); err != nil {
		return err
	}
	return r.intake.KeepIndexes(ctx, unfinished, analyser)
}

func (r *reindexer) noteDamage(subject, what string) {
	r.result.Summary.Damaged++
	r.result.Gaps = append(r.result.Gaps, answer.Gap{Kind: "damaged_evidence", Subject: answer.Text(subject), Reason: fmt.Sprintf(
		"In the tenant %q, %s is missing or damaged, so what came from it was left as it is. Restore a copy of the store.", r.row.Tenant, what)})
}

func (r *reindexer) items(ctx context.Context) error {
	if err := r.intake.ClearUnreadable(ctx); err != nil {
		return err
	}
	subjects, err := r.intake.Head.Subjects(ctx)
	if err != nil {
		return err
	}
	done, total := 0, len(slices.Concat(subjects...))
	for _, ofKind := range subjects {
		for chunk := range slices.Chunk(ofKind, subjectsPerSlice) {
			if err := r.mendSlice(ctx, chunk); err != nil {
				return err
			}
			done += len(chunk)
			r.watcher.Progress("Reindexing items", int64(done), int64(total))
		}
	}
	r.row.LookupsCorrected, err = r.intake.MendLookups(ctx)
	return err
}

func (r *reindexer) mendSlice(ctx context.Context, subjects []store.Subject) error {
	head := r.intake.Head
	hashes := make([]string, len(subjects))
	for i, s := range subjects {
		hashes[i] = s.Hash
	}
	sound, err := soundBlobs(ctx, head, hashes)
	if err != nil {
		return err
	}
	d := derivation{at: head.Observed}
	for _, s := range subjects {
		if sound[s.Hash] == nil {
			r.noteDamage(s.ID, "the evidence for the "+s.Kind.Noun()+" "+s.ID)
		} else {
			d.changes.Evidence = append(d.changes.Evidence, s)
		}
	}
	if len(d.changes.Evidence) == 0 {
		return nil
	}
	if err := d.derive(ctx, head); err != nil {
		return err
	}
	r.row.ItemsCorrected += len(d.changes.Begun)
	return r.intake.MendItems(ctx, d.changes, func(s store.Subject, item *store.Item) bool { return attests(ctx, head, s, item) })
}

// attests treats evidence that cannot be read as saying nothing of the item.
func attests(ctx context.Context, view *store.View, s store.Subject, item *store.Item) bool {
	blobs, err := soundBlobs(ctx, view, []string{s.Hash})
	if err != nil || blobs[s.Hash] == nil {
		return false
	}
	then, err := parseEvidence(s, blobs[s.Hash])
	if err != nil || then.Gone || addQueryLinks(ctx, view, then) != nil {
		return false
	}
	return slices.ContainsFunc(append(then.Items, then.Self), func(listed estate.Item) bool {
		if listed.ID != item.ID {
			return false
		}
		version, err := store.NewItem(listed)
		return err == nil && version.Same(item)
	})
}
