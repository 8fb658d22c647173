package change

import (
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/store"
)

// weighDoubts states why more may be affected than was found. A doubt about this very change, or one
// that would stop impact's gate, makes it at least Medium. The rest would hold for every change in
// the tenant, and leave nothing Low.
func (a *analysis) weighDoubts(found impact.Impact, diff *attached) {
	var doubts []string
	raised := found.Summary.Trips(string(impact.Medium), false) != ""
	state := func(applies bool, doubt string) {
		if applies {
			doubts = append(doubts, doubt)
		}
	}
	raise := func(applies bool, doubt string) {
		state(applies, doubt)
		raised = raised || applies
	}
	hasGap := func(kind string) bool {
		return slices.ContainsFunc(found.Gaps, func(g answer.Gap) bool { return g.Kind == kind })
	}
	unchecked := found.Summary.Unchecked + found.Summary.UncheckedElsewhere
	state(unchecked > 0, answer.Count(unchecked, "item")+" could not be ruled out")
	// The risk already counts these as affected.
	state(slices.ContainsFunc(found.Rows, func(r impact.Row) bool { return r.Verdict != impact.Affected }), "the fields that some dependants use are not known")
	state(found.Summary.Partial, "some workspaces have not been scanned")
	state(hasGap(store.Limited), "no scan is known to be of the whole tenant")
	state(hasGap(store.PersonalLeftOut), "personal workspaces are not collected")
	raise(hasGap("source_not_found"), "nothing is known to read that table")
	raise(hasGap("owner_unknown"), "some owners are not known")
	raise(hasGap(catalog.GapMissingItem), "an item is missing from the scan")
	if diff != nil {
		raise(diff.Unchecked > 0, "part of the diff could not be followed")
		raise(diff.Others > 0, "the diff also changes "+answer.Count(diff.Others, "other item")+", which this request does not cover")
	}
	if len(doubts) == 0 {
		return
	}
	if reason := "it could not be checked in full, since " + answer.List(doubts); !raised || !a.raise(reason) {
		a.Reasons = append(a.Reasons, reason)
	}
}

// raise makes a Low risk Medium, and reports whether it did.
func (a *analysis) raise(reason string) bool {
	if a.Risk != impact.Low {
		return false
	}
	a.Risk, a.Reasons = impact.Medium, []string{reason}
	return true
}
