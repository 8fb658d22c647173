package app_test

import (
	"slices"
	"testing"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

func TestAnswersFromMemoryAreThoseFromTheStore(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		c := openCanary(t, engine)
		addresses := []string{"list?all=true", "list?kind=model&no_source=true", "search?text=O", "search?text=sales amount", "search?text=%25", "hotspots",
			"show?item=Marketing", "show?item=Stock", "lineage?item=live", "impact?item=ws-mine&all=true", "impact?source=dbo.Sales", "facets"}
		for day, change := range [][]string{{`"twin"`, `"other"`, `"canary-deep"`, `"twin"`}, {`"Amount"`, `"Quantity"`}} {
			c.rescan(day+1, change...)
			c.check(c.Warm(t.Context()))
			for _, address := range addresses {
				for _, v := range []viewer.Viewer{rae, canaryAdmin} {
					cold, err := app.Open(t.Context(), c.Settings)
					c.check(err)
					want, err := cold.Ask(t.Context(), v, callOf(address))
					c.check(err)
					c.check(cold.Close())
					got, err := c.Ask(t.Context(), v, callOf(address))
					if c.check(err); c.written(got) != c.written(want) {
						t.Errorf("%s gives %s\n%s\nwant\n%s", address, v.Role, c.written(got), c.written(want))
					}
				}
			}
		}
		c.rescan(3, `"weekly"`, `"monthly"`)
		if ids := c.listed(rae, "kind=report"); !slices.Contains(ids, "monthly") {
			t.Errorf("an import is not seen at once: %q", ids)
		}
	})
}
