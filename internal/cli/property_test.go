package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

// randomTenant is workspaces as JSON, and the links between their items as a plain table.
type randomTenant struct {
	workspaces, sources []string
	// feeds maps an id to the ids of the items that read it.
	feeds map[string][]string
	live  map[string]bool
}

// newRandomTenant has cycles, links to nothing, links across workspaces, and deleted workspaces.
// Each item is absent from one tenant in six, so two tenants are each other's history.
func newRandomTenant(r *rand.Rand) randomTenant {
	const workspaces, each = 5, 3
	t := randomTenant{feeds: map[string][]string{}, live: map[string]bool{}}
	pick := func(prefix string) string { return fmt.Sprintf("%s%d", prefix, r.IntN(workspaces*each+1)) }
	several := func(most int, entry func() string) string {
		entries := make([]string, r.IntN(most+1))
		for i := range entries {
			entries[i] = entry()
		}
		return "[" + strings.Join(entries, ",") + "]"
	}
	user := func() string {
		return fmt.Sprintf(`{"emailAddress":"%s@fictional.example","anyUserAccessRight":"%s"}`, pick("u"), []string{"Admin", "Owner"}[r.IntN(2)])
	}
	for w := range workspaces {
		state := []string{"Active", "Active", "Active", "Active", "Deleted"}[r.IntN(5)]
		items := func(prefix string, body func(link func(key, prefix string) func() string) string) string {
			var entries []string
			for n := w * each; n < (w+1)*each; n++ {
				id := fmt.Sprintf("%s%d", prefix, n)
				if r.IntN(6) == 0 {
					continue
				}
				t.live[id] = state == "Active"
				link := func(key, prefix string) func() string {
					return func() string {
						target := pick(prefix)
						t.feeds[target] = append(t.feeds[target], id)
						return fmt.Sprintf(key, target)
					}
				}
				entries = append(entries, fmt.Sprintf(`{"id":%q,"name":%q,"users":%s,%s}`, id, pick("name"), several(3, user), body(link)))
			}
			return "[" + strings.Join(entries, ",") + "]"
		}
		type linker = func(key, prefix string) func() string
		column := func() string { return fmt.Sprintf(`{"name":%q}`, pick("column")) }
		flows := items("f", func(link linker) string {
			return `"upstreamDataflows":` + several(1, link(`{"targetDataflowId":%q}`, "f")) + `,"datasourceUsages":` + several(2, link(`{"datasourceInstanceId":%q}`, "s"))
		})
		models := items("m", func(link linker) string {
			return `"upstreamDatasets":` + several(2, link(`{"targetDatasetId":%q}`, "m")) + `,"upstreamDataflows":` + several(1, link(`{"targetDataflowId":%q}`, "f")) +
				`,"tables":` + several(2, func() string { return fmt.Sprintf(`{"name":%q,"columns":%s}`, pick("table"), several(3, column)) })
		})
		reports := items("r", func(link linker) string { return link(`"datasetId":%q`, "m")() })
		dashboards := items("d", func(link linker) string {
			return `"tiles":` + several(3, func() string { return link(`{"title":"`+pick("tile")+`","reportId":%q}`, "r")() })
		})
		t.workspaces = append(t.workspaces, fmt.Sprintf(`{"id":"w%d","name":%q,"state":%q,"users":%s,"dataflows":%s,"datasets":%s,"reports":%s,"dashboards":%s}`,
			w, pick("workspace"), state, several(3, user), flows, models, reports, dashboards))
	}
	for n := range workspaces * each {
		t.sources = append(t.sources, fmt.Sprintf(`{"datasourceId":"s%d","connectionDetails":{"server":"sql%d"}}`, n, n))
		t.live[fmt.Sprintf("s%d", n)] = true
	}
	return t
}

// downstream is the plainest possible walk, to judge the real one by.
func (t randomTenant) downstream(root string) []string {
	reached := []string{root}
	for i := 0; i < len(reached); i++ {
		for _, id := range t.feeds[reached[i]] {
			if t.live[id] && !slices.Contains(reached, id) {
				reached = append(reached, id)
			}
		}
	}
	return append([]string{}, slices.Sorted(slices.Values(reached[1:]))...)
}

func scanOf(workspaces, sources []string) string {
	return `{"workspaces":[` + strings.Join(workspaces, ",") + `],"datasourceInstances":[` + strings.Join(sources, ",") + `]}`
}

// shuffled rewrites JSON with every array and object in a new order, and keys in a new case.
func shuffled(r *rand.Rand, n jsondoc.Node) string {
	var parts []string
	open, end := "{", "}"
	switch {
	case n.IsArray():
		open, end = "[", "]"
		for _, element := range n.Elements() {
			parts = append(parts, shuffled(r, element))
		}
	case n.IsObject():
		for key, value := range n.Members() {
			parts = append(parts, []string{key.Raw(), strings.ToUpper(key.Raw())}[r.IntN(2)]+":"+shuffled(r, value))
		}
	default:
		return n.Raw()
	}
	r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	return open + strings.Join(parts, ",") + end
}

// batches deals the tenant out to a few files, whose names are in no useful order.
func (t randomTenant) batches(r *rand.Rand, dir string) (paths []string) {
	count := 1 + r.IntN(4)
	deal := func(entries []string) [][]string {
		hands := make([][]string, count)
		for _, entry := range entries {
			hand := r.IntN(count)
			hands[hand] = append(hands[hand], entry)
		}
		return hands
	}
	workspaces, sources := deal(t.workspaces), deal(t.sources)
	for i, name := range r.Perm(count) {
		scan := must(jsondoc.Parse(jsondoc.Valid(scanOf(workspaces[i], sources[i]))))
		paths = append(paths, filepath.Join(dir, fmt.Sprintf("batch%d.json", name)))
		must(0, os.WriteFile(paths[i], []byte(shuffled(r, scan.Root())), 0o600))
	}
	return paths
}

func (t randomTenant) answers(p program, flags ...string) (answers []string) {
	questions := [][]string{{"list", "--all"}, {"list", "--missing-model"}, {"hotspots"}, {"hotspots", "--matrix"}, {"search", "1"}}
	for _, id := range []string{"s0", "f1", "m0", "m4", "r2", "d3", "w1"} {
		questions = append(questions, []string{"impact", id}, []string{"impact", id, "--people"}, []string{"lineage", id}, []string{"show", id})
	}
	for _, q := range questions {
		answers = append(answers, fmt.Sprint(q, p.run(slices.Concat(q, flags, []string{"--format", "json"})...)))
	}
	return answers
}

func seeds() uint64 {
	if testing.Short() {
		return 2
	}
	return 10
}

func TestOrderAndBatchingChangeNoAnswer(t *testing.T) {
	eachEngine(t, func(t *testing.T, p program) {
		for seed := range seeds() {
			r := rand.New(rand.NewPCG(seed, 1))
			tenant := newRandomTenant(r)
			use := func(name string) { p.env["HEADWATER_TENANT"] = fmt.Sprint(name, seed) }

			use("whole")
			p.pipe([]byte(scanOf(tenant.workspaces, tenant.sources)), "import", "-", "--at", "2026-03-01")
			want := tenant.answers(p)
			if out := p.ok(append([]string{"import", "--at", "2026-03-01"}, tenant.batches(r, t.TempDir())...)...); !strings.Contains(out, "Nothing has changed") {
				t.Errorf("seed %d: the same content in another order was a change:\n%s", seed, out)
			}

			use("together")
			p.ok(append([]string{"import", "--at", "2026-03-01"}, tenant.batches(r, t.TempDir())...)...)
			if diff := cmp.Diff(want, tenant.answers(p)); diff != "" {
				t.Errorf("seed %d, in one import: %s", seed, diff)
			}

			use("apart")
			for _, path := range tenant.batches(r, t.TempDir()) {
				p.ok("import", "--at", "2026-03-01", path)
			}
			if diff := cmp.Diff(want, tenant.answers(p)); diff != "" {
				t.Errorf("seed %d, an import per file: %s", seed, diff)
			}
		}
	})
}

func TestImpactMatchesANaiveWalkThroughAllHistory(t *testing.T) {
	eachEngine(t, func(t *testing.T, p program) {
		r := rand.New(rand.NewPCG(7, 7))
		var tenants []randomTenant
		var answers [][]string
		date := func(day int) string { return fmt.Sprintf("2026-03-%02d", day+1) }
		for day := range int(seeds()) {
			tenant := newRandomTenant(r)
			p.ok(append([]string{"import", "--at", date(day)}, tenant.batches(r, t.TempDir())...)...)
			tenants, answers = append(tenants, tenant), append(answers, tenant.answers(p))
		}
		for day, tenant := range tenants {
			if diff := cmp.Diff(answers[day], tenant.answers(p, "--as-of", date(day))); diff != "" {
				t.Errorf("the answers of day %d changed afterwards: %s", day, diff)
			}
			orphans := []string{}
			for id, readers := range tenant.feeds {
				if tenant.live[id] {
					if diff := cmp.Diff(tenant.downstream(id), ids(ask[itemRow](p, "impact", id, "--as-of", date(day)).Rows, "")); diff != "" {
						t.Errorf("day %d, downstream of %s: %s", day, id, diff)
					}
					continue
				}
				orphans = append(orphans, slices.DeleteFunc(slices.Clone(readers), func(id string) bool { return id[0] != 'r' || !tenant.live[id] })...)
			}
			slices.Sort(orphans)
			if diff := cmp.Diff(orphans, ids(ask[itemRow](p, "list", "--missing-model", "--as-of", date(day)).Rows, "")); diff != "" {
				t.Errorf("day %d, reports without a model: %s", day, diff)
			}
		}
		p.ok("verify")
	})
}
