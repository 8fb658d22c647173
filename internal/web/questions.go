package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/render"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

func questionPath(name string) string { return "/questions/" + strings.ReplaceAll(name, " ", "/") }

func showQuestions(v *visit) error {
	v.Lead = "Everything that the command line and the API can be asked, as plain tables."
	var list ui.List
	for _, q := range app.Questions() {
		if v.may(q.Name, "") {
			list = append(list, ui.Entry{Subject: ui.Text(ui.Title(q.Name)).To(v.href(questionPath(q.Name))).Noted(q.Brief)})
		}
	}
	slices.SortFunc(list, func(a, b ui.Entry) int { return strings.Compare(a.Subject.Text, b.Subject.Text) })
	half := (len(list) + 1) / 2
	v.Buttons = []ui.Link{{Text: "OpenAPI document", Icon: "query", Href: v.site.Prefix + "/api/v1/openapi.json"}}
	v.Add(ui.Columns{Even: true, Main: []ui.Block{ui.NewCard("", list[:half])}, Side: []ui.Block{ui.NewCard("", list[half:])}})
	return nil
}

// showAnswer gives any question a page, from what the registry says of it.
func showAnswer(v *visit) error {
	questions := app.Questions()
	at := slices.IndexFunc(questions, func(q app.Question) bool { return questionPath(q.Name) == v.r.URL.Path })
	if at < 0 {
		return answer.NotFound("there is no such question")
	}
	q := questions[at]
	if !v.may(q.Name, "") {
		return app.ErrForbidden
	}
	v.Title, v.Lead, v.Crumbs = ui.Title(q.Name), sentence(q.Brief), []ui.Link{{Text: "All questions", Href: v.href("/questions")}}
	inputs, ready := v.questionInputs(q)
	if len(inputs) > 0 {
		v.Add(v.filter("Ask", inputs...))
	}
	if !ready {
		return nil
	}
	reply, err := ask[answer.Reply](v, q.Name, v.query.Get("form"), v.query)
	if err != nil {
		return err
	}
	return v.addAnswer(reply, "answer", "Rows")
}

// questionInputs also reports whether the address holds enough to ask.
func (v *visit) questionInputs(q app.Question) (inputs []ui.Input, ready bool) {
	ready = true
	for _, p := range q.NewParams().Fields {
		input := ui.Input{Name: p.Name, Label: ui.Title(p.Name), Hint: p.Doc, Required: p.Required}
		switch {
		case p.Flag != nil:
			input.Type, input.Label = "checkbox", sentence(p.Doc)
		case p.Number != nil:
			input.Type = "number"
		}
		inputs = append(inputs, input)
		ready = ready && (v.query.Get(p.Name) != "" || !p.Required) && (len(v.query) > 0 || !q.ArgOptional)
	}
	forms := selection("form", "Show", "", "The usual answer")
	for _, f := range q.Forms[1:] {
		if v.may(q.Name, f.Switch) {
			forms.Options = append(forms.Options, ui.Option{Value: f.Switch, Text: ui.Title(f.Doc)})
		}
	}
	if len(forms.Options) > 1 {
		inputs = slices.Insert(inputs, 0, forms)
	}
	return inputs, ready
}

// showPlain shows a question that needs no parameters, with no layout of its own.
func (v *visit) showPlain(question, title string) error {
	reply, err := ask[answer.Reply](v, question, "", nil)
	if err != nil {
		return err
	}
	return v.addAnswer(reply, question, title)
}

// addOutcome shows an action's words. Its rows have no address to be sorted or exported by.
func (v *visit) addOutcome(reply answer.Reply) error {
	sheet, err := render.NewSheet(reply)
	if len(sheet.Narration) > 0 {
		v.Add(ui.NewCard("", ui.Prose(sheet.Narration)))
	}
	return err
}

// addAnswer shows an answer's words, and the columns that the terminal would.
func (v *visit) addAnswer(reply answer.Reply, id, title string) error {
	sheet, err := render.NewSheet(reply)
	if err != nil {
		return err
	}
	if len(sheet.Narration) > 0 {
		v.Add(ui.NewCard("", ui.Prose(sheet.Narration)))
	}
	rows := make([]int, sheet.Len())
	for i := range rows {
		rows[i] = i
	}
	t := table[int]{id: id, title: title, empty: ui.Empty{Title: "No rows", Advice: "Any gaps below say what was not seen."}}
	for i, heading := range sheet.Headings() {
		if heading == "Id" && i > 0 {
			continue // a terminal needs it to name the item, where a page has a link
		}
		figure := slices.ContainsFunc(rows, func(row int) bool { return sheet.Value(row, i).IsNumber })
		t.columns = append(t.columns, column[int]{heading: heading, figure: figure, cell: func(row *int) ui.Cell { return v.sheetCell(sheet, *row, i) }})
	}
	v.Add(t.draw(v, rows, reply))
	return nil
}

func (v *visit) sheetCell(sheet render.Sheet, row, column int) ui.Cell {
	value := sheet.Value(row, column)
	cell := ui.Cell{Text: value.Text, Whole: value.IsNumber || value.IsTime}.By(value.Number)
	if value.Text != "" && value.Text == sheet.Field(row, "name") && sheet.Field(row, "url") != "" && !answer.Hidden(sheet.Field(row, "id")) {
		return cell.To(v.href(itemPath(cmp.Or(sheet.Field(row, "item_id"), sheet.Field(row, "id")))))
	}
	return cell
}
