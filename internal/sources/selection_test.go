package sources

import "testing"

func TestSelection(t *testing.T) {
	names := testNames(t)
	for _, c := range []struct {
		params Params
		place  Place
		want   bool
	}{
		{Params{Terms: "SQL Server oracle"}, Place{Connector: "sqlserver", Server: "a"}, true},
		{Params{Terms: "a,db,1500"}, Place{Connector: "mysql", Server: "db.corp.example:1500"}, true},
		{Params{Terms: "db,1500"}, Place{Connector: "mysql", Server: "db.corp.example"}, false},
		{Params{Terms: "Azure Synapse"}, Place{Connector: "sqlserver", Server: "dw.sql.azuresynapse.net"}, true},
		{Params{Terms: "databricks"}, Place{Connector: "spark", Server: "adb-1.azuredatabricks.net"}, true},
		{Params{Connector: "oracle", Server: "db"}, Place{Connector: "mysql", Server: "db"}, false},
	} {
		if got := names.selection(c.params).matches(&source{Place: c.place}); got != c.want {
			t.Errorf("%+v matching %+v = %v", c.params, c.place, got)
		}
	}
}
