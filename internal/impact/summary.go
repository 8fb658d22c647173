package impact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/store"
)

// Summary is the verdict on a change.
type Summary struct {
	Item catalog.Entry `json:"item"`
	// Sentence opens the answer. Paragraph is written for a change request.
	Sentence    string   `json:"sentence"`
	Paragraph   string   `json:"paragraph"`
	Risk        Level    `json:"risk"`
	RiskReasons []string `json:"risk_reasons"`
	Dependants  int      `json:"dependants"`
	// Kinds maps a kind to its number of dependants.
	Kinds           map[string]int `json:"kinds"`
	Reports         int            `json:"reports"`
	OtherWorkspaces int            `json:"other_workspaces"`
	Certified       int            `json:"certified"`
	People          int            `json:"people"`
	// Unchecked counts the nearby items that may depend on it unseen, and UncheckedElsewhere the rest.
	Unchecked          int `json:"unchecked"`
	UncheckedElsewhere int `json:"unchecked_elsewhere"`
	// Partial is true while some of the tenant's workspaces have not been scanned, or could not be.
	Partial bool `json:"partial"`
	// SystemItems counts the dependants that the service made for itself, which are left out.
	SystemItems int `json:"system_items"`
	ScanAgeDays int `json:"scan_age_days"`

	paragraphOnly bool
}

// Narrate opens with the one sentence, or gives the paragraph if that was asked for.
func (s Summary) Narrate() []string {
	if s.paragraphOnly {
		return []string{s.Paragraph}
	}
	return []string{s.Sentence, fmt.Sprintf("Risk: %s: %s.", s.Risk.Title(), strings.Join(s.RiskReasons, "; "))}
}

// RowsShown hides the table under the paragraph.
func (s Summary) RowsShown() bool { return !s.paragraphOnly }

// Trips implements answer.Gate. A change that reaches nothing passes even at the lowest level.
func (s Summary) Trips(level string, allowUnknown bool) string {
	switch {
	case s.Dependants > 0 && s.Risk.rank() >= Level(level).rank():
		return fmt.Sprintf("the risk is %s: %s", s.Risk.Title(), strings.Join(s.RiskReasons, "; "))
	case s.Unchecked > 0 && !allowUnknown:
		return answer.Count(s.Unchecked, "item") + " could not be checked; --allow-unknown lets that pass"
	case s.Partial && !allowUnknown:
		return "some workspaces have not been scanned; --allow-unknown lets that pass"
	}
	return ""
}

func (a *assessment) narrate(paragraphOnly bool) {
	s := &a.impact.Summary
	s.Sentence, s.Paragraph, s.paragraphOnly = a.sentence(), a.paragraph(), paragraphOnly
	if s.Partial {
		s.Sentence = strings.TrimSuffix(s.Sentence, ".") + " (partial: some workspaces have not been scanned)."
	}
}

func (a *assessment) subjectPhrase() string {
	return catalog.Describe(a.graph.Root, a.graph.Workspaces)
}

func (a *assessment) sentence() string {
	s := &a.impact.Summary
	if s.Dependants == 0 {
		var doubt string
		if unchecked := s.Unchecked + s.UncheckedElsewhere; unchecked > 0 {
			doubt = ", but " + answer.Count(unchecked, "item") + " could not be checked"
		}
		return catalog.Sentence("the scan shows nothing that depends on %s%s", a.subjectPhrase(), doubt)
	}
	var doubt string
	if s.Unchecked > 0 {
		doubt = "; " + answer.Count(s.Unchecked, "more item") + " could not be checked"
	}
	return catalog.Sentence("changing %s affects %s%s, with %s to tell%s",
		a.subjectPhrase(), catalog.CountKinds(s.Kinds), a.spread(), answer.Count(s.People, "person"), doubt)
}

func (a *assessment) spread() string {
	others := a.impact.Summary.OtherWorkspaces
	switch {
	case others == 0:
		return " in that workspace"
	case a.graph.Root.WorkspaceID == "":
		return " in " + answer.Count(others, "workspace")
	}
	return ", reaching " + answer.Count(others, "other workspace")
}

var advice = map[Level]string{
	Low:    "The change can go ahead once those items have been tested.",
	Medium: "Tell them what will change and when, and ask them to check their items afterwards.",
	High:   "Agree a date with them first, try the change on a copy, and get their confirmation before it goes live.",
}

// paragraph must stand alone in a change request, so it carries its own date and limits.
func (a *assessment) paragraph() string {
	s := &a.impact.Summary
	var sentences []string
	if s.Dependants == 0 {
		sentences = append(sentences, catalog.Sentence("nothing in the Power BI inventory depends on %s, so the risk of changing it is Low", a.subjectPhrase()))
	} else {
		sentences = append(sentences,
			catalog.Sentence("changing %s could break, or alter the figures in, %s%s", a.subjectPhrase(), catalog.CountKinds(s.Kinds), a.spread()),
			catalog.Sentence("the risk is %s: %s", s.Risk.Title(), answer.List(s.RiskReasons)),
			a.highlights(), a.whomToTell(), advice[s.Risk])
	}
	if unchecked := s.Unchecked + s.UncheckedElsewhere; unchecked > 0 {
		sentences = append(sentences, catalog.Sentence("%s could not be checked, and may be affected too", answer.Count(unchecked, "other item")))
	}
	for _, gap := range a.impact.Gaps {
		if gap.Kind == store.PersonalLeftOut || gap.Kind == store.Limited {
			sentences = append(sentences, "The inventory may not cover every workspace.")
			break
		}
	}
	if s.Partial {
		sentences = append(sentences, "Some workspaces have not been scanned, so this is a partial answer.")
	}
	sentences = append(sentences, a.ScanAge(),
		"It does not show Excel workbooks, embedded applications or other outside tools, so ask whether anyone uses those.")
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

// highlights names the first few rows, which are the riskiest.
func (a *assessment) highlights() string {
	var names []string
	for _, row := range a.impact.Rows {
		names = append(names, catalog.Describe(a.graph.Items[row.ID], a.graph.Workspaces))
		if len(names) == 3 && len(a.impact.Rows) > 3 {
			return catalog.Sentence("among them are %s", answer.List(names))
		}
	}
	return catalog.Sentence("that is %s", answer.List(names))
}

func (a *assessment) whomToTell() string {
	const named = 5
	if len(a.contacts) == 0 {
		return "The inventory names nobody to tell, so find the owners first."
	}
	var people []string
	for _, c := range a.contacts[:min(named, len(a.contacts))] {
		people = append(people, c.Person)
	}
	if rest := len(a.contacts) - len(people); rest > 0 {
		people = append(people, answer.Count(rest, "other"))
	}
	return catalog.Sentence("the %s to tell: %s", answer.Plural(len(a.contacts), "person"), answer.List(people))
}
