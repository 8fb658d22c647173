package sources

import (
	"errors"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

func testNames(t *testing.T) *Names {
	t.Helper()
	names, err := NewNames(config.Sources{
		Aliases: map[string]string{"EDW": "tdcop1.corp.example", "tdcop1.corp.example": "td.corp.example", "10.0.0.7": "db.corp.example"},
		DSNs:    map[string]string{"Ledger": "Teradata://edw/gl"},
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestServerSpellings(t *testing.T) {
	names := testNames(t)
	for address, want := range map[string]string{
		"tcp:DB.Corp.Example.,1433":   "db.corp.example",
		"https://db.corp.example/":    "db.corp.example",
		"db.corp.example%5CFinance":   `db.corp.example\finance`,
		`db.corp.example\MSSQLSERVER`: "db.corp.example",
		"db.corp.example, 1500":       "db.corp.example:1500",
		`10.0.0.7\Finance`:            `db.corp.example\finance`,
		"edw:1025":                    "td.corp.example",
	} {
		if got := names.Server(address); got != want {
			t.Errorf("Server(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestSameServer(t *testing.T) {
	names := testNames(t)
	for _, c := range []struct {
		typed, known string
		want         bool
	}{
		{"DB", "db.corp.example", true},
		{"db.corp.example", "db", true},
		{"db", `db.corp.example\finance`, true},
		{"tdcop1", "td.corp.example", true},
		{"td.corp.example", "tdcop1", true},
		{`db\hr`, `db\hr,1500`, true},
		{`db\hr`, `db,1500`, true},
		{`db,1500`, `db\hr`, true},
		{`db,1500`, `db,1600`, false},
		{`db\hr`, `db`, false},
		{`db\hr`, `db.corp.example\finance`, false},
		{"db.test.example", "db.corp.example", false},
		{"db", "db2.corp.example", false},
		{"10", "10.0.0.8", false},
		{"", "", false},
	} {
		if got := names.SameServer(c.typed, c.known); got != c.want {
			t.Errorf("SameServer(%q, %q) = %v", c.typed, c.known, got)
		}
	}
}

func TestPlaces(t *testing.T) {
	names := testNames(t)
	for _, c := range [][3]string{
		{"Sql", "DB.corp.example", "sqlserver db.corp.example "},
		{"Snowflake", "Acme.snowflakecomputing.com;BI_WH", "snowflake acme.snowflakecomputing.com "},
		{"DatabricksMultiCloud", `{"host":"adb-1.example","httpPath":"\/sql\/1"}`, "databricks adb-1.example "},
		{"Web", "https://acme.sharepoint.com/sites/Fin%20Team/Docs/a.xlsx", "sharepoint acme.sharepoint.com sites/fin team"},
		{"AzureDataLakeStorage", "lake.dfs.core.windows.net/raw/x", "adls lake.dfs.core.windows.net raw"},
		{"Oracle", "ora:1521/ERP", "oracle ora ERP"},
		{"ODBC", "driver={Teradata Database ODBC Driver 17};dbcname=EDW;database=gl", "teradata td.corp.example gl"},
		{"ODBC", "dsn=LEDGER", "teradata td.corp.example gl"},
		{"ODBC", "dsn=Other", "odbc  "},
		{"OleDb", "provider=MSDASQL;data source=Ledger", "teradata td.corp.example gl"},
		{"File", `\\Files\HR\a.xlsx`, "file files hr"},
		{"File", `c:\a.xlsx`, `file  c:\a.xlsx`},
		{"PowerPlatformDataflows", "PowerPlatformDataflows", "dataflow  "},
	} {
		p := names.OfConnection(&estate.Connection{Connector: c[0], Location: c[1]})
		if got := p.Connector + " " + p.Server + " " + p.Database; got != c[2] || p.Identified() == (p.Connector == "odbc") {
			t.Errorf("%s %s: got %q, identified %v; want %q", c[0], c[1], got, p.Identified(), c[2])
		}
	}
	if p := names.OfOrigin(query.Origin{Connector: "odbc", DSN: "ledger", Database: "ap"}); p.Server != "td.corp.example" || p.Database != "ap" {
		t.Errorf("a query through a mapped DSN gave %+v", p)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, settings := range map[string]config.Sources{
		"circle":                {Aliases: map[string]string{"a": "b", "b": "a"}},
		"stands for both":       {Aliases: map[string]string{"a": "b", "A": "c"}},
		"both sides":            {Aliases: map[string]string{"a": ""}},
		"connector://server":    {DSNs: map[string]string{"a": "td.corp.example"}},
		"not a known connector": {DSNs: map[string]string{"a": "terradata://td"}},
	} {
		_, err := NewNames(settings)
		if _, refused := errors.AsType[*answer.Refusal](err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}
