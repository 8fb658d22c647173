package collect

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/microsoft/powerbi"
	"github.com/headwater-bi/headwater/internal/store"
)

const (
	// Definitions is the part that fetches models and reports whole.
	Definitions = "definitions"
	// DefinitionOrigin is the origin of what it stores.
	DefinitionOrigin = "getDefinition"

	definitionsAtOnce = 8
	// denialsPerWorkspace is when the caller is taken to have no role in a workspace.
	denialsPerWorkspace = 3

	whyEncrypted = "a sensitivity label encrypts it, so the service does not give its definition"
	whyDenied    = "the caller may not read its definition, which takes a Contributor role in the workspace"
)

// definer fetches the definitions that are due.
type definer struct {
	*run
	api *powerbi.Client
	due dueDefinitions

	mu                                sync.Mutex
	fetched, changed, refused, faults int
	inARow                            int
	// denials counts by workspace, and admitted marks those in which a call has got through.
	denials  map[string]int
	admitted map[string]bool
}

func (r *run) definitions(ctx context.Context) Row {
	row := Row{Part: Definitions, Outcome: Done}
	due, err := r.dueDefinitions(ctx)
	if err != nil {
		return r.failed(row, err)
	}
	d := &definer{run: r, api: powerbi.New(r.client.WaitingAtMost(itemPatience)), due: due, denials: map[string]int{}, admitted: map[string]bool{}}
	err = d.fetchAll(ctx)
	row.Done, row.Detail = d.fetched, d.describe()
	for id := range d.denials {
		r.gap("definitions_denied", id, "Definitions in the workspace %q were refused. They take a Contributor role there; headwater doctor says more.", due.workspaces[id])
	}
	_, spent := errors.AsType[*microsoft.QuotaError](err)
	switch {
	case errors.Is(err, microsoft.ErrNoService):
		return r.failed(row, errors.New("the address of Fabric's API is not known in this cloud; give it as network.fabric_url, or import the definitions"))
	case err != nil && !spent:
		return r.failed(row, err)
	case d.faults > 0, due.unknown > 0, len(d.denials) > 0 && !r.optedInEverywhere():
		row.Outcome = Partial
	case spent:
		row.Outcome = Continues
	}
	return row
}

func (d *definer) describe() answer.Text {
	parts := []string{fmt.Sprintf("fetched %s, %s new or changed", answer.Count(d.fetched, "definition"), answer.Number(d.changed))}
	for _, part := range []struct {
		count int
		text  string
	}{
		{d.due.current, "%s up to date"}, {d.refused + d.due.resting, "%s refused"}, {d.faults, "%s failed"},
		{len(d.due.items) - d.fetched - d.refused - d.faults, "%s left for later runs"},
	} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf(part.text, answer.Number(part.count)))
		}
	}
	return answer.Text(answer.List(parts))
}

func (d *definer) fetchAll(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(definitionsAtOnce)
	for i, item := range d.due.items {
		if ctx.Err() != nil {
			break
		}
		d.Watcher.Progress(Definitions, "item", i, len(d.due.items))
		group.Go(func() error {
			changed, err := d.fetch(ctx, item)
			if ctx.Err() != nil && err != nil {
				return ctx.Err()
			}
			return d.settle(ctx, item, changed, err)
		})
	}
	defer d.Watcher.Progress(Definitions, "item", len(d.due.items), len(d.due.items))
	return group.Wait()
}

func collectionOf(item *store.Item) powerbi.Collection {
	switch {
	case item.Kind == estate.Model:
		return powerbi.SemanticModels
	case item.Kind == estate.Report && !item.Paginated():
		return powerbi.Reports
	}
	return powerbi.AnyItems
}

// fetch dates a definition by the start of the call, so that an edit during it shows as later.
func (d *definer) fetch(ctx context.Context, item *store.Item) (changed bool, err error) {
	d.mu.Lock()
	barred := d.denials[item.WorkspaceID] >= denialsPerWorkspace && !d.admitted[item.WorkspaceID]
	d.mu.Unlock()
	if barred {
		return false, microsoft.ErrNotAuthorized
	}
	began := time.Now()
	files, err := d.api.Definition(ctx, item.WorkspaceID, collectionOf(item), item.ID, d.Settings.Collect.PollInterval)
	if err != nil {
		return false, err
	}
	return ingest.PutDefinition(ctx, d.store, d.Settings.Tenant, ingest.Definition{
		ItemID: item.ID, Kind: item.Kind, Files: files, At: began, Origin: DefinitionOrigin, DatedBy: ingest.DatedByService,
	})
}

// settle counts an outcome, and returns the error if it would meet every other item too.
func (d *definer) settle(ctx context.Context, item *store.Item, changed bool, err error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	reason := ""
	switch {
	case err == nil:
		d.fetched, d.inARow, d.admitted[item.WorkspaceID] = d.fetched+1, 0, true
		if changed {
			d.changed++
		}
		if !d.due.refusedBefore[item.ID] {
			return nil
		}
	case errors.Is(err, microsoft.ErrNotAuthorized):
		d.refused, reason = d.refused+1, whyDenied
		d.denials[item.WorkspaceID]++
	case hopeless(err):
		return err
	default:
		if reason = d.leaveOut(item, err); d.inARow >= definitionsAtOnce+failuresInARow {
			return err
		}
		if reason == "" {
			return nil
		}
	}
	return d.state.NoteRefusal(ctx, item.ID, store.DefinitionRefusal{At: time.Now(), Reason: reason})
}

// leaveOut reports a gap. It gives the reason if it is a lasting one, for which the next run need not try again.
func (d *definer) leaveOut(item *store.Item, err error) (lasting string) {
	reason := explain(err)
	if errors.Is(err, microsoft.ErrProtectedLabel) {
		reason = whyEncrypted
	}
	d.gap("definition_not_fetched", item.ID, "The definition of the %s %q in %s was left out: %s.", item.Kind.Noun(), item.Label(), d.due.workspaces[item.WorkspaceID], reason)
	if errors.Is(err, microsoft.ErrUnavailable) {
		d.faults, d.inARow = d.faults+1, d.inARow+1
		return ""
	}
	d.refused++
	return reason
}
