package simulator

import (
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

type subscriptionJSON struct {
	ID        string                  `json:"id"`
	Title     string                  `json:"title"`
	ItemID    string                  `json:"artifactId"`
	ItemName  string                  `json:"artifactDisplayName"`
	ItemType  string                  `json:"artifactType"`
	Enabled   bool                    `json:"isEnabled"`
	Frequency string                  `json:"frequency"`
	Start     string                  `json:"startDate"`
	End       string                  `json:"endDate"`
	Users     []company.PrincipalJSON `json:"users"`
}

func (s *Server) reportSubscriptions(c *call) reply {
	if r := s.tenant.Report(c.params[0]); r != nil {
		return s.subscriptions(c, "Report", &r.Item, r.Subscriptions)
	}
	return c.notFound()
}

func (s *Server) dashboardSubscriptions(c *call) reply {
	if d := s.tenant.Dashboard(c.params[0]); d != nil {
		return s.subscriptions(c, "Dashboard", &d.Item, d.Subscriptions)
	}
	return c.notFound()
}

func (s *Server) subscriptions(c *call, kind string, item *company.Item, list []company.Subscription) reply {
	layout := time.RFC3339
	if s.options.OffSpec {
		layout = "1/2/2006 3:04:05 PM"
	}
	return odata(c, "subscriptions", mapped(list, func(sub company.Subscription) subscriptionJSON {
		start := sub.Start.UTC()
		return subscriptionJSON{sub.ID, sub.Title, item.ID, item.Name, kind, true, sub.Frequency,
			start.Format(layout), start.AddDate(1, 0, 0).Format(layout), mapped(sub.To, (*company.Principal).JSON)}
	}))
}

type sharedJSON struct {
	ID        string                `json:"artifactId"`
	Name      string                `json:"displayName"`
	Type      string                `json:"artifactType"`
	Right     string                `json:"accessRight"`
	ShareType string                `json:"shareType"`
	Sharer    company.PrincipalJSON `json:"sharer,omitzero"`
}

func (s *Server) publishedToWeb(c *call) reply {
	return s.widelyShared(c, "PublishToWeb", "None", func(r *company.Report) bool { return r.PublicLink })
}

func (s *Server) organisationLinks(c *call) reply {
	return s.widelyShared(c, "Link", "Read", func(r *company.Report) bool { return r.OrganisationLink })
}

func (s *Server) widelyShared(c *call, shareType, right string, shared func(*company.Report) bool) reply {
	var offset int
	if c.query.Has("continuationToken") {
		var err error
		if offset, err = resume[int](c); err != nil {
			return c.invalid(err)
		}
	}
	all := live(s.tenant, func(w *company.Workspace) []*company.Report { return w.Reports })
	page, next := cut(slices.DeleteFunc(all, func(r *company.Report) bool { return !shared(r) }), offset, s.options.PageSize)
	more := s.finished()
	if next > 0 {
		more = continueAt(c, next)
	}
	return ok(struct {
		Items []sharedJSON `json:"artifactAccessEntities"`
		continuation
	}{mapped(page, func(r *company.Report) sharedJSON {
		out := sharedJSON{ID: r.ID, Name: r.Name, Type: "Report", Right: right, ShareType: shareType}
		if r.Owner != nil {
			out.Sharer = r.Owner.JSON()
		}
		return out
	}), more})
}
