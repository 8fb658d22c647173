package collect

import (
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/microsoft/powerbi"
	"github.com/headwater-bi/headwater/internal/read/scan"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// trial counts the models in a scan by how much it says of them.
type trial struct{ models, withTables, withExpressions int }

func (d *doctor) trialScan(ctx context.Context, ids []string) (t trial, err error) {
	if chosen := d.chosen(); len(chosen) > 0 {
		ids = chosen
	}
	if len(ids) == 0 {
		return t, nil
	}
	started, err := d.api.StartScan(ctx, ids[:min(len(ids), powerbi.MaxScanWorkspaces/2)])
	if err != nil {
		return t, err
	}
	if err := d.await(ctx, started.ID); err != nil {
		return t, err
	}
	result, err := d.api.ScanResult(ctx, started.ID)
	if err != nil {
		return t, err
	}
	root, err := parse(result)
	for _, workspace := range root.List(scan.Workspaces) {
		t.models += len(workspace.List("datasets"))
		_, schemas, _ := scan.CutWorkspace(workspace) // one that cannot be read has no schemas to count
		for _, schema := range schemas {
			model, _ := schema.Model()
			t.withTables += min(len(model.Tables), 1)
			if slices.ContainsFunc(model.Tables, hasExpression) {
				t.withExpressions++
			}
		}
	}
	return t, err
}

func hasExpression(table tabular.Table) bool {
	return len(table.Sources) > 0 || slices.ContainsFunc(table.Measures, func(m tabular.Measure) bool { return m.Expression != "" })
}
