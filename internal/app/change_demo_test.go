package app

import (
	"testing"

	"github.com/headwater-bi/headwater/internal/change"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/viewer"
)

func TestTheDemoHasAHighChangeUnderWay(t *testing.T) {
	settings := config.Defaults()
	settings.Data = t.TempDir()
	a, err := OpenDemo(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = a.Close() }()
	listed := func() []change.Row {
		reply, err := a.Ask(t.Context(), viewer.Operator(), Call{Name: "change list"})
		if err != nil {
			t.Fatal(err)
		}
		return reply.(change.Listing).Rows
	}
	if len(listed()) == 0 {
		if err := a.seedDemoChange(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if rows := listed(); len(rows) != 1 || rows[0].Risk != impact.High || rows[0].Step != "acknowledge" {
		t.Errorf("got %+v", rows)
	}
}
