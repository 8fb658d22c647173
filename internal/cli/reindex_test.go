package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// twoSnapshots gives the hub an earlier schema, which only history holds.
func twoSnapshots(t *testing.T, p program) {
	now := string(must(os.ReadFile("testdata/estate.json")))
	earlier := strings.Replace(now, `"columns": [`, `"columns": [{"name": "Bygone"},`, 1)
	p.ok("import", writeTemp(t, "earlier.json", []byte(earlier)), "--at", "2026-01-01")
	p.ok("import", "testdata/estate.json", "--at", "2026-02-01")
}

// derivedAnswers asks what relies on each derived table, now and in the past.
func derivedAnswers(p program) string {
	var out strings.Builder
	for _, args := range [][]string{
		{"list", "--all"}, {"list", "--missing-model"}, {"impact", "hub"}, {"search", "a"}, {"status"},
		{"search", "bygone", "--as-of", "2026-01-15"}, {"impact", "hub", "--as-of", "2026-01-15"},
	} {
		out.WriteString(p.ok(append(args, "--format", "csv")...))
	}
	return out.String()
}

func TestReindexRepairsDerivedTables(t *testing.T) {
	eachEngine(t, func(t *testing.T, p program) {
		twoSnapshots(t, p)
		want := derivedAnswers(p)
		if !strings.Contains(want, "Bygone") {
			t.Fatal("history holds no earlier schema")
		}
		for _, damage := range []string{
			`DELETE FROM edges WHERE target = 'hub'`,
			`INSERT INTO edges (target, valid_to, item, tenant, valid_from) VALUES ('hub', 2147483647, 9999, 1, 1)`,
			`DELETE FROM items WHERE id = 'daily'`,
			`DELETE FROM items WHERE id = 'hub' AND valid_from = 2`,
			`UPDATE items SET owner = 'nobody', deleted_at = 5 WHERE id = 'daily'`,
			`UPDATE items SET detail = '{' WHERE id = 'daily'`,
			`UPDATE items SET search_text = '', doubtful = 0 WHERE valid_to > 2`,
			`DELETE FROM missing`,
			`INSERT INTO missing (tenant, id, valid_from, valid_to) VALUES (1, 'hub', 2, 2147483647)`,
			`DELETE FROM schemas`,
			`UPDATE schemas SET words = '', table_count = 99`,
			`DELETE FROM traces`,
		} {
			p.exec(damage)
			if out := p.ok("reindex"); !strings.Contains(out, "and made ") {
				t.Errorf("after %s:\n%s", damage, out)
			}
			p.ok("verify")
			if got := derivedAnswers(p); got != want {
				t.Fatalf("after %s, the answers differ", damage)
			}
			if out := p.ok("reindex"); !strings.Contains(out, "nothing needed correcting") {
				t.Errorf("after %s, a second run:\n%s", damage, out)
			}
		}
	})
}

func TestReindexTakesNothingFromDamagedEvidence(t *testing.T) {
	eachEngine(t, func(t *testing.T, p program) {
		p.ok("import", "testdata/estate.json")
		want := p.ok("list", "--all", "--format", "csv")
		p.exec(`UPDATE blobs SET data = (SELECT data FROM blobs ORDER BY hash DESC LIMIT 1)`)
		p.exec(`UPDATE schemas SET analyser = 1`)
		if o := p.expect(exitDone, "status"); !strings.Contains(o.stderr, "evidence is damaged") {
			t.Errorf("got %q", o.stderr)
		}
		if o := p.expect(exitPartial, "reindex"); !strings.Contains(o.stdout, "missing or damaged") || strings.Contains(o.stderr, "this version") {
			t.Errorf("got %+v", o)
		}
		if got := p.ok("list", "--all", "--format", "csv"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
}

// beforeTraces takes a store back to the format and analyser that knew nothing of source tables.
func beforeTraces(p program) {
	const format = 5
	creation := regexp.MustCompile(`CREATE (?:UNIQUE )?(TABLE|INDEX) (\w+)`)
	addition := regexp.MustCompile(`ALTER TABLE (\w+) ADD COLUMN (\w+)`)
	for _, path := range slices.Backward(must(filepath.Glob("../store/migrations/*.sql"))[format:]) {
		for _, made := range creation.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
			p.exec("DROP " + made[1] + " IF EXISTS " + made[2])
		}
		for _, added := range addition.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
			p.exec("ALTER TABLE " + added[1] + " DROP COLUMN " + added[2])
		}
	}
	p.exec(`DELETE FROM goose_db_version WHERE version_id > 5`)
	p.exec(`UPDATE schemas SET analyser = 1`)
}

func TestAnOlderStoreIsReindexedOnce(t *testing.T) {
	eachEngine(t, func(t *testing.T, p program) {
		twoSnapshots(t, p)
		p.ok("import", "testdata/estate.json", "--tenant", "other")
		want := derivedAnswers(p)
		beforeTraces(p)
		if o := p.expect(exitDone, "list"); strings.Count(o.stderr, "reindexing the store") != 1 {
			t.Errorf("got %q", o.stderr)
		}
		if o := p.expect(exitDone, "reindex"); o.stderr != "" || !strings.Contains(o.stdout, "nothing needed correcting") {
			t.Errorf("got %+v", o)
		}
		if got := derivedAnswers(p); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
}
