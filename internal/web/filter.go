package web

import (
	"maps"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/web/ui"
)

// filter is a form that reloads this page with other values, and all else as it is.
func (v *visit) filter(submit string, inputs ...ui.Input) ui.Form {
	form := ui.Form{Action: v.site.Prefix + v.r.URL.EscapedPath(), Submit: submit, Inputs: slices.Clone(inputs)}
	kept := amended(v.query, "card", "", "open", "", "cards", "", "export", "")
	maps.DeleteFunc(kept, func(name string, _ []string) bool {
		return strings.HasSuffix(name, ".page") || slices.ContainsFunc(inputs, func(in ui.Input) bool { return in.Name == name })
	})
	for i := range form.Inputs {
		input := &form.Inputs[i]
		if given := v.query.Get(input.Name); given != "" {
			input.Value, form.Reset = given, withQuery(form.Action, kept)
		}
		input.Options = choose(input.Options, input.Value, input.Type == "select")
	}
	form.Keep = hidden(kept)
	return form
}

// choose marks the option with a value. A select gains it if it is not there, so that the form shows what the page is filtered by.
func choose(options []ui.Option, value string, isSelect bool) []ui.Option {
	if !isSelect {
		return options
	}
	options = slices.Clone(options)
	at := slices.IndexFunc(options, func(o ui.Option) bool { return o.Value == value })
	if at < 0 {
		at, options = len(options), append(options, ui.Option{Value: value, Text: value})
	}
	options[at].Chosen = true
	return options
}

// selection is a select whose options are given as values and texts in turn.
func selection(name, label string, valuesAndTexts ...string) ui.Input {
	input := ui.Input{Type: "select", Name: name, Label: label}
	for pair := range slices.Chunk(valuesAndTexts, 2) {
		input.Options = append(input.Options, ui.Option{Value: pair[0], Text: pair[1]})
	}
	return input
}

func endorsementInput() ui.Input {
	return selection("endorsement", "Endorsement", "", "Any or none", "certified", "Certified", "promoted", "Promoted", "master-data", "Master data", "any", "Endorsed", "none", "Not endorsed")
}

// chips offers the values of one parameter, each with its count, after one for all of them.
func (v *visit) chips(name string, counts map[string]int) ui.Chips {
	chosen := v.query.Get(name)
	chips := ui.Chips{{Text: "All", Href: v.afresh(name, ""), Current: chosen == ""}}
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		chips = append(chips, ui.Link{Text: plural(value), Count: counts[value], Href: v.afresh(name, value), Current: chosen == value})
		chips[0].Count += counts[value]
	}
	return chips
}
