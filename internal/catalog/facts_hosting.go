package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
)

// CapacitySummary counts the capacities.
type CapacitySummary struct {
	Capacities *int `json:"capacities"`
}

// Narrate counts the capacities.
func (s CapacitySummary) Narrate() []string { return narrateCount(s.Capacities, "capacity") }

// CapacityRow is one capacity. Workspaces counts the scanned ones on it, and is null with no scan.
type CapacityRow struct {
	ID         string      `json:"id"`
	Name       answer.Text `json:"name" table:"Capacity"`
	SKU        answer.Text `json:"sku" table:"SKU"`
	State      answer.Text `json:"state" table:"State"`
	Region     answer.Text `json:"region" table:"Region"`
	Workspaces *int        `json:"workspaces" table:"Workspaces,omitempty"`
	Admins     *[]string   `json:"admins" table:"Admins,omitempty"`
	ShownID    string      `json:"-" table:"Id"`
}

// ListCapacities lists the capacities.
func ListCapacities(ctx context.Context, s Scope, _ NoParams) (answer.Answer[CapacitySummary, CapacityRow], error) {
	capacities, err := s.Capacities(ctx)
	a := newFactAnswer[CapacitySummary, CapacityRow](capacities.Coverage, estate.Capacities)
	if err != nil {
		return a, err
	}
	workspaces, err := s.ordinaryOf(ctx, estate.Workspace)
	hosted := map[string]int{}
	for _, w := range workspaces {
		hosted[w.CapacityID]++
	}
	for id, c := range capacities.ByID {
		row := CapacityRow{
			ID: id, Name: answer.Text(c.Name), SKU: answer.Text(c.SKU), State: answer.Text(c.State),
			Region: answer.Text(c.Region), Admins: knownList(c.Admins), ShownID: id,
		}
		if s.View.Snapshot > 0 {
			row.Workspaces = new(hosted[id])
		}
		a.Rows = append(a.Rows, row)
	}
	slices.SortFunc(a.Rows, func(x, y CapacityRow) int { return cmp.Or(CompareNames(x.Name, y.Name), cmp.Compare(x.ID, y.ID)) })
	a.Summary.Capacities = capacities.count(len(a.Rows))
	return a, err
}

// PipelineSummary counts the pipelines.
type PipelineSummary struct {
	Pipelines *int `json:"pipelines"`
}

// Narrate counts the pipelines.
func (s PipelineSummary) Narrate() []string { return narrateCount(s.Pipelines, "deployment pipeline") }

// PipelineStage is a place in a deployment pipeline. Stage counts from 0, as the service does.
type PipelineStage struct {
	ID    string      `json:"id"`
	Name  answer.Text `json:"name" table:"Pipeline"`
	Stage *int        `json:"stage" table:"Stage"`
}

func (p PipelineStage) String() string {
	name := cmp.Or(string(p.Name), p.ID)
	if p.Stage == nil {
		return name
	}
	return fmt.Sprintf("%s, stage %d", name, *p.Stage)
}

// PipelineRow is one stage, or a whole pipeline whose stages are not known.
type PipelineRow struct {
	PipelineStage
	WorkspaceID answer.Text `json:"workspace_id"`
	Workspace   answer.Text `json:"workspace" table:"Workspace"`
	Users       *[]Member   `json:"users" table:"Users,omitempty"`
	ShownID     string      `json:"-" table:"Id"`
}

// ListPipelines lists the stages of the deployment pipelines.
func ListPipelines(ctx context.Context, s Scope, _ NoParams) (answer.Answer[PipelineSummary, PipelineRow], error) {
	pipelines, err := s.Pipelines(ctx)
	a := newFactAnswer[PipelineSummary, PipelineRow](pipelines.Coverage, estate.Pipelines)
	if err != nil {
		return a, err
	}
	var workspaceIDs []string
	for _, p := range pipelines.Entries {
		workspaceIDs = append(workspaceIDs, convert(p.Stages, func(s estate.Stage) string { return s.WorkspaceID })...)
	}
	places, err := s.locator(ctx, workspaceIDs)
	for _, p := range pipelines.Entries {
		if p.Stages == nil {
			a.Gaps = append(a.Gaps, answer.Gap{Kind: GapPartlyCollected, Subject: answer.Text(p.ID),
				Reason: Sentence("the pipeline %q was listed without its stages; ask for them with $expand=stages", cmp.Or(p.Name, p.ID))})
		}
		if len(p.Stages) == 0 {
			p.Stages = []estate.Stage{{}}
		}
		for _, stage := range p.Stages {
			a.Rows = append(a.Rows, PipelineRow{
				PipelineStage: PipelineStage{p.ID, answer.Text(p.Name), stage.Order}, Users: knownList(members(p.Users)), ShownID: p.ID,
				WorkspaceID: answer.Text(stage.WorkspaceID), Workspace: answer.Text(cmp.Or(places.workspaces.Name(stage.WorkspaceID), stage.WorkspaceName)),
			})
		}
	}
	slices.SortFunc(a.Rows, func(x, y PipelineRow) int {
		return cmp.Or(CompareNames(x.Name, y.Name), cmp.Compare(x.ID, y.ID), compareKnown(x.Stage, y.Stage))
	})
	a.Summary.Pipelines, a.Gaps = pipelines.count(len(pipelines.Entries)), answer.SortGaps(a.Gaps)
	return a, err
}

// compareKnown puts unknown numbers last.
func compareKnown(a, b *int) int {
	switch {
	case a != nil && b != nil:
		return cmp.Compare(*a, *b)
	case a != nil:
		return -1
	case b != nil:
		return 1
	}
	return 0
}
