package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

func (v *visit) frame() ui.Frame {
	v.Gaps = ui.NewGaps(v.gaps)
	v.Bare = v.Bare || v.viewer.Role == ""
	return ui.Frame{
		Page: v.Page, Prefix: v.site.Prefix, Version: v.site.Version, Menu: v.menu(),
		Person: cmp.Or(v.viewer.Name, v.viewer.Person), Role: string(v.viewer.Role), Personas: v.personas(),
		Here: v.here(), Keep: hidden(amended(v.query, "as_of", "")), Date: v.query.Get("as_of"), Present: v.here("as_of", ""),
	}
}

func (v *visit) personas() (options []ui.Option) {
	if !v.site.Demo {
		return nil
	}
	for _, p := range app.DemoPersonas() {
		options = append(options, ui.Option{Value: p.ID, Text: ui.Title(p.Viewer.Role) + ": " + p.Viewer.Name, Chosen: p.Viewer.Person == v.viewer.Person})
	}
	return options
}

func (p page) path() string {
	_, path, _ := strings.Cut(p.pattern, " ")
	return strings.TrimSuffix(path, "{$}")
}

// menu lists the pages that the viewer may open.
func (v *visit) menu() (groups []ui.MenuGroup) {
	for _, p := range v.site.pages {
		if p.group == "" || !v.viewer.Role.Includes(p.role) {
			continue
		}
		at := slices.IndexFunc(groups, func(g ui.MenuGroup) bool { return g.Title == p.group })
		if at < 0 {
			at, groups = len(groups), append(groups, ui.MenuGroup{Title: p.group})
		}
		link := ui.Link{Text: p.title, Icon: p.icon, Href: v.href(p.path()), Current: p.path() == cmp.Or(v.route.under, v.route.path())}
		if p.path() == "/inbox" {
			link.Count = v.waiting()
		}
		groups[at].Links = append(groups[at].Links, link)
	}
	return groups
}

// opens reports whether the viewer may open the page at a path, so that no link leads to a refusal.
func (v *visit) opens(path string) bool {
	return slices.ContainsFunc(v.site.pages, func(p page) bool { return p.path() == path && v.viewer.Role.Includes(p.role) })
}

// tab is one view of a page.
type tab struct {
	// name is empty for the first.
	name, title string
	count       int
	show        func() error
}

// showTabs offers the views, and shows the one that the address names.
func (v *visit) showTabs(tabs ...tab) error {
	chosen := tabs[max(0, slices.IndexFunc(tabs, func(t tab) bool { return t.name == v.query.Get("view") }))]
	for _, t := range tabs {
		v.Tabs = append(v.Tabs, ui.Link{Text: t.title, Count: t.count, Href: v.afresh("view", t.name), Current: t.name == chosen.name})
	}
	return chosen.show()
}
