package cli

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// TestScripts runs testdata/*.txtar. "exits N args…" runs headwater and expects that exit code.
func TestScripts(t *testing.T) {
	fixtures := must(filepath.Abs("testdata"))
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		testscript.Run(t, testscript.Params{
			Dir: "testdata",
			Setup: func(env *testscript.Env) error {
				at := engine(t)
				env.Setenv("HEADWATER_DATA", at.Dir)
				env.Setenv("HEADWATER_DATABASE", at.URL)
				env.Setenv("FIXTURES", fixtures)
				return nil
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		})
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("headwater", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exited with %d, not %s", code, args[0])
	}
}
