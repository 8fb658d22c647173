package cli

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator/company"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// twoScans are of one tenant, large enough to be written in several slices, before and after every name changed.
func twoScans(t *testing.T) (before, after string) {
	tenant := company.Synthetic(700, 1, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	scan := must(tenant.Scan(tenant.WorkspaceIDs(), company.AllDetail))
	return writeTemp(t, "before.json", scan), writeTemp(t, "after.json", bytes.ReplaceAll(scan, []byte(`"name":"`), []byte(`"name":"New `)))
}

func (p program) everything() string { return p.ok("list", "--all", "--format", "csv") }

func TestAKilledImportLeavesTheLastSnapshotWhole(t *testing.T) {
	if testing.Short() {
		t.Skip("starts many processes")
	}
	before, after := twoScans(t)
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		clean, p := newProgram(t, engine), newProgram(t, engine)
		clean.ok("import", before, "--at", "2026-01-01")
		old := clean.everything()
		began := time.Now()
		must(0, clean.process("import", after, "--at", "2026-01-02").Run())
		took, fresh := time.Since(began), clean.everything()

		p.ok("import", before, "--at", "2026-01-01")
		const kills = 10
		r := rand.New(rand.NewPCG(1, 2))
		for i := range kills {
			command := p.process("import", after, "--at", "2026-01-02")
			must(0, command.Start())
			time.Sleep(time.Duration(float64(took) * (float64(i) + r.Float64()) / kills))
			_ = command.Process.Kill() // it may have finished, which is a point to test too
			_ = command.Wait()
			if got := p.everything(); got != old && got != fresh {
				t.Fatalf("kill %d left part of a snapshot", i)
			}
		}
		p.ok("verify")
		p.ok("import", after, "--at", "2026-01-02")
		if p.everything() != fresh || p.ok("list", "--all", "--format", "csv", "--as-of", "2026-01-01") != old {
			t.Error("the store differs from one that was never interrupted")
		}
		p.ok("verify")
	})
}

func TestAFullDiskLeavesTheLastSnapshotWhole(t *testing.T) {
	if runtime.GOOS != "linux" || testing.Short() {
		t.Skip("limits the size of files through a Linux shell")
	}
	before, after := twoScans(t)
	p := newProgram(t, storetest.SQLite)
	p.ok("import", before, "--at", "2026-01-01")
	old := p.everything()
	// The journal fills up at a different point each time.
	for _, kilobytes := range []int{100, 800, 2000} {
		limited := fmt.Sprintf(`ulimit -f %d; exec headwater "$@"`, kilobytes)
		command := exec.CommandContext(t.Context(), "bash", append([]string{"-c", limited, "-"}, p.withStore([]string{"import", after})...)...)
		out, _ := command.CombinedOutput()
		if command.ProcessState.ExitCode() != exitFailed || !strings.Contains(string(out), "the last snapshot is unchanged") {
			t.Errorf("with %d kB: %v: %s", kilobytes, command.ProcessState, out)
		}
		if p.everything() != old {
			t.Errorf("with %d kB the snapshot changed", kilobytes)
		}
		p.ok("verify")
	}
	p.ok("import", after)
	p.ok("verify")
}

func TestWritersAtOnceQueueUp(t *testing.T) {
	eachEngine(t, func(t *testing.T, p program) {
		const writers = 5
		var group sync.WaitGroup
		for i := range writers {
			command := p.process("import", "-")
			command.Stdin = strings.NewReader(fmt.Sprintf(`{"id":"w%d","name":"W","reports":[{"id":"r%d"}]}`, i, i))
			group.Go(func() {
				if out, err := command.CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, out)
				}
			})
		}
		group.Wait()
		if reports, snapshots := ask[itemRow](p, "list", "report").Rows, ask[itemRow](p, "status").Rows; len(reports) != writers || len(snapshots) != writers {
			t.Errorf("got %d reports in %d snapshots", len(reports), len(snapshots))
		}
	})
}

func TestVerifyFindsDamage(t *testing.T) {
	for damage, finding := range map[string]string{
		`DELETE FROM edges WHERE target = 'hub'`:                                      "index of dependants disagree",
		`DELETE FROM items WHERE id = 'daily'`:                                        "belongs to no item",
		`UPDATE items SET owner = 'nobody' WHERE id = 'hub'`:                          "does not match its evidence",
		`DELETE FROM blobs WHERE hash IN (SELECT schema_hash FROM items)`:             "its schema is missing",
		`DELETE FROM blobs WHERE hash IN (SELECT hash FROM evidence)`:                 "its evidence is missing",
		`UPDATE blobs SET data = (SELECT data FROM blobs ORDER BY hash DESC LIMIT 1)`: "does not match its hash",
	} {
		eachEngine(t, func(t *testing.T, p program) {
			p.ok("import", "testdata/estate.json")
			p.exec(damage)
			if out := p.expect(exitFailed, "verify").stdout; !strings.Contains(out, finding) {
				t.Errorf("after %s:\n%s", damage, out)
			}
		})
	}
}

func TestVerifyFindsOverwrittenPages(t *testing.T) {
	p := newProgram(t, storetest.SQLite)
	p.ok("import", "testdata/estate.json")
	path := filepath.Join(p.at.Dir, store.FileName)
	data := must(os.ReadFile(path))
	clear(data[len(data)-8192:])
	must(0, os.WriteFile(path, data, 0o600))
	p.expect(exitFailed, "verify")
}

func TestANewerStoreIsRefused(t *testing.T) {
	eachEngine(t, func(t *testing.T, p program) {
		p.ok("import", "testdata/estate.json")
		p.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)
		for _, args := range [][]string{{"list"}, {"import", "testdata/estate.json"}} {
			if o := p.expect(exitFailed, args...); !strings.Contains(o.stderr, "written by a newer version of Headwater (format 999") {
				t.Errorf("got %q", o.stderr)
			}
		}
	})
}

func TestAQuestionMakesNoStore(t *testing.T) {
	p := program{t: t, at: store.Location{Dir: filepath.Join(t.TempDir(), "mistyped")}}
	p.ok("status")
	if _, err := os.Stat(p.at.Dir); err == nil {
		t.Error("the folder was created")
	}
}
