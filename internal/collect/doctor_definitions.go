package collect

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/microsoft/powerbi"
)

const (
	fixRole       = "Give the caller the Contributor role in the workspace: the service asks for the right to write an item even to read its definition, and being an administrator does not help. "
	fixPublicAPIs = `A service principal also needs the tenant setting "Service principals can call Fabric public APIs".`
	fixScope      = "A person's token also needs the delegated permission Item.ReadWrite.All."
	// workspacesTried and itemsTried keep the check short.
	workspacesTried, itemsTried = 5, 3
)

// checkDefinitionRights asks for one definition in each of the first opted-in workspaces.
func (d *doctor) checkDefinitionRights(ctx context.Context) {
	const check = "Definitions"
	if err := d.checkDefinitions(); err != nil {
		d.note(check, CheckProblem, err.Error(), "")
		return
	}
	fix := fixRole + fixPublicAPIs
	if d.claims.User != "" {
		fix = fixRole + fixScope
	}
	ids := d.Settings.Collect.Definitions
	if d.optedInEverywhere() {
		groups, err := entries(d.api.Groups(ctx))
		if err == nil && len(groups) == 0 {
			err = errors.New("the caller has a role in no workspace")
		}
		if !d.outcome(check, err, CheckProblem, fmt.Sprintf("the caller has a role in %d of the tenant's workspaces", len(groups)), fix) {
			return
		}
		ids = nil
		for _, group := range groups {
			ids = append(ids, group.First("id"))
		}
	}
	for _, id := range ids[:min(len(ids), workspacesTried)] {
		switch err := d.tryDefinition(ctx, id); {
		case errors.Is(err, microsoft.ErrNoService):
			d.note(check, CheckProblem, "the address of Fabric's API is not known in this cloud", "Give it as network.fabric_url, or import the definitions from files.")
			return
		case errors.Is(err, microsoft.ErrProtectedLabel):
			d.note(check, CheckWarning, "in the workspace "+id+", a sensitivity label encrypts the items tried", "Import their definitions from files.")
		case errors.Is(err, errNothingToTry):
			d.note(check, CheckWarning, "the workspace "+id+" holds no report or model to try", "")
		case err != nil:
			d.outcome(check, fmt.Errorf("in the workspace %s: %w", id, err), CheckProblem, "", fix)
		default:
			d.note(check, CheckOK, "can be read in the workspace "+id, "")
		}
	}
}

var errNothingToTry = errors.New("there is nothing to try")

// tryDefinition goes on to another item where the service objects only to the one tried.
func (d *doctor) tryDefinition(ctx context.Context, workspaceID string) error {
	failure := errNothingToTry
	for _, kind := range []struct {
		in    powerbi.Collection
		pages powerbi.Pages
	}{{powerbi.Reports, d.api.GroupReports(ctx, workspaceID)}, {powerbi.SemanticModels, d.api.GroupDatasets(ctx, workspaceID)}} {
		items, err := entries(kind.pages)
		if err != nil {
			return err
		}
		for _, item := range items[:min(len(items), itemsTried)] {
			in := kind.in
			if strings.EqualFold(item.First("reportType"), "PaginatedReport") {
				in = powerbi.AnyItems
			}
			_, failure = d.api.Definition(ctx, workspaceID, in, item.First("id"), d.Settings.Collect.PollInterval)
			if failure == nil || hopeless(failure) {
				return failure
			}
		}
	}
	return failure
}
