package scan

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

func source(t *testing.T, kind, details string) estate.Item {
	t.Helper()
	doc, err := jsondoc.Parse(jsondoc.Valid(`{"datasourceId":"S","datasourceType":"` + kind + `","connectionDetails":` + details + `}`))
	if err != nil {
		t.Fatal(err)
	}
	evidence, err := CutSource(doc.Root(), false)
	if err != nil {
		t.Fatal(err)
	}
	item, err := ParseSource(evidence.Data)
	if err != nil {
		t.Fatal(err)
	}
	return item
}

func TestSourcesAreNamedByWhereTheyPoint(t *testing.T) {
	for _, c := range []struct{ kind, details, connector, name string }{
		{"Sql", `{"server":"db\\prod","database":"dw"}`, "Sql", `db\prod/dw`},
		{"Sql", `"{\"server\":\"db\"}"`, "Sql", "db"},
		{"Extension", `{"extensionDataSourceKind":"Snowflake","extensionDataSourcePath":"a.example;WH"}`, "Snowflake", "a.example;WH"},
		{"", `{"kind":"Lakehouse","path":"Lakehouse"}`, "Lakehouse", "Lakehouse"},
		{"AzureDataLakeStorage", `{"server":"lake.example","path":"/raw"}`, "AzureDataLakeStorage", "lake.example/raw"},
		{"AzureBlobs", `{"account":"shop","domain":"blob.example"}`, "AzureBlobs", "shop.blob.example"},
		{"ODBC", `{"connectionString":"dsn=Old;pwd=x"}`, "ODBC", "dsn=Old;pwd=***"},
		{"GoogleAnalytics", `null`, "GoogleAnalytics", "GoogleAnalytics"},
	} {
		if got := source(t, c.kind, c.details); got.Type != c.connector || got.Name != c.name || got.Links != nil {
			t.Errorf("%s gave %q, %q, %v", c.details, got.Type, got.Name, got.Links)
		}
	}
}

func TestConnectionsIntoTheTenantBecomeLinks(t *testing.T) {
	const id = "00112233-4455-6677-8899-aabbccddeeff"
	const host = "aaaaaaaaaaaaaaaaaaaaaaaaaa-gmrbcacvir3wncezvk54zxpo74.datawarehouse.fabric.microsoft.com"
	for details, want := range map[string]estate.Link{
		`{"server":"` + host + `","database":"Lake"}`:                           {Workspace: id, Address: estate.Address{SQL: true, WorkspaceID: id, Name: "Lake"}},
		`{"server":"` + host + `","database":"` + id + `"}`:                     {Workspace: id, Target: id},
		`{"url":"https://onelake.dfs.fabric.microsoft.com/w/` + id + `/Files"}`: {Target: id},
		`{"server":"powerbi://api.powerbi.com/v1.0/myorg/A%20B","database":"M"}`: {
			Address: estate.Address{WorkspaceName: "A B", Name: "M"}},
		`{"server":"powerbi://api.powerbi.com/v1.0/myorg/A - ` + id + `","database":"M"}`: {
			Address: estate.Address{WorkspaceID: id, Name: "M"}},
	} {
		want.Kind = estate.Aliases
		if diff := cmp.Diff([]estate.Link{want}, source(t, "Sql", details).Links); diff != "" {
			t.Errorf("%s: %s", details, diff)
		}
	}
}
