package report

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// maxNesting is far beyond the folders of any report.
const maxNesting = 16

func (f folder) definition(dir string) {
	var hasReport, hasPages bool
	for _, entry := range f.entries(dir) {
		switch name := path.Join(dir, entry.Name()); strings.ToLower(entry.Name()) {
		case "report.json":
			hasReport = true
			f.file(name, func(n jsondoc.Node) {
				f.settings(n.Get("settings"))
				f.Uses = append(f.Uses, f.usesIn(n, tabular.AsState)...)
			})
		case "reportextensions.json":
			f.file(name, f.extension)
		case "pages":
			hasPages = true
			f.pages(name)
		case "bookmarks":
			f.bookmarks(name)
		default:
			f.other(dir, entry, &f.Uses, 0)
		}
	}
	f.require(hasReport, dir, "report.json")
	f.require(hasPages, dir, "pages")
}

func (f folder) require(present bool, dir, name string) {
	if !present {
		f.at = tabular.Place{File: path.Join(dir, name)}
		f.problem("it is missing")
	}
}

// other looks for references in a file or folder that the format does not have today.
func (f folder) other(dir string, entry fs.DirEntry, uses *[]tabular.Use, depth int) {
	switch name := path.Join(dir, entry.Name()); {
	case clutter(entry):
	case entry.IsDir() && depth == maxNesting:
		f.unreadable(name, fmt.Errorf("folders are nested more than %d deep", maxNesting))
	case entry.IsDir():
		for _, inner := range f.entries(name) {
			f.other(name, inner, uses, depth+1)
		}
	case strings.EqualFold(path.Ext(name), ".json"):
		f.file(name, func(n jsondoc.Node) { *uses = append(*uses, f.usesIn(n, tabular.AsState)...) })
	}
}

// clutter is what macOS leaves beside a file that it copies.
func clutter(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), "._") }

// mayBeFolder includes links, which the file system then follows or refuses.
func mayBeFolder(entry fs.DirEntry) bool { return entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 }

func (f folder) bookmarks(dir string) {
	for _, entry := range f.entries(dir) {
		if strings.HasSuffix(strings.ToLower(entry.Name()), ".bookmark.json") && !clutter(entry) {
			f.file(path.Join(dir, entry.Name()), f.bookmark)
		} else {
			f.other(dir, entry, &f.Uses, 0)
		}
	}
}

func (f folder) pages(dir string) {
	rank := map[string]int{}
	var order []string
	var index tabular.Place
	for _, entry := range f.entries(dir) {
		switch name := path.Join(dir, entry.Name()); {
		case strings.EqualFold(entry.Name(), "pages.json"):
			f.file(name, func(n jsondoc.Node) {
				for _, page := range n.List("pageOrder") {
					order, index = append(order, f.text(page)), f.at
				}
			})
		case mayBeFolder(entry):
			f.page(name)
		default:
			f.other(dir, entry, &f.Uses, 0)
		}
	}
	found := map[string]bool{}
	for _, page := range f.Pages {
		found[page.Name] = true
	}
	for i, name := range order {
		if rank[name] = i - len(order); !found[name] {
			f.at = index
			f.problem(fmt.Sprintf("it lists the page %q, which is missing", name))
		}
	}
	slices.SortStableFunc(f.Pages, func(a, b tabular.Page) int { return rank[a.Name] - rank[b.Name] })
}

func (f folder) page(dir string) {
	page := tabular.Page{Name: path.Base(dir)}
	for _, entry := range f.entries(dir) {
		switch name := path.Join(dir, entry.Name()); strings.ToLower(entry.Name()) {
		case "page.json":
			page.Place = tabular.Place{File: name, Line: 1}
			f.file(name, func(n jsondoc.Node) {
				page.Name, page.Title = cmp.Or(f.text(n.Get("name")), page.Name), f.text(n.Get("displayName"))
				page.Hidden = strings.EqualFold(n.Get("visibility").Text(), "HiddenInViewMode")
				page.Uses = append(page.Uses, f.usesIn(n, tabular.AsState)...)
			})
		case "visuals":
			for _, visual := range f.entries(name) {
				if mayBeFolder(visual) {
					f.visual(path.Join(name, visual.Name()), &page)
				} else {
					f.other(name, visual, &page.Uses, 0)
				}
			}
		default:
			f.other(dir, entry, &page.Uses, 0)
		}
	}
	// Git leaves empty folders behind.
	if page.Place.File != "" || len(page.Visuals)+len(page.Uses) > 0 {
		f.require(page.Place.File != "", dir, "page.json")
		f.Pages = append(f.Pages, page)
	}
}

func (f folder) visual(dir string, page *tabular.Page) {
	v := tabular.Visual{Name: path.Base(dir)}
	var group bool
	var rest []tabular.Use
	for _, entry := range f.entries(dir) {
		switch name := path.Join(dir, entry.Name()); strings.ToLower(entry.Name()) {
		case "visual.json":
			v.Place = tabular.Place{File: name, Line: 1}
			f.file(name, func(n jsondoc.Node) {
				body := n.Get("visual")
				if group = !body.IsObject() && n.Get("visualGroup").IsObject(); !group && !body.IsObject() {
					f.problem("it holds neither a visual nor a group")
				}
				v.Name, v.Uses = cmp.Or(f.text(n.Get("name")), v.Name), f.usesIn(n, tabular.AsState)
				f.describe(&v, body, body.Get("visualContainerObjects"))
			})
		case "mobile.json":
			f.file(name, func(n jsondoc.Node) { rest = append(rest, f.usesIn(n, tabular.AsMobile)...) })
		default:
			f.other(dir, entry, &rest, 0)
		}
	}
	switch v.Uses = append(v.Uses, rest...); {
	case group:
		f.Groups++
		page.Uses = append(page.Uses, v.Uses...)
	case v.Place.File != "" || len(v.Uses) > 0:
		f.require(v.Place.File != "", dir, "visual.json")
		page.Visuals = append(page.Visuals, v)
	}
}
