package ingest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/feedback"
	"github.com/headwater-bi/headwater/internal/store"
)

// reportNames finds reports and dashboards by what people call them. An app's copy leads to its original.
type reportNames struct {
	byID map[string]*store.Item
	// byName holds ids under folded names, with and without the workspace's.
	byName map[string][]string
}

func readReportNames(ctx context.Context, s *store.Store, tenant string) (reportNames, error) {
	names := reportNames{map[string]*store.Item{}, map[string][]string{}}
	view, err := s.View(ctx, tenant, time.Time{})
	if err != nil {
		return names, err
	}
	items, err := view.Items(ctx, "")
	for _, item := range items {
		names.byID[item.ID] = item
	}
	for _, item := range items {
		if !takesFeedback(item) || !item.Live() {
			continue
		}
		names.add(item.Name, item)
		if workspace := names.byID[item.WorkspaceID]; workspace != nil {
			names.add(workspace.Name+"/"+item.Name, item)
		}
	}
	return names, err
}

func takesFeedback(item *store.Item) bool {
	return item.Kind == estate.Report || item.Kind == estate.Dashboard
}

// nameKey also evens out the spaces that survey tools and spreadsheets add.
func nameKey(name string) string { return strings.Join(strings.Fields(estate.Fold(name)), " ") }

func (n reportNames) add(name string, item *store.Item) {
	if key, id := nameKey(name), cmp.Or(item.CopyOf, item.ID); !slices.Contains(n.byName[key], id) {
		n.byName[key] = append(n.byName[key], id)
	}
}

// find takes an id on trust, since a later scan may hold it.
func (n reportNames) find(report string) (string, error) {
	id, isURL := estate.IDFromURL(report)
	if !isURL {
		id = estate.NormalID(report)
	}
	item, named := n.byID[id], n.byName[nameKey(report)]
	switch {
	case item != nil && takesFeedback(item):
		return cmp.Or(item.CopyOf, id), nil
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return "", fmt.Errorf("%d reports or dashboards are named %q; give the id or Workspace/Name", len(named), report)
	case item != nil:
		return "", fmt.Errorf("%q is a %s, not a report", report, item.Kind.Noun())
	case estate.IsGUID(id):
		return id, nil
	}
	return "", fmt.Errorf("no scan holds a report named %q", report)
}

// fingerprinter gives the records of one file fingerprints that come out the same in any other file
// that holds them. No person goes into one, since a guess could then be checked against it.
type fingerprinter struct {
	// alike counts the records that look the same, so that each gets a number.
	alike map[string]int
	// given remembers a named person's rows, so that a repeat in the file is seen as one.
	given map[feedback.Record]string
}

func newFingerprinter() fingerprinter {
	return fingerprinter{map[string]int{}, map[feedback.Record]string{}}
}

func (f fingerprinter) of(r feedback.Record, itemID string) string {
	if r.ID != "" {
		// One response can hold several types of answer, and each export may number its rows afresh.
		return digestOf(fmt.Sprintf("%q %s %s %q", itemID, r.Type, r.Time.Format(time.DateOnly), r.ID))
	}
	r.Line, r.Report = 0, itemID
	if fingerprint, repeated := f.given[r]; repeated {
		return fingerprint
	}
	// Saving a file from a spreadsheet drops the seconds.
	look := fmt.Sprintf("%q %s %d %d", itemID, r.Type, r.Time.Unix()/60, r.Value)
	f.alike[look]++
	fingerprint := digestOf(fmt.Sprint(look, " ", f.alike[look]))
	// Somebody can click twice in a minute, so clicks repeat only if their time is finer than that.
	if r.Person != "" && (r.Type != estate.Click || !r.Time.Equal(r.Time.Truncate(time.Minute))) {
		f.given[r] = fingerprint
	}
	return fingerprint
}

func digestOf(description string) string {
	sum := sha256.Sum256([]byte(description))
	return hex.EncodeToString(sum[:12])
}
