package simulator

import "github.com/headwater-bi/headwater/internal/simulator/company"

type labelJSON struct {
	ID          string      `json:"id"`
	Name        string      `json:"name"`
	DisplayName string      `json:"displayName,omitempty"`
	Priority    *int        `json:"priority,omitzero"`
	Sublabels   []labelJSON `json:"sublabels,omitzero"`
	Sensitivity *int        `json:"sensitivity,omitzero"`
	Parent      namedJSON   `json:"parent,omitzero"`
}

// labels nests sublabels in their parents.
func (s *Server) labels(c *call) reply {
	rank := -1
	var convert func(company.Label) labelJSON
	convert = func(l company.Label) labelJSON {
		rank++
		out := labelJSON{ID: l.ID, Name: l.Name, DisplayName: l.Name, Priority: new(rank)}
		out.Sublabels = mapped(l.Sublabels, convert)
		return out
	}
	return s.labelPage(c, mapped(s.tenant.Labels, convert))
}

// betaLabels lists sublabels beside their parents.
func (s *Server) betaLabels(c *call) reply {
	var flat []labelJSON
	for _, l := range s.tenant.Labels {
		flat = append(flat, labelJSON{ID: l.ID, Name: l.Name, Sensitivity: new(len(flat))})
		for _, sub := range l.Sublabels {
			flat = append(flat, labelJSON{ID: sub.ID, Name: sub.Name, Sensitivity: new(len(flat)), Parent: namedJSON{l.ID, l.Name}})
		}
	}
	return s.labelPage(c, flat)
}

// labelPage links to this host, because Graph asks clients to follow its links unchanged.
func (s *Server) labelPage(c *call, all []labelJSON) reply {
	offset, err := c.plainOffset("$skiptoken")
	if err != nil {
		return c.invalid(err)
	}
	page, next := cut(all, offset, s.options.PageSize)
	var link string
	if next > 0 {
		link = c.origin() + c.url.Path + "?$skiptoken=" + plainToken(next)
	}
	return ok(struct {
		Next   string      `json:"@odata.nextLink,omitempty"`
		Labels []labelJSON `json:"value"`
	}{link, page})
}
