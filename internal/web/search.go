package web

import (
	"cmp"
	"strings"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

func showSearch(v *visit) error {
	words := strings.TrimSpace(v.query.Get("q"))
	v.Title = "Search"
	box := v.filter("Search", ui.Input{Type: "search", Name: "q", Label: "Words in a name or description", Wide: true, Required: true})
	box.Reset = ""
	v.Add(box)
	if words == "" {
		v.Add(ui.NewCard("", ui.Empty{Title: "What are you looking for?", Advice: "Search finds items, tables, columns and measures. Part of a word is enough."}))
		return nil
	}
	found, err := ask[catalog.Matches](v, "search", "", pairs("text", words))
	if err != nil {
		return err
	}
	kindOf := func(m *catalog.Match) string { return string(cmp.Or(m.Part, m.Kind)) }
	counts := map[string]int{}
	for i := range found.Rows {
		counts[kindOf(&found.Rows[i])]++
	}
	if len(counts) > 1 {
		v.Add(v.chips("kind", counts, plural, byFlow))
	}
	if kind := v.query.Get("kind"); kind != "" {
		found = where(found, func(m *catalog.Match) bool { return kindOf(m) == kind })
	}
	v.Add(tabulate(v, found, table[catalog.Match]{
		id: "matches", title: "Matches",
		columns: []column[catalog.Match]{
			textColumn("Name", v.matchCell),
			textColumn("Kind", func(m *catalog.Match) ui.Cell { return ui.Text(noun(kindOf(m))) }),
			textColumn("Workspace", func(m *catalog.Match) ui.Cell { return v.workspaceCell(m.WorkspaceID, m.Workspace) }),
			textColumn("Description", func(m *catalog.Match) ui.Cell { return ui.Cell{Text: string(m.Description), Tone: ui.Muted} }).ifAny(),
		},
		empty: ui.Empty{Title: "Nothing matches", Advice: "Every word must appear. Try fewer words, or a part of one.", Next: ui.Link{Text: "Browse the catalog", Href: v.href("/catalog")}},
	}))
	return nil
}

func (v *visit) matchCell(m *catalog.Match) ui.Cell {
	if m.Part == "" {
		return v.nameCell(m.Entry)
	}
	name := cmp.Or(string(m.Field), string(m.Table))
	cell := ui.Cell{Kind: string(m.Part), Text: name, Endorsement: string(m.Endorsement), Note: "In " + string(m.Name)}
	if m.Part != "table" {
		cell.Note += " › " + string(m.Table)
	}
	return cell.To(v.fieldHref(m.ID, string(m.Part), string(m.Table), name))
}
