package admin_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/admin"
)

func TestWaysOfSavingAList(t *testing.T) {
	const a, b = `{"id":"A","displayName":"North","sku":"F2"}`, `{"Id":"b","DisplayName":"South","Sku":"PP3"}`
	for name, file := range map[string]string{
		"reply":          `{"value":[` + a + `,` + b + `]}`,
		"bare array":     `[` + a + `,` + b + `]`,
		"lines":          a + "\n" + b,
		"array of pages": `[{"value":[` + a + `],"continuationToken":"x"},{"Value":[` + b + `]}]`,
		"list of one":    `{"value":` + a + `} {"value":` + b + `}`,
		"counted":        `{"value":[` + a + `,` + b + `],"Count":2}`,
		"quoted":         strconv.Quote(`{"value":[` + a + `,` + b + `]}`),
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, admin.Recognise([]byte(file)), true)
			equal(t, admin.Recognise([]byte(file[:len(file)-12])), true)
			saved, err := admin.Read(strings.NewReader(file))
			if err != nil || len(saved.Batches) != 1 {
				t.Fatalf("%+v, %v", saved, err)
			}
			equal(t, saved.Batches[0].Stream, estate.Capacities)
			equal(t, len(saved.Batches[0].Entries), 2)
			equal(t, saved.Batches[0].Ends, true)
		})
	}
}

func TestLookalikesAreNotClaimedWhereverTheyAreCut(t *testing.T) {
	for _, file := range []string{
		`{"workspaces":[{"id":"w","datasets":[{"id":"m","isRefreshable":true}]}]}`,
		`{"id":"w","name":"Sales","datasets":[{"id":"m","isRefreshable":true}]}`,
		`[{"Id":"e","Operation":"ShareReport","ArtifactId":"r","ShareType":"Link"}]`,
		`{"value":[{"id":"w","name":"Sales","type":"Workspace","state":"Active"}]}`,
		`{"value":[{"identifier":"a@x.example","groupUserAccessRight":"Admin"}],"@odata.context":"x#users"}`,
		`[{"id":"c","tenantSettings":[{"settingName":"S"}]}]`,
		`{"error":{"code":"PowerBINotAuthorizedException"}}`, `{"value":[]}`, `[]`, `"text"`, `}]`,
	} {
		for end := range len(file) + 1 {
			if admin.Recognise([]byte(file[:end])) {
				t.Errorf("claimed %s", file[:end])
			}
		}
	}
}

func TestEvidenceIgnoresOrderAndKeepsUnknownFields(t *testing.T) {
	evidence := func(pages ...string) (string, string) {
		listing := admin.NewListing(estate.Apps)
		for _, page := range pages {
			equal(t, listing.AddPage([]byte(page)), nil)
		}
		data, hash, err := listing.Evidence()
		equal(t, err, nil)
		return string(data), hash
	}
	data, hash := evidence(`{"value":[{"id":"a","novel":[1,2]}]}`, `{"continuationToken":"x"}`, `{"value":[{"id":"b"}]}`)
	equal(t, data, `[{"id":"a","novel":[1,2]},{"id":"b"}]`)
	_, reordered := evidence(`[{"id":"b"}, {"novel":[2,1],"id":"a"}, {"id":"b"}]`)
	equal(t, reordered, hash)
	_, changed := evidence(`[{"id":"a","novel":[1,3]},{"id":"b"}]`)
	equal(t, changed == hash, false)
}

func TestUnknownStaysUnknown(t *testing.T) {
	refreshes := parsed(t, admin.Refreshes, []byte(`[null, {"id":"A","refreshCount":"many","averageDuration":"NaN"},
		{"id":"b","lastRefresh":{"status":"Failed","serviceExceptionJson":"{\"errorCode\":\"Timeout\",\"errorDescription\":\"pwd=x\"}"}},
		{"id":"c","lastRefresh":{"serviceExceptionJson":"pwd=x"}}]`))
	equal(t, refreshes, []estate.Refresh{{ModelID: "a"}, {ModelID: "b", Status: "Failed", ErrorCode: "Timeout"}, {ModelID: "c"}})
	flags := parsed(t, admin.ModelFlags, []byte(`[{"id":"a"},{"id":"b","isOnPremGatewayRequired":"False"}]`))
	equal(t, flags, []estate.ModelFlag{{ModelID: "a"}, {ModelID: "b", NeedsGateway: new(false)}})
}

func TestSublabelsInsideOrBesideTheirParents(t *testing.T) {
	for _, page := range []string{
		`[{"id":"p","name":"x1","displayName":"Secret","sublabels":[{"id":"S","name":"Board"}]},{"id":"s","name":"Board"}]`,
		`[{"id":"p","name":"Secret"},{"id":"s","name":"Board","parent":{"id":"p","name":"Secret"}}]`,
	} {
		equal(t, parsed(t, admin.Labels, []byte(page)), []estate.Label{
			{ID: "p", Name: "Secret"}, {ID: "s", Name: "Board", ParentID: "p", ParentName: "Secret"},
		})
	}
}
