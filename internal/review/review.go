// Package review answers what a change to a project means: it reads two versions from
// folders, files, Git or the store, compares them, and finds whom else the change would hit.
package review

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/drift"
)

// Params names the two versions.
type Params struct {
	Before, After string
	// Item is the stored model that the project defines, where its name or id does not tell.
	Item string
}

// NeedsStore reports whether the question cannot be answered without one.
func (p Params) NeedsStore() bool {
	return p.Item != "" || parseVersion(p.Before).form == inStore || parseVersion(p.After).form == inStore
}

// Diff is the answer to Compare: one row per change.
type Diff = answer.Answer[Summary, Row]

// Row is a change, and where it is.
type Row struct {
	drift.Change
	// Item names the model, report or dataflow.
	Item string `json:"item"`
	Location
}

// Location is where something is written.
type Location struct {
	// File is from the root of the repository, or outside one from the working folder.
	File answer.Text `json:"file"`
	Line *int        `json:"line"`
}

// Unreadable is a file that could not be read in full.
type Unreadable struct {
	Location
	Reason string `json:"reason"`
}

// The kinds of gap.
const (
	// GapUnreadable and GapNotChecked trip a gate.
	GapUnreadable = "unreadable"
	GapNotChecked = "not_checked"
	// GapNotCompared is for what such versions never hold.
	GapNotCompared = "not_compared"
)

// GateLevels are the values that Trips understands.
func GateLevels() []string { return []string{string(drift.Breaking), string(drift.ChangesMeaning)} }

// Summary counts the changes.
type Summary struct {
	Before string `json:"before"`
	After  string `json:"after"`
	// Severity is the worst, and is null if no change was found.
	Severity answer.Text `json:"severity"`
	Breaking int         `json:"breaking"`
	Meaning  int         `json:"meaning"`
	Safe     int         `json:"safe"`
	// Direct counts the changes that do not merely follow from another.
	Direct  int `json:"direct"`
	Visuals int `json:"visuals"`
	// Unchecked counts the gaps that trip a gate.
	Unchecked  int          `json:"unchecked"`
	Unreadable []Unreadable `json:"unreadable"`
	// Ignored counts differences that were seen and left out. AlwaysIgnored lists all that make none.
	Ignored       []drift.Ignored `json:"ignored"`
	AlwaysIgnored []string        `json:"always_ignored"`
	// Tenant has an entry for each changed model that was found in the store.
	Tenant []Reach `json:"tenant"`
}

// Narrate implements answer.Narrator.
func (s Summary) Narrate() []string {
	total := s.Breaking + s.Meaning + s.Safe
	var lines []string
	switch {
	case total > 0:
		lines = append(lines, answer.Count(total, "change")+": "+answer.Number(s.Breaking)+" breaking, "+
			answer.Number(s.Meaning)+" of meaning and "+answer.Number(s.Safe)+" safe.")
	case s.Unchecked > 0:
		lines = append(lines, "No change was found in what could be compared.")
	default:
		lines = append(lines, "No changes in what was compared.")
	}
	if total > s.Direct {
		lines[0] += " Following from another change: " + answer.Number(total-s.Direct) + "."
	}
	if s.Visuals > 0 {
		lines[0] += " Reached: " + answer.Count(s.Visuals, "visual") + "."
	}
	if s.Unchecked > 0 {
		lines = append(lines, answer.Count(s.Unchecked, "part")+" could not be checked, so there may be more.")
	}
	return lines
}

// IgnoredInWords says what was left out.
func (s Summary) IgnoredInWords() string {
	text := "Ignored: " + strings.Join(s.AlwaysIgnored, "; ") + "."
	var found []string
	for _, ignored := range s.Ignored {
		found = append(found, answer.Count(ignored.Count, ignored.What))
	}
	if found != nil {
		text += " Here that includes " + answer.List(found) + "."
	}
	return text
}

// Trips implements answer.Gate.
func (s Summary) Trips(level string, allowUnknown bool) string {
	switch {
	case s.Breaking > 0:
		return answer.Count(s.Breaking, "breaking change")
	case s.Meaning > 0 && level == string(drift.ChangesMeaning):
		return answer.Count(s.Meaning, "change") + " of meaning"
	case s.Unchecked > 0 && !allowUnknown:
		return answer.Count(s.Unchecked, "part") + " could not be checked; --allow-unknown lets that pass"
	}
	return ""
}

// review is one answer being put together.
type review struct {
	Diff
	// scope is nil without a store.
	scope         *catalog.Scope
	before, after *version
	changed       []changedItem
}

// Compare compares two versions. With a scope, which may be nil, it also looks beyond the project.
func Compare(ctx context.Context, scope *catalog.Scope, p Params) (Diff, error) {
	r := &review{scope: scope}
	r.AsOf, r.Summary = answer.Time(time.Now()), Summary{Before: p.Before, After: p.After, AlwaysIgnored: drift.NeverCompared()}
	before, after := parseVersion(p.Before), parseVersion(p.After)
	var err error
	if r.before, err = r.open(ctx, before, after); err != nil {
		return Diff{}, err
	}
	if r.after, err = r.open(ctx, after, before); err != nil {
		return Diff{}, err
	}
	if err := r.compare(); err != nil {
		return Diff{}, err
	}
	if scope != nil {
		if err := r.askTenant(ctx, p.Item); err != nil {
			return Diff{}, err
		}
	}
	r.summarise()
	return r.Diff, nil
}

func (r *review) gap(kind, format string, args ...any) {
	r.Gaps = append(r.Gaps, answer.Gap{Kind: kind, Reason: catalog.Sentence(format, args...)})
}

func (r *review) summarise() {
	slices.SortStableFunc(r.Rows, func(a, b Row) int { return drift.Order(a.Change, b.Change) })
	r.Gaps = answer.SortGaps(r.Gaps)
	sum := &r.Summary
	counts := map[drift.Severity]*int{drift.Breaking: &sum.Breaking, drift.ChangesMeaning: &sum.Meaning, drift.Safe: &sum.Safe}
	visuals := map[[3]string]bool{}
	for _, row := range r.Rows {
		*counts[row.Severity]++
		sum.Severity = cmp.Or(sum.Severity, answer.Text(row.Severity))
		if row.Direct {
			sum.Direct++
		}
		for _, v := range row.Visuals {
			if row.Severity != drift.Safe {
				visuals[[3]string{v.Report, v.Page, v.Name}] = true
			}
		}
	}
	sum.Visuals = len(visuals)
	for _, gap := range r.Gaps {
		if gap.Kind == GapUnreadable || gap.Kind == GapNotChecked {
			sum.Unchecked++
		}
	}
}
