package cli

import (
	"bytes"
	"context"
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// TestMain puts a "headwater" command on the PATH, for scripts and for tests that need a real process.
func TestMain(m *testing.M) {
	testscript.Main(isolated{m}, map[string]func(){"headwater": func() { os.Exit(Main()) }})
}

// isolated keeps the tests away from the settings, store and credentials of whoever runs them.
type isolated struct{ *testing.M }

func (m isolated) Run() int {
	home := must(os.MkdirTemp("", "headwater-home"))
	defer func() { _ = os.RemoveAll(home) }()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if slices.ContainsFunc([]string{"HEADWATER_", "PBI_", "AZURE_", "MSAL_"}, func(p string) bool { return strings.HasPrefix(name, p) }) {
			must(0, os.Unsetenv(name))
		}
	}
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "AppData", "LocalAppData"} {
		must(0, os.Setenv(name, home))
	}
	return m.M.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

// program runs commands against one store.
type program struct {
	t   failer
	at  store.Location
	env map[string]string
}

func newProgram(t *testing.T, engine storetest.Engine) program {
	return program{t, engine(t), map[string]string{}}
}

// eachEngine runs a test against an empty store of each kind.
func eachEngine(t *testing.T, test func(*testing.T, program)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) { test(t, newProgram(t, engine)) })
}

type outcome struct {
	code           int
	stdout, stderr string
}

func (p program) withStore(args []string) []string {
	if p.at.URL != "" {
		return slices.Concat(args, []string{"--database", p.at.URL})
	}
	return slices.Concat(args, []string{"--data", p.at.Dir})
}

func (p program) pipe(stdin []byte, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	code := Run(p.t.Context(), p.withStore(args), Env{bytes.NewReader(stdin), &stdout, &stderr, func(name string) string { return p.env[name] }})
	return outcome{code, stdout.String(), stderr.String()}
}

func (p program) run(args ...string) outcome { return p.pipe(nil, args...) }

// expect runs a command that must end with a given exit code.
func (p program) expect(code int, args ...string) outcome {
	p.t.Helper()
	o := p.run(args...)
	if o.code != code {
		p.t.Fatalf("%q exited with %d, not %d:\n%s%s", args, o.code, code, o.stdout, o.stderr)
	}
	return o
}

func (p program) ok(args ...string) string {
	p.t.Helper()
	return p.expect(exitDone, args...).stdout
}

func (p program) process(args ...string) *exec.Cmd {
	command := exec.CommandContext(p.t.Context(), "headwater", p.withStore(args)...)
	command.Env = os.Environ()
	for name, value := range p.env {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// exec changes the store behind the program's back.
func (p program) exec(statement string) {
	p.t.Helper()
	driver, source := "sqlite", filepath.Join(p.at.Dir, store.FileName)
	if p.at.URL != "" {
		driver, source = "pgx", p.at.URL
	}
	db := must(sql.Open(driver, source))
	defer func() { _ = db.Close() }()
	if _, err := db.ExecContext(p.t.Context(), statement); err != nil {
		p.t.Fatalf("%s: %v", statement, err)
	}
}

// reply reads JSON as a script would, with types of its own.
type reply[R any] struct {
	AsOf    string         `json:"as_of"`
	Summary jsontext.Value `json:"summary"`
	Rows    []R            `json:"rows"`
	Gaps    []struct {
		Kind    string `json:"kind"`
		Subject string `json:"subject"`
		Reason  string `json:"reason"`
	} `json:"gaps"`
}

func ask[R any](p program, args ...string) (r reply[R]) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.ok(append(args, "--format", "json")...)), &r); err != nil {
		p.t.Fatalf("%q: %v", args, err)
	}
	return r
}

func (r reply[R]) gapKinds() (kinds []string) {
	for _, gap := range r.Gaps {
		kinds = append(kinds, gap.Kind)
	}
	return kinds
}

// itemRow has the fields of "list" and "impact" that scripts rely on.
type itemRow struct {
	ID       string `json:"id"`
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	Tables   int    `json:"tables"`
	Columns  int    `json:"columns"`
	Measures int    `json:"measures"`
	Verdict  string `json:"verdict"`
	Reports  int    `json:"reports"`

	Misconfigured bool `json:"misconfigured"`
}

// ids lists the sorted ids of the rows of a kind, or of all rows.
func ids(rows []itemRow, kind string) []string {
	found := []string{}
	for _, row := range rows {
		if kind == "" || row.Kind == kind {
			found = append(found, row.ID)
		}
	}
	slices.Sort(found)
	return found
}

func writeTemp(t testing.TB, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, data, 0o600))
	return path
}
