package web

import (
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

func itemInput() ui.Input {
	return ui.Input{Name: "item", Label: "Item", Hint: "A name, an id or a Power BI address", Wide: true, Required: true}
}

func fieldInput() ui.Input {
	return ui.Input{Name: "field", Label: "Field (optional)", Hint: "Table[Name]", Wide: true}
}

// nameSubject takes a form that starts with itemInput and fieldInput. It shows the item's name in place of its id, and suggests its fields.
func (v *visit) nameSubject(form *ui.Form) error {
	const mostSuggested = 2000
	profile, err := askAside[catalog.Profile](v, "show", "", v.picked("item"))
	if err != nil {
		return err
	}
	item := profile.Summary
	if item.Name != "" {
		form.Inputs[0].Value = string(item.Name)
		if item.Workspace != "" && item.Kind != "workspace" && !answer.Hidden(string(item.WorkspaceID)) {
			form.Inputs[0].Value = string(item.Workspace + "/" + item.Name)
		}
	}
	form.Keep = append(form.Keep, hidden(pairs("item_id", item.ID, "item_text", form.Inputs[0].Value))...)
	v.warnIfDeleted(item.Deleted)
	for i, row := range profile.Rows[:min(len(profile.Rows), mostSuggested)] {
		if asField[row.Kind] != "" {
			form.Inputs[1].Options = append(form.Inputs[1].Options, ui.Option{Value: fieldOf(&profile.Rows[i])})
		}
	}
	v.Crumbs = []ui.Link{{Text: "Catalog", Href: v.href("/catalog")}, v.link(answer.Ref{ID: item.ID, Kind: item.Kind, Name: item.Name})}
	return nil
}

// restoreSubject undoes nameSubject while the name is left as it was shown, since several items can share it.
func (v *visit) restoreSubject() {
	if v.query.Has("item_id") && v.query.Get("item") == v.query.Get("item_text") {
		v.query.Set("item", v.query.Get("item_id"))
	}
	v.query = amended(v.query, "item_id", "", "item_text", "")
}

func (v *visit) warnIfDeleted(deleted answer.Time) {
	if !deleted.IsZero() {
		before := time.Time(deleted).UTC().Add(-time.Second).Format(time.RFC3339)
		v.Add(ui.Banner{Tone: ui.Warning, Label: "Deleted", Text: "The scan of " + ui.Day(deleted).Text + " no longer had this item, so its links are gone too.",
			Buttons: []ui.Link{{Text: "See it as it last was", Href: v.here("as_of", before)}}})
	}
}

// suggestSubjects gives a page with no subject yet some certified models to start from.
func (v *visit) suggestSubjects(path, title string) error {
	const most = 8
	models, err := askAside[catalog.Listing](v, "list", "", pairs("kind", string(estate.Model), "endorsement", "certified"))
	if err != nil {
		return err
	}
	v.Add(ui.NewCard("", ui.Empty{Title: title, Advice: "Type its name above, or find it in the catalog.", Next: ui.Link{Text: "Browse the catalog", Href: v.href("/catalog")}}))
	var list ui.List
	for _, model := range models.Rows[:min(len(models.Rows), most)] {
		list = append(list, ui.Entry{Subject: v.itemCell(model.Entry).To(v.href(path, "item", model.ID))})
	}
	if len(list) > 0 {
		v.Add(ui.NewCard("Or start from a certified model", list))
	}
	return nil
}
