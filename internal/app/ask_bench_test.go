package app_test

import (
	"os"
	"testing"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// BenchmarkAsk times a warm server's questions about the store in BENCH_DATA and its most depended-on model.
// The reader is that model's owner.
func BenchmarkAsk(b *testing.B) {
	settings := config.Defaults()
	if settings.Data = os.Getenv("BENCH_DATA"); settings.Data == "" {
		b.Skip("BENCH_DATA names no store")
	}
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	a, err := app.Open(b.Context(), settings)
	check(err)
	b.Cleanup(func() { check(a.Close()) })
	check(a.Warm(b.Context()))
	ranking, err := a.Ask(b.Context(), viewer.Operator(), callOf("hotspots?top=1"))
	check(err)
	hub := ranking.(impact.Hotspots).Rows[0]
	for _, v := range []viewer.Viewer{viewer.Operator(), {Person: string(hub.Owner), Role: viewer.Reader}} {
		for _, address := range []string{"search?text=" + string(hub.Name), "search?text=claim&top=200", "search?text=amount&top=200", "search?text=claim amount", "search?text=claim&kind=report",
			"show?item=" + hub.ID, "impact?item=" + hub.ID, "overview", "facets", "list?kind=model"} {
			b.Run(string(v.Role)+"/"+address, func(b *testing.B) {
				_, err := a.Ask(b.Context(), v, callOf(address))
				check(err)
				for b.Loop() {
					_, err := a.Ask(b.Context(), v, callOf(address))
					check(err)
				}
			})
		}
	}
}
