package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func load(t *testing.T, yaml string, env map[string]string) (Settings, string, error) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "settings.yaml")
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := Load(path, func(name string) string { return env[name] })
	return s, dir, err
}

func TestVariablesBeatTheFile(t *testing.T) {
	s, dir, err := load(t, "\xef\xbb\xbfdata: store\r\ntenant: a\r\nrisk:\r\n  high_reports: 5\r\n  high_certified: no\r\n",
		map[string]string{"HEADWATER_TENANT": "b", "HEADWATER_RISK_HIGH_WORKSPACES": "7"})
	want := Risk{HighReports: 5, HighReaders: 100, HighWorkspaces: 7, MediumOtherWorkspace: true, MediumOtherOwner: true}
	if err != nil || s.Risk != want || s.Tenant != "b" || s.Data != filepath.Join(dir, "store") {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestAFolderInTheEnvironmentBeatsADatabaseInTheFile(t *testing.T) {
	s, _, err := load(t, "database: postgres://db.example/x", map[string]string{"HEADWATER_DATA": "here"})
	if err != nil || s.Database != "" || s.Data != "here" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestMistakesNameTheLineAndTheFix(t *testing.T) {
	for yaml, want := range map[string]string{
		"tenant: a\nrisk:\n  high_report: 5": `line 3: there is no setting "risk.high_report"; the choices here are high_reports,`,
		"risk:\n  high_reports: many":        `line 2: risk.high_reports: "many" is not a whole number`,
		"risk: 5":                            "line 1: expected settings written as name: value",
		"tenant: a\ntenant: b":               "line 2: tenant is set twice",
		"tenant: [a]":                        "line 1: tenant: it has the wrong form",
		`data: "C:\Users\me"`:                "single quotes",
	} {
		if _, _, err := load(t, yaml, nil); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "settings.yaml") {
			t.Errorf("%q gave %v, want %q", yaml, err, want)
		}
	}
}
