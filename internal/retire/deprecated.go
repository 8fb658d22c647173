package retire

import (
	"context"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/catalog"
)

// DeprecatedParams may choose one model.
type DeprecatedParams struct {
	Item string `query:"item" arg:"[ITEM]" doc:"only this model: an id, a Power BI address, a name, or Workspace/Name"`
}

// Deprecations is an answer with a row for each model that is being retired.
type Deprecations = answer.Answer[DeprecatedTotals, Deprecation]

// DeprecatedTotals counts the models.
type DeprecatedTotals struct {
	Models int `json:"models"`
}

// Narrate gives the count.
func (t DeprecatedTotals) Narrate() []string {
	return []string{"Being retired: " + answer.Count(t.Models, "model") + "."}
}

// Deprecation is what anyone who sees a model may know of its plan.
type Deprecation struct {
	Model       answer.Ref `json:"model" table:"Model"`
	Replacement answer.Ref `json:"replacement" table:"Replacement"`
	Sunset      string     `json:"sunset" table:"Sunset"`
	Missed      bool       `json:"missed" table:"Missed,omitempty,alert"`
}

// ListDeprecated takes its names from the view and not from the plans, so that a veil covers them.
func ListDeprecated(ctx context.Context, s catalog.Scope, p DeprecatedParams) (Deprecations, error) {
	a, filter := catalog.NewAnswer[DeprecatedTotals, Deprecation](s), approval.Filter{Kind: Kind, State: approval.Open}
	if !s.View.Deadline.IsZero() {
		return a, errDated
	}
	if p.Item != "" {
		model, err := s.Resolve(ctx, modelNamed(p.Item))
		if err != nil {
			return a, err
		}
		filter.Subject = model.ID
	}
	requests, err := approval.Reading(ctx, s).AsHeadwater().Requests(ctx, filter)
	if err != nil {
		return a, err
	}
	for _, r := range requests {
		planned, err := planOf(r)
		if err != nil {
			return a, err
		}
		found, err := s.View.ByID(ctx, []string{r.Subject.ID, planned.Replacement.ID})
		if err != nil {
			return a, err
		}
		if model, next := found[r.Subject.ID], found[planned.Replacement.ID]; model != nil && next != nil && !model.Veiled {
			a.Rows = append(a.Rows, Deprecation{catalog.RefTo(model), catalog.RefTo(next), planned.Sunset, planned.missed(s.Now)})
		}
	}
	a.Summary.Models = len(a.Rows)
	return a, nil
}
