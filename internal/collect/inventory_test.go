package collect_test

import (
	"errors"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/collect"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/simulator"
	"github.com/headwater-bi/headwater/internal/simulator/company"
	"github.com/headwater-bi/headwater/internal/store"
)

func inventoryOf(t *testing.T, workspaces int, options simulator.Options, test func(w *world, ids []string)) {
	t.Helper()
	tenant := company.Synthetic(workspaces, 1, start)
	simulate(t, tenant, options, func(w *world) {
		w.only(collect.Inventory)
		test(w, slices.Sorted(slices.Values(tenant.WorkspaceIDs())))
	})
}

func (w *world) hubImpact() impact.Impact {
	return must(impact.Assess(w.Context(), w.scope(), impact.Params{ItemParams: catalog.ItemParams{Item: company.HubModel}}))
}

func TestBatchesOfAHundredDropNoWorkspace(t *testing.T) {
	inventoryOf(t, 101, simulator.Options{}, func(w *world, ids []string) {
		w.collect()
		same(t, "scans", 2, w.cloud.Count(simulator.OpGetInfo))
		same(t, "scanned", ids, w.scanned())
		same(t, "stored", 101, w.workspaces())
	})
}

func TestLaterRunsScanOnlyWhatChanged(t *testing.T) {
	inventoryOf(t, 120, simulator.Options{ChangeLag: 29 * time.Minute}, func(w *world, ids []string) {
		w.collect()
		w.scanned()
		w.collect()
		same(t, "with no changes", []string{}, w.scanned())

		// This change is not yet listed when the next run asks, so only a watermark set back finds it.
		time.Sleep(time.Hour)
		report := w.tenant.Workspace(ids[3]).Reports[0].ID
		w.cloud.Change(func(c *company.Tenant) { c.DeleteItem(report, time.Now()) })
		time.Sleep(20 * time.Minute)
		w.collect()
		time.Sleep(time.Hour)
		w.collect()
		same(t, "after a change", []string{ids[3]}, w.scanned())
		shown := must(catalog.Show(w.Context(), w.scope(), catalog.ItemParams{Item: report}))
		if shown.Summary.Deleted.IsZero() || len(w.list(catalog.ListParams{Kind: "report"}).Rows) != 119 {
			t.Error("the deleted report is still live")
		}
		if age := time.Since(w.scope().View.Oldest); age > time.Minute {
			t.Errorf("unchanged workspaces look %s old", age)
		}
	})
}

func TestAFullScanRecurs(t *testing.T) {
	inventoryOf(t, 10, simulator.Options{}, func(w *world, ids []string) {
		fullAfter := func(wait time.Duration, r collect.Request, why string) {
			w.scanned()
			time.Sleep(wait)
			detail := string(w.expect(collect.Done, r).Rows[0].Detail)
			if same(t, why, ids, w.scanned()); !strings.Contains(detail, why) {
				t.Errorf("got %q, want %q", detail, why)
			}
		}
		fullAfter(0, collect.Request{}, "the first")
		fullAfter(time.Minute, collect.Request{Full: true}, "asked for")
		fullAfter(7*day, collect.Request{}, "it is due")
		w.Settings.Collect.FullScanEvery = 365 * day
		fullAfter(30*day, collect.Request{}, "cannot list changes")
		w.transport = rewrite{w.transport, func(r *http.Request) (int, string) {
			if r.URL.Query().Has("modifiedSince") {
				return http.StatusBadRequest, `{"error":{"code":"InvalidRequest"}}`
			}
			return 0, ""
		}}
		fullAfter(day, collect.Request{}, "refused to list changes")
	})
}

func TestOnlyTheFullListShowsADeletion(t *testing.T) {
	inventoryOf(t, 10, simulator.Options{}, func(w *world, ids []string) {
		w.collect()
		time.Sleep(time.Hour)
		gone := w.tenant.Workspace(ids[0]).Name
		w.cloud.Change(func(c *company.Tenant) {
			c.PurgeWorkspace(ids[0])
			c.AddWorkspace("Quietly restored", c.People[0], start.Add(-50*day))
		})
		w.collect()
		if all := len(w.list(catalog.ListParams{Kind: "workspace", All: true}).Rows); w.workspaces() != 10 || all != 11 {
			t.Errorf("%d live workspaces of %d", w.workspaces(), all)
		}
		w.cloud.Change(func(c *company.Tenant) { c.AddWorkspace(gone, c.People[0], start.Add(-50*day)) })
		w.collect()
		same(t, "once it is restored", 11, w.workspaces())
		w.transport = rewrite{w.transport, func(r *http.Request) (int, string) {
			if strings.HasSuffix(r.URL.Path, "/modified") {
				return http.StatusOK, `[]`
			}
			return 0, ""
		}}
		w.expect(collect.Failed, collect.Request{})
		same(t, "after an empty list", 11, w.workspaces())
	})
}

func TestWhatAFileOverwroteIsScannedAgain(t *testing.T) {
	inventoryOf(t, 3, simulator.Options{}, func(w *world, ids []string) {
		w.collect()
		time.Sleep(time.Hour)
		stale := strings.NewReader(`{"id":"` + ids[0] + `","name":"Stale","reports":[]}`)
		must(w.Import(w.Context(), ingest.Request{Paths: []string{"-"}, Stdin: stale}))
		time.Sleep(time.Hour)
		w.collect()
		same(t, "reports", 3, len(w.list(catalog.ListParams{Kind: "report"}).Rows))
	})
}

func TestAWorkspaceThatBreaksTheServiceIsIsolatedInTheSecondRun(t *testing.T) {
	inventoryOf(t, 120, simulator.Options{}, func(w *world, ids []string) {
		w.transport = rewrite{w.transport, func(r *http.Request) (int, string) {
			if strings.HasSuffix(r.URL.Path, "/getInfo") && strings.Contains(string(must(io.ReadAll(must(r.GetBody())))), ids[7]) {
				return http.StatusInternalServerError, ""
			}
			return 0, ""
		}}
		w.expect(collect.Partial, collect.Request{})
		time.Sleep(time.Hour)
		w.expect(collect.Partial, collect.Request{})
		same(t, "stored", 119, w.workspaces())
	})
}

func TestABadWorkspaceIsAGapAndNotADeletion(t *testing.T) {
	inventoryOf(t, 150, simulator.Options{}, func(w *world, ids []string) {
		w.collect()
		time.Sleep(time.Hour)
		w.cloud.Inject(simulator.Fault{Kind: simulator.BadWorkspace, Workspace: ids[37]})
		result := w.expect(collect.Partial, collect.Request{Full: true})
		listing := w.list(catalog.ListParams{Kind: "workspace"})
		if result.Rows[0].Done != 149 || len(listing.Rows) != 150 || len(listing.Gaps) != 1 || string(listing.Gaps[0].Subject) != ids[37] {
			t.Errorf("got %+v, %d workspaces, %v", result.Rows, len(listing.Rows), listing.Gaps)
		}
		w.cloud.ClearFaults()
		w.scanned()
		time.Sleep(time.Hour)
		w.collect()
		same(t, "the retry", []string{ids[37]}, w.scanned())
		same(t, "gaps", 0, len(w.list(catalog.ListParams{Kind: "workspace"}).Gaps))
	})
}

func TestARunInWhichNothingScansStopsEarly(t *testing.T) {
	inventoryOf(t, 1000, simulator.Options{}, func(w *world, _ []string) {
		w.transport = rewrite{w.transport, func(r *http.Request) (int, string) {
			if strings.Contains(r.URL.Path, "/scanStatus/") {
				return http.StatusOK, `{"id":"x","status":"Failed"}`
			}
			return 0, ""
		}}
		w.expect(collect.Failed, collect.Request{})
		if scans := w.cloud.Count(simulator.OpGetInfo); scans > 200 || !w.scope().Incomplete() {
			t.Errorf("started %d scans", scans)
		}
	})
}

func TestARerunKeepsFinishedBatchesAndRunningScans(t *testing.T) {
	inventoryOf(t, 2000, simulator.Options{ScanDuration: 10 * time.Second}, func(w *world, ids []string) {
		if !w.killAt(112, collect.Request{}) {
			t.Fatal("the run finished before it could be killed")
		}
		partial := w.list(catalog.ListParams{Kind: "workspace"})
		if n := len(partial.Rows); n == 0 || n == 2000 || !hasGap(partial.Gaps, store.Unfinished) {
			t.Errorf("%d workspaces, with the gaps %v", n, partial.Gaps)
		}
		w.collect()
		// Only a scan whose reply the kill cut off can have been asked for twice.
		if scanned := w.scanned(); len(scanned) > len(ids)+200 || w.workspaces() != 2000 || w.scope().Incomplete() {
			t.Errorf("scanned %d workspaces to store %d", len(scanned), w.workspaces())
		}
	})
}

func TestAnHourOfThrottlingOutlastsTheToken(t *testing.T) {
	throttle := simulator.Fault{Kind: simulator.Throttle, Operation: simulator.OpGetInfo, Every: 2, Times: 1, RetryAfter: 3392 * time.Second}
	expiry := simulator.Fault{Kind: simulator.TokenExpired403, Operation: simulator.OpScanResult, Every: 2}
	inventoryOf(t, 300, simulator.Options{TokenLifetime: 30 * time.Minute, Faults: []simulator.Fault{throttle, expiry}}, func(w *world, _ []string) {
		w.collect()
		told := slices.ContainsFunc(w.waits, func(wait microsoft.Wait) bool {
			return wait.Why == microsoft.Throttled && wait.Until.Sub(start) >= throttle.RetryAfter
		})
		if w.workspaces() != 300 || !told {
			t.Errorf("%d workspaces, after the waits %v", w.workspaces(), w.waits)
		}
	})
}

func TestOurShareOfAQuotaHoldsAcrossRuns(t *testing.T) {
	inventoryOf(t, 1, simulator.Options{}, func(w *world, _ []string) {
		for range 20 {
			w.collect()
		}
		same(t, "listings in an hour", 15, w.cloud.Peak(simulator.OpModified, time.Hour))
	})
}

func TestTheLargestTenantFitsItsQuotaAndMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("collects 120,000 workspaces")
	}
	const workspaces, perHour = 120_000, 50_000
	heap := func() float64 {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	var w *world
	var heaps []float64
	options := simulator.Options{ScanDuration: 45 * time.Second, Observe: func(r simulator.Request) {
		if r.Operation == simulator.OpScanResult && w.cloud.Count(r.Operation)%200 == 100 {
			w.mu.Lock()
			defer w.mu.Unlock()
			heaps = append(heaps, heap())
		}
	}}
	inventoryOf(t, workspaces, options, func(made *world, _ []string) {
		w = made
		w.Settings.Collect.QuotaPercent = 100
		before := heap()
		w.collect()
		took, allowed := time.Since(start), time.Duration(workspaces*float64(time.Hour)/perHour)
		t.Logf("took %s of the %s that the quota allows; heap %.0f MB before, then %.0f", took, allowed, before, heaps)
		if stored := must(w.scope().View.WorkspaceIDs(w.Context())); len(stored) != workspaces || took > allowed*11/10 {
			t.Errorf("stored %d workspaces in %s", len(stored), took)
		}
		w.noQuotaBroken()
		same(t, "scans at once", 16, w.cloud.Peak(simulator.OpGetInfo, 0))
		// The ids of this tenant are 7 MB. What it holds is over 200.
		if slices.Max(heaps)-slices.Min(heaps) > 15 || slices.Max(heaps)-before > 50 {
			t.Errorf("the heap grew from %.0f MB: %.0f", before, heaps)
		}
	})
}

func TestPersonalWorkspacesAreAGapUntilAskedFor(t *testing.T) {
	simulate(t, company.Demo(start), simulator.Options{}, func(w *world) {
		w.only(collect.Inventory)
		w.collect()
		without := w.hubImpact()
		w.Settings.Collect.Personal = true
		time.Sleep(time.Hour)
		w.collect()
		with := w.hubImpact()
		if !hasGap(without.Gaps, store.PersonalLeftOut) || hasGap(with.Gaps, store.PersonalLeftOut) || len(with.Rows) != len(without.Rows)+1 {
			t.Errorf("without: %d rows, %v; with: %d rows, %v", len(without.Rows), without.Gaps, len(with.Rows), with.Gaps)
		}
		w.Settings.Collect.Personal = false
		time.Sleep(time.Hour)
		w.collect()
		same(t, "rows once they are left out again", len(with.Rows), len(w.hubImpact().Rows))
	})
}

func TestChosenWorkspacesLeaveTheRestAlone(t *testing.T) {
	inventoryOf(t, 10, simulator.Options{}, func(w *world, ids []string) {
		w.collect()
		w.scanned()
		time.Sleep(time.Hour)
		w.Settings.Collect.Workspaces = []string{strings.ToUpper(ids[2]), "no-such-id"}
		result := w.expect(collect.Partial, collect.Request{})
		same(t, "scanned", []string{ids[2]}, w.scanned())
		if w.workspaces() != 10 || !hasGap(result.Gaps, "unknown_workspace") || !hasGap(w.list(catalog.ListParams{}).Gaps, store.Limited) {
			t.Errorf("%d workspaces, with %v", w.workspaces(), result.Gaps)
		}
	})
}

func TestAMemberSeesTheirOwnWorkspacesMarkedPartial(t *testing.T) {
	tenant := company.Demo(start)
	mine := []string{tenant.WorkspaceNamed(company.HubWorkspace).ID, tenant.WorkspaceNamed("Finance Reporting").ID}
	simulate(t, tenant, simulator.Options{NotAdmin: true, MemberOf: mine}, func(w *world) {
		w.expect(collect.Failed, collect.Request{})
		w.Settings.Collect.AsMember = true
		w.collect()
		hub := w.hubImpact()
		upstream := must(impact.Trace(w.Context(), w.scope(), impact.LineageParams{ItemParams: catalog.ItemParams{Item: company.HubModel}, Upstream: true}))
		if w.workspaces() != 2 || !hasGap(hub.Gaps, store.Limited) || hub.Summary.OtherWorkspaces != 1 || hub.Summary.Kinds["dashboard"] != 2 || len(upstream.Rows) == 0 {
			t.Errorf("%d workspaces; %+v; %v", w.workspaces(), hub.Summary, hub.Gaps)
		}

		w.Settings.Tenant = "scanned"
		scan := strings.NewReader(`{"workspaces":[{"id":"w","name":"W"}]}`)
		must(w.Import(w.Context(), ingest.Request{Paths: []string{"-"}, Stdin: scan}))
		w.expect(collect.Failed, collect.Request{})
	})
}

func TestAnotherTenantsCredentialsAreRefused(t *testing.T) {
	inventoryOf(t, 3, simulator.Options{}, func(w *world, _ []string) {
		w.collect()
		w.tenant = company.Synthetic(1, 2, start)
		w.serve(simulator.Options{})
		w.Settings.SignIn.TenantID = w.tenant.ID
		_, err := w.try(w.Context(), collect.Request{})
		if _, refused := errors.AsType[*answer.Refusal](err); !refused || w.workspaces() != 3 {
			t.Errorf("got %v, and %d workspaces", err, w.workspaces())
		}
	})
}
