package impact

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
)

// Matrix is the answer to CountByWorkspace. Nearly every cell of a workspace-by-model
// matrix is empty, so the rows are the cells that are not, by the model's rank.
type Matrix = answer.Answer[MatrixSummary, Cell]

// MatrixSummary gives the matrix's size.
type MatrixSummary struct {
	Workspaces int `json:"workspaces"`
	Models     int `json:"models"`
}

// Cell counts one workspace's reports that depend on one model.
type Cell struct {
	WorkspaceID    string      `json:"workspace_id"`
	Workspace      answer.Text `json:"workspace"`
	ModelID        string      `json:"model_id"`
	Model          answer.Text `json:"model"`
	ModelWorkspace answer.Text `json:"model_workspace"`
	ModelRank      int         `json:"model_rank"`
	Reports        int         `json:"reports"`
	CrossWorkspace bool        `json:"cross_workspace"`
}

// Narrate gives the size.
func (s MatrixSummary) Narrate() []string {
	return []string{fmt.Sprintf("Dependent reports in %s, by %s.", answer.Count(s.Workspaces, "workspace"), answer.Count(s.Models, "semantic model"))}
}

// CountByWorkspace splits each hotspot's reports by the workspace that they are in.
func CountByWorkspace(ctx context.Context, s catalog.Scope, p HotspotParams) (Matrix, error) {
	hotspots, workspaces, err := rank(ctx, s, p)
	a := Matrix{AsOf: hotspots.AsOf, Gaps: hotspots.Gaps}
	seen := map[string]bool{}
	for _, model := range hotspots.Rows {
		for id, reports := range model.byWorkspace {
			seen[id] = true
			a.Rows = append(a.Rows, Cell{id, answer.Text(workspaces.Name(id)), model.ID, model.Name, model.Workspace,
				model.Rank, reports, id != string(model.WorkspaceID)})
		}
	}
	slices.SortFunc(a.Rows, func(x, y Cell) int {
		return cmp.Or(x.ModelRank-y.ModelRank, y.Reports-x.Reports, catalog.CompareNames(x.Workspace, y.Workspace), cmp.Compare(x.WorkspaceID, y.WorkspaceID))
	})
	a.Summary = MatrixSummary{Workspaces: len(seen), Models: len(hotspots.Rows)}
	return a, err
}
