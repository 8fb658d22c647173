package simulator

import (
	"errors"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

type refreshableJSON struct {
	ID           string               `json:"id"`
	Name         string               `json:"name"`
	Kind         string               `json:"kind"`
	LastRefresh  refreshJSON          `json:"lastRefresh,omitzero"`
	Schedule     company.ScheduleJSON `json:"refreshSchedule"`
	ConfiguredBy []string             `json:"configuredBy"`
	Capacity     capacityJSON         `json:"capacity,omitzero"`
	Group        namedJSON            `json:"group,omitzero"`
	*weekJSON
}

type namedJSON struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type weekJSON struct {
	Start    string  `json:"startTime"`
	End      string  `json:"endTime"`
	Count    int     `json:"refreshCount"`
	Failures int     `json:"refreshFailures"`
	Average  float64 `json:"averageDuration"`
	Median   float64 `json:"medianDuration"`
	PerDay   int     `json:"refreshesPerDay"`
}

type refreshJSON struct {
	Type      string `json:"refreshType"`
	Start     string `json:"startTime"`
	End       string `json:"endTime"`
	Status    string `json:"status"`
	Exception string `json:"serviceExceptionJson,omitempty"`
	RequestID string `json:"requestId"`
}

func (s *Server) refreshables(c *call) reply {
	scheduled := slices.DeleteFunc(s.models(), func(m *company.Model) bool { return m.Refresh == nil })
	expand, expandErr := c.expansions("capacity", "group")
	page, err := listing[*company.Model]{needsTop: true, maxPage: 1000, fields: modelFields()}.page(s, c, scheduled)
	if err = errors.Join(err, expandErr); err != nil {
		return c.invalid(err)
	}
	return odata(c, "refreshables", mapped(page, func(m *company.Model) refreshableJSON {
		out, w := refreshableOf(m, c.now), s.tenant.Workspace(m.WorkspaceID)
		if expand["group"] {
			out.Group = namedJSON{w.ID, w.Name}
		}
		for _, capacity := range s.tenant.Capacities {
			if expand["capacity"] && capacity.ID == w.CapacityID {
				out.Capacity = capacityOf(capacity)
			}
		}
		return out
	}))
}

func refreshableOf(m *company.Model, now time.Time) refreshableJSON {
	r := m.Refresh
	out := refreshableJSON{ID: m.ID, Name: m.Name, Kind: "Dataset", Schedule: r.JSON()}
	if m.Owner != nil {
		out.ConfiguredBy = []string{m.Owner.Identifier()}
	}
	if r.Disabled {
		return out
	}
	start := now.Add(-r.At - r.Takes).Truncate(day).Add(r.At)
	end := company.Zoned(start.Add(r.Takes))
	out.LastRefresh = refreshJSON{Type: "Scheduled", Start: company.Zoned(start), End: end, Status: "Completed", RequestID: company.ID(m.ID, end)}
	out.weekJSON = &weekJSON{Start: company.Zoned(start.Add(-6 * day)), End: end, Count: 7, Average: r.Takes.Seconds(), Median: r.Takes.Seconds(), PerDay: 1}
	if r.Failing {
		out.Failures = out.Count
		out.LastRefresh.Status, out.LastRefresh.Exception = "Failed", `{"errorCode":"ModelRefreshFailed_CredentialsNotSpecified"}`
	}
	return out
}
