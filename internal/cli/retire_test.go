package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/headwater-bi/headwater/internal/notify/notifytest"
	"github.com/headwater-bi/headwater/internal/retire/retiretest"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// retirementFiles are made afresh, since a stale scan is never safe.
func retirementFiles() map[string]string {
	tenant := retiretest.New()
	files := map[string]string{"before.json": tenant.Scan(), "activity.json": retiretest.Activity()}
	tenant.Description, tenant.Badge, tenant.Home = "[DEPRECATED - Migrate to: New by 2999-06-30]", "", "Sales-Deprecated"
	tenant.Reports = map[string]string{"Ana": "new", "Bob": "new"}
	files["moved.json"], tenant.Home = tenant.Scan(), ""
	files["gone.json"] = tenant.Scan()
	return files
}

func TestRetirementScripts(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		mail := notifytest.Start(t)
		testscript.Run(t, testscript.Params{
			Dir: "testdata/retire",
			Setup: func(env *testscript.Env) error {
				at, variables := engine(t), mail.Environment()
				variables["HEADWATER_DATA"], variables["HEADWATER_DATABASE"] = at.Dir, at.URL
				for name, days := range map[string]int{"PLANNED": 38, "MOVED": 35, "YESTERDAY": 1} {
					variables[name] = retiretest.Ago(days).Format(time.RFC3339)
				}
				for name, value := range variables {
					env.Setenv(name, value)
				}
				for name, content := range retirementFiles() {
					must(0, os.WriteFile(filepath.Join(env.WorkDir, name), []byte(content), 0o600))
				}
				return nil
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){
				"exits": exits,
				"mail": func(ts *testscript.TestScript, _ bool, args []string) {
					for _, m := range mail.MailsTo(args[0]) {
						must(ts.Stdout().Write([]byte(strings.Join(strings.Fields(m.Text), " ") + "\n")))
					}
				},
			},
		})
	})
}
