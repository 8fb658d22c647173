package server

import "github.com/headwater-bi/headwater/internal/route"

// AddRoutes serves more on the site. It must come before any request.
func (s *Server) AddRoutes(routes ...route.Route) {
	s.site = newMount(s.site.Face, append(s.ownRoutes(), routes...)...)
}
