package estate

import (
	"slices"
	"testing"
)

func TestMaskSecrets(t *testing.T) {
	for in, want := range map[string]string{
		`sql01\prod,1433`:                                       `sql01\prod,1433`,
		`C:\Data\key=figures.xlsx`:                              `C:\Data\key=***`,
		`https://ann:hunter2@host.example/a`:                    `https://ann:***@host.example/a`,
		`abfss://sales@lake.example/raw`:                        `abfss://sales@lake.example/raw`,
		`https://host.example/a?sv=2024&sig=abc%3D&bare`:        `https://host.example/a?sv=***&sig=***&***`,
		`dsn=Sales;UID=ann;PWD=hunter2;Port=1`:                  `dsn=Sales;UID=ann;PWD=***;Port=1`,
		`Driver={X};Password={a;b}}c};Database=d`:               `Driver={X};Password=***;Database=d`,
		`User ID=ann; Password = "a;b" ;x=1`:                    `User ID=ann; Password =***`,
		`AccountName=a;AccountKey=abc==;Suffix=x`:               `AccountName=a;AccountKey=***;Suffix=x`,
		`{"host":"h.example","token":"a\",b","path":"/sql"}`:    `{"host":"h.example","token":***,"path":"/sql"}`,
		`scott/tiger@orcl`:                                      `scott/***@orcl`,
		`jdbc:oracle:thin:scott/tiger@h:1521`:                   `jdbc:oracle:thin:scott/***@h:1521`,
		`https://ann:ab/cd@host.example/x`:                      `https://ann:***@host.example/x`,
		`https://host.example:8443/users/ann@fictional.example`: `https://host.example:8443/users/ann@fictional.example`,
		`secrets-server:1521/orders`:                            `secrets-server:1521/orders`,
		`jdbc:x://h.example:443/default;AuthMech=3;PWD=dapi1`:   `jdbc:x://h.example:443/default;AuthMech=3;PWD=***`,
	} {
		if got := MaskSecrets(in); got != want {
			t.Errorf("MaskSecrets(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestIDFromURL(t *testing.T) {
	const ws, id, other = "11111111-1111-4111-8111-111111111111", "2222222a-2222-4222-8222-222222222222", "33333333-3333-4333-8333-333333333333"
	const portal = "https://app.powerbi.com"
	for address, want := range map[string]string{
		portal + "/groups/" + ws + "/reports/" + id + "/ReportSection?experience=power-bi":  id,
		portal + "/groups/" + ws + "/datasets/2222222A-2222-4222-8222-222222222222/details": id,
		portal + "/groups/me/apps/" + other + "/reports/" + id:                              id,
		portal + "/groups/" + ws + "/dashboards/" + id + "/tiles/" + other:                  id,
		portal + "/groups/" + ws + "/settings/datasets/" + id:                               id,
		portal + "/onelake/details/dataset/" + id:                                           id,
		portal + "/reportEmbed?reportId=" + id + "&groupId=" + ws:                           id,
		portal + "/groups/" + ws + "/list":                                                  ws,
		portal + "/home":                                                                    "",
		"Finance/Ledger":                                                                    "",
	} {
		if got, ok := IDFromURL(address); got != want || ok != (want != "") {
			t.Errorf("IDFromURL(%q) = %q, %t, want %q", address, got, ok, want)
		}
	}
}

func TestAnItemsOwnAddressLeadsBackToIt(t *testing.T) {
	for _, kind := range []Kind{Model, Report, Dashboard, Dataflow, Datamart, Lakehouse, Warehouse} {
		item := Item{ID: "22222222-2222-4222-8222-222222222222", Kind: kind, WorkspaceID: "w"}
		if got, _ := IDFromURL(item.URL("https://app.powerbi.com")); got != item.ID {
			t.Errorf("%s: got %q", kind, got)
		}
	}
}

func TestFoldIgnoresCaseAndAccents(t *testing.T) {
	if got := Fold("ZÜRICH São Pau\u0301lo 東京"); got != "zurich sao paulo 東京" {
		t.Errorf("got %q", got)
	}
	if got := slices.Collect(Words("Net_Sales (EUR) 2026, Zürich")); !slices.Equal(got, []string{"Net", "Sales", "EUR", "2026", "Zürich"}) {
		t.Errorf("got %q", got)
	}
}
