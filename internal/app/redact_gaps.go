package app

import (
	"maps"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
)

// plainGaps are the kinds whose reasons quote no expression and name nothing but through the veil.
// A reader learns of any other gap, but not its reason.
var plainGaps = setOf(
	catalog.GapHidden, "no_data", "scan_age", "collection_unfinished", "partial_scan", "personal_workspaces", "scan_failed",
	"not_collected", "partly_collected", "label_unnamed", "refresh_unknown", "connector_unknown",
	"schema_unknown", "schema_stale", "skipped_record", "missing_item", "system_items", "depth_limit",
	"unresolved_report", "unresolved_model", "unresolved_item", "unresolved_elsewhere",
	"outside_consumers", "owner_unknown", "no_contact", "fields_not_checked", "inside_database", "source_not_found",
	"security_filter", "stale_definition",
	"no_activity", "missing_days", "partial_days", "pruned_days", "blind_days", "privacy_changed", "no_feedback", "older_feedback",
)

// unneededGaps are about what a reader is not shown in any case.
var unneededGaps = setOf("secret_in_query", "access_unknown")

// gaps keeps every doubt, and counts by kind those about what is hidden.
func (r *redactor) gaps(all []answer.Gap) []answer.Gap {
	gaps, folded := r.notes, map[string]int{}
	for _, gap := range all {
		subject := string(gap.Subject)
		inNoScan := gap.Kind == catalog.GapMissingItem && !r.hides(subject)
		switch {
		case unneededGaps[gap.Kind]:
		case subject != "" && !r.sees(subject) && !inNoScan:
			folded[gap.Kind]++
		case !plainGaps[gap.Kind]:
			gap.Reason = "Something could not be established, and a steward can see what; do not take it as ruled out."
			fallthrough
		default:
			gaps = append(gaps, gap)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(folded)) {
		gaps = append(gaps, answer.Gap{Kind: kind,
			Reason: catalog.Sentence("among what you have no access to, this is in doubt in %s; a steward can see which", answer.Count(folded[kind], "case"))})
	}
	return answer.SortGaps(gaps)
}
