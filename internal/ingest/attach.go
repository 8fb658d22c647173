package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/store"
)

// The kinds of gap that attaching definitions reports.
const (
	GapUnattached        = "unattached_definition"
	GapPartialDefinition = "partial_definition"
	GapStaleDefinition   = "stale_definition"
	GapDatedByFile       = "dated_by_file_time"
)

// The outcomes of an Attachment.
const (
	attachStored    = "stored"
	attachUnchanged = "unchanged"
	// attachOutranked leaves in place a current definition that the service gave.
	attachOutranked  = "outranked"
	attachUnattached = "unattached"
)

// Attachment is what an import did with one definition.
type Attachment struct {
	Path string      `json:"path"`
	Kind answer.Text `json:"kind"`
	Name answer.Text `json:"name"`
	// Outcome is stored, unchanged, outranked or unattached.
	Outcome   string      `json:"outcome"`
	ItemID    answer.Text `json:"item_id"`
	Item      answer.Text `json:"item"`
	MatchedBy answer.Text `json:"matched_by"`
	At        answer.Time `json:"at"`
	DatedBy   answer.Text `json:"dated_by"`
	// Reason and Candidates are for one that is unattached.
	Reason     answer.Text `json:"reason"`
	Candidates []string    `json:"candidates"`
}

func narrateAttachments(attachments []Attachment) (lines []string) {
	if len(attachments) == 0 {
		return nil
	}
	const listed = 20
	counts := map[string]int{}
	for _, a := range attachments {
		if counts[a.Outcome]++; a.Outcome == attachStored && len(lines) < listed {
			lines = append(lines, fmt.Sprintf("  %s is the %s %s, by %s.", a.Path, a.Kind, a.Item, a.MatchedBy))
		}
	}
	if more := counts[attachStored] - len(lines); more > 0 {
		lines = append(lines, "  and "+answer.Number(more)+" more; headwater definitions lists them.")
	}
	var parts []string
	for _, outcome := range []string{attachStored, attachUnchanged, attachOutranked, attachUnattached} {
		if counts[outcome] > 0 {
			parts = append(parts, answer.Number(counts[outcome])+" "+outcome)
		}
	}
	return append([]string{fmt.Sprintf("Read %s: %s.", answer.Count(len(attachments), "definition"), answer.List(parts))}, lines...)
}

// commitDefinitions comes last, since the scans hold their items and the activity log may outdate them.
func (r *importRun) commitDefinitions(ctx context.Context) error {
	found := r.definitions.found
	if len(found) == 0 {
		return nil
	}
	view, err := r.store.View(ctx, r.Tenant, time.Time{})
	if err != nil {
		return err
	}
	m, err := newMatcher(ctx, view, r.Item, r.Workspace)
	if err != nil {
		return err
	}
	m.matchAll(found)
	attached := slices.DeleteFunc(slices.Clone(found), func(f *foundDefinition) bool { return f.failure != "" })
	if len(attached) == 0 && r.result.Summary.Files == 0 {
		return m.refusal(found)
	}
	before, err := HeldDefinitions(ctx, view, itemsOf(attached))
	if err != nil {
		return err
	}
	slices.SortStableFunc(found, func(a, b *foundDefinition) int { return strings.Compare(a.Origin, b.Origin) })
	for i, f := range found {
		r.Watcher.Progress("Attaching", int64(i), int64(len(found)))
		if err := r.attach(ctx, m, f, before); err != nil {
			return fmt.Errorf("the import stopped with only some of its definitions stored; run it again to add the rest: %w", err)
		}
	}
	r.result.Summary.Files += len(found)
	r.result.Gaps = append(r.result.Gaps, r.definitions.gaps...)
	return r.noteDoubts(ctx, view, attached)
}

func itemsOf(attached []*foundDefinition) []*store.Item {
	items := make([]*store.Item, len(attached))
	for i, f := range attached {
		items[i] = f.item
	}
	return items
}

// refusal is for an import of nothing but definitions, none of which has found its item.
func (m *matcher) refusal(found []*foundDefinition) error {
	if len(found) == 1 {
		refusal := answer.Refuse("%s: %s", found[0].Origin, found[0].failure)
		refusal.Choices = m.describe(found[0].candidates)
		return refusal
	}
	refusal := answer.Refuse("none of the %d definitions could be attached", len(found))
	for _, f := range found {
		refusal.Choices = append(refusal.Choices, f.Origin+": "+f.failure)
		for _, candidate := range m.describe(f.candidates) {
			refusal.Choices = append(refusal.Choices, "  "+candidate)
		}
	}
	return refusal
}

func (r *importRun) attach(ctx context.Context, m *matcher, f *foundDefinition, before map[string]Held) (err error) {
	a := Attachment{Path: f.Origin, Kind: answer.Text(f.Kind), Name: answer.Text(f.identity.Name), Outcome: attachUnattached}
	if f.failure == "" {
		a.Outcome, err = r.put(ctx, f, before[f.item.ID])
		if refusal, unreadable := errors.AsType[*answer.Refusal](err); unreadable {
			a.Outcome, f.failure, f.candidates, err = attachUnattached, refusal.Error(), nil, nil
		}
	}
	a.At, a.DatedBy = answer.Time(f.At.Truncate(time.Millisecond)), answer.Text(f.DatedBy)
	if f.failure == "" {
		a.ItemID, a.Item, a.MatchedBy = answer.Text(f.item.ID), answer.Text(m.workspaces[f.item.WorkspaceID]+"/"+f.item.Name), answer.Text(f.by)
	} else {
		a.Reason, a.Candidates = answer.Text(f.failure), m.describe(f.candidates)
	}
	r.noteShortfall(a, f)
	r.result.Summary.Definitions = append(r.result.Summary.Definitions, a)
	return err
}

func (r *importRun) put(ctx context.Context, f *foundDefinition, held Held) (outcome string, err error) {
	f.ItemID = f.item.ID
	vouchedFor := f.DatedBy == datedByFlag || f.DatedBy == datedByPath
	var changed bool
	switch {
	case f.export != nil:
		return r.putExport(ctx, f)
	case held.DatedBy == DatedByService && held.Outdated == "" && !vouchedFor && f.At.After(held.Observed):
		// The item has not changed since the service gave it, so these files are not what is published.
		return attachOutranked, nil
	case f.packed.Hash != "":
		changed, err = f.packed.put(ctx, r.store, r.Tenant, f.Definition)
	default:
		changed, err = PutDefinition(ctx, r.store, r.Tenant, f.Definition)
	}
	if changed {
		return attachStored, err
	}
	return attachUnchanged, err
}

// putExport stores a dataflow's model.json, which carries its own modified time, as any admin reply.
func (r *importRun) putExport(ctx context.Context, f *foundDefinition) (outcome string, err error) {
	dated, err := date(&input{File: f.export.file}, r.At, time.Now().UTC().Truncate(time.Millisecond))
	if err != nil {
		return "", err
	}
	f.export.Subject, f.At, f.DatedBy = f.item.ID, dated.at, dated.datedBy
	row, err := (&factStep{f.At, f.DatedBy, []savedBatch{*f.export}}).put(ctx, r.store, r.Tenant, true, false)
	return row.Outcome, err
}

func (r *importRun) noteShortfall(a Attachment, f *foundDefinition) {
	note := func(kind, format string, args ...any) {
		r.result.Gaps = append(r.result.Gaps, answer.Gap{Kind: kind, Subject: a.ItemID, Reason: fmt.Sprintf(format, args...)})
	}
	const listed = 10
	switch {
	case a.Outcome == attachOutranked:
		note(GapUnattached, "%s was not stored, since the service's own definition of %s is held and current. To replace it, give --at.", a.Path, a.Item)
	case f.failure != "" && f.export != nil && f.by == "" && !f.export.file.Named:
		// Folders of admin replies hold exports of dataflows that have since gone.
		note(GapSkippedFile, "Skipped %s: %s.", a.Path, a.Reason)
	case len(a.Candidates) > 0:
		r.result.Summary.Unattached++
		note(GapUnattached, "%s was not attached: %s. Candidates: %s.", a.Path, a.Reason, strings.Join(a.Candidates[:min(len(a.Candidates), listed)], "; "))
	case f.failure != "":
		r.result.Summary.Unattached++
		note(GapUnattached, "%s was not attached: %s.", a.Path, a.Reason)
	case len(f.problems) > 0:
		r.result.Summary.Unattached++
		for _, problem := range f.problems {
			note(GapPartialDefinition, "Part of %s could not be read: %s.", a.Path, problem)
		}
	}
}

// noteDoubts says which of the items' definitions are stale now, and which only seem current.
func (r *importRun) noteDoubts(ctx context.Context, view *store.View, attached []*foundDefinition) error {
	held, err := HeldDefinitions(ctx, view, itemsOf(attached))
	unsure := map[string]int{}
	for _, f := range attached {
		switch h := held[f.item.ID]; {
		case h.Hash != f.packed.Hash:
		case h.Outdated != "":
			reason := fmt.Sprintf("%s is stale: %s.", f.Origin, h.Outdated)
			if h.onlyOlder {
				reason += " If it is what is published, import it with --at now."
			}
			r.result.Gaps = append(r.result.Gaps, answer.Gap{Kind: GapStaleDefinition, Subject: answer.Text(f.item.ID), Reason: reason})
		default:
			unsure[h.DatedBy]++
		}
	}
	for _, doubt := range []struct{ by, reason string }{
		{DatedByFileTime, "File times dated %s. Copying can renew those, which makes an old file look current; --at gives the true date."},
		{datedByShallowClone, "The oldest commit of a shallow clone dated %s, which can make an old file look current; fetch the whole history, or give --at."},
	} {
		if n := unsure[doubt.by]; n > 0 {
			r.result.Gaps = append(r.result.Gaps, answer.Gap{Kind: GapDatedByFile, Reason: fmt.Sprintf(doubt.reason, answer.Count(n, "definition"))})
		}
	}
	return err
}
