package impact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/visuals"
)

// examineReport looks into the SQL of a paginated report. It returns false if its definition is not held.
func (c *change) examineReport(item *store.Item, t target, servers map[string]bool) bool {
	d, held := c.reports[item.ID]
	if !held || d.Report.Format != "paginated" {
		return false
	}
	h := c.harm(item)
	checked := h.check(d)
	places := visuals.Bind(&tabular.Model{}, trace.Fields(&tabular.Model{}), d.Report).Places
	if len(d.Report.Problems) > 0 {
		checked.doubt = d.Report.Problems[0].Reason
	}
	for _, q := range d.Report.Queries {
		own := &harm{lossAt: map[part]int{}}
		if in := insideQuery(item, q); in == nil {
			own.opaque = true
		} else {
			c.loseTarget(in, own, t, servers)
		}
		if own.opaque {
			checked.doubt = fmt.Sprintf("the query of the dataset %q was not understood", q.Name)
		}
		if own.effect.rank() <= NotChecked.rank() {
			continue
		}
		// A column that only comes with * need not be shown.
		f := fate{effect: LosesField, sure: own.sure && own.effect == FailsRefresh, why: fmt.Sprintf("the dataset %q reads it", q.Name), via: c.start}
		for _, p := range places {
			if p.Kind == visuals.Visual && slices.Contains(q.Visuals, p.Name) || p.Kind == visuals.Report && len(q.Visuals) == 0 {
				h.strike(item, placeHit{Place: p, fate: f})
			}
		}
		h.reached = true
	}
	h.conclude()
	if why := checked.whyOpen(); why != "" {
		h.blind("may read that database, and "+why, c.start.into(item))
	}
	return true
}

// insideQuery reads a dataset as a model's table would be read. It gives nil for one that is not SQL Server's, or is built when the report runs.
func insideQuery(item *store.Item, q tabular.ReportQuery) *inside {
	if !slices.Contains([]string{"SQL", "SQLAZURE", "SQLDW"}, strings.ToUpper(q.Provider)) || q.Connection == "" ||
		strings.HasPrefix(q.Text, "=") || strings.HasPrefix(q.Connection, "=") {
		return nil
	}
	model := &tabular.Model{
		DataSources: []tabular.DataSource{{Name: "Source", ConnectionString: q.Connection, Provider: "System.Data.SqlClient"}},
		Tables: []tabular.Table{{Name: q.Name, Sources: []string{q.Text}, Partitions: []tabular.Partition{
			{Kind: tabular.QueryPartition, DataSource: "Source", Expression: q.Text},
		}}},
	}
	return insideModel(item, model, trace.Summarise(model))
}
