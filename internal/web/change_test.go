package web_test

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/notify/notifytest"
	"github.com/headwater-bi/headwater/internal/viewer"
	"github.com/headwater-bi/headwater/internal/web/browsertest"
)

const changeScan = `{"workspaces": [
 {"id": "finance", "name": "Finance", "datasets": [{"id": "ledger", "name": "Ledger", "configuredBy": "ana@example.com",
  "tables": [{"name": "Sales", "columns": [{"name": "Amount"}, {"name": "Discount"}], "measures": [{"name": "Net", "expression": "SUM(Sales[Discount])"}]}]}]},
 {"id": "board", "name": "Boardroom", "users": [{"emailAddress": "bea@example.com", "principalType": "User", "groupUserAccessRight": "Member"}],
  "reports": [{"id": "pack", "name": "Quarter Pack", "datasetId": "ledger", "createdBy": "bea@example.com", "endorsementDetails": {"endorsement": "Certified"}}]},
 {"id": "shops", "name": "Canary Shops", "reports": [{"id": "canary-till", "name": "Canary Till", "datasetId": "ledger", "createdBy": "cyd@example.com"}]}]}`

var (
	changeRequester = viewer.Viewer{Person: "ana@example.com", Role: viewer.Steward}
	changeOwner     = viewer.Viewer{Person: "bea@example.com", Role: viewer.Reader}
)

func TestAChangeInABrowser(t *testing.T) {
	t.Parallel()
	b, mail := browsertest.Open(t), notifytest.Start(t)
	s := serve(t, false, mail.Configure)
	s.importScan(changeScan, time.Now().Add(-48*time.Hour))
	visit := func(who viewer.Viewer, path string) {
		b.Visit(s.Link(who))
		b.Visit(s.base + path)
	}
	submit := func(action string, namesAndTexts ...string) {
		form := `form[action$="/change/` + action + `"] `
		for i := 0; i < len(namesAndTexts); i += 2 {
			selector := form + "[name=" + namesAndTexts[i] + "]"
			browsertest.Value[string](b, "document.querySelector(`"+selector+"`).value = `"+namesAndTexts[i+1]+"`")
		}
		b.Follow(form+"button", "")
	}
	mailed := func() (all string) {
		if _, err := s.app.Work(t.Context()); err != nil {
			t.Fatal(err)
		}
		for _, m := range mail.MailsTo(changeOwner.Person) {
			all += m.Subject + m.Text
		}
		return all
	}
	expectMail := func(words string) {
		t.Helper()
		for deadline := time.Now().Add(30 * time.Second); !strings.Contains(mailed(), words); time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("no mail says %q:\n%s", words, mailed())
			}
		}
	}

	visit(changeRequester, "/impact?item=ledger&field=Sales[Discount]")
	b.Follow(".heading a", "Notify owners")
	b.Expect("#drafts", "bea@example.com", "cyd@example.com")
	submit("notify", "message", "Early warning")
	b.Expect("main", "Queued 2 messages")
	expectMail("Early warning")

	b.Visit(s.base + "/impact?item=ledger&field=Sales[Discount]")
	b.Follow(".heading a", "Request this change")
	submit("declare", "plan", "Drop the column", "when", "2099-01-01")
	b.Expect("main", "High risk", "over 24 hours old", "Canary Till")
	expectMail("waits for your acknowledgement")

	visit(changeOwner, "/items/pack")
	b.Follow("main a", "Subscribe")
	submit("subscribe")
	b.Visit(s.base + "/change-requests")
	b.Expect("#subscriptions", "Quarter Pack")
	b.Visit(s.base + "/items/pack")
	b.Follow("main a", "Change Sales[Discount]")
	submit("acknowledge")
	b.Expect("#acknowledgements", "Acknowledged", "Waiting")

	visit(person(viewer.Administrator), "/requests/R-1")
	b.Click("summary", "in place of")
	submit("vouch", "for", "cyd@example.com", "reason", "On leave")
	visit(changeRequester, "/requests/R-1")
	submit("meeting", "date", "2026-01-05", "attendee", "Bea", "note", "Agreed")
	submit("staged", "report", "Canary Till", "result", "passed", "note", "Same totals")
	submit("deployed")
	b.Expect("#check", "Not checked")
	s.importScan(strings.Replace(changeScan, `, {"name": "Discount"}`, "", 1), time.Now())
	expectMail("is deployed")
	b.Visit(s.base + "/requests/R-1")
	b.Expect("#check", "Failed", "Cannot tell", "Canary Till")
	submit("close", "reason", "Mended by hand")
	b.Expect("main", "Completed", "Closed by hand")
	expectMail("is completed")

	visit(changeOwner, "/requests/R-1")
	b.Expect("#check", "Quarter Pack")
	if seen := browsertest.Value[string](b, "document.documentElement.outerHTML") + mailed(); strings.Contains(strings.ToLower(seen), "canary") {
		t.Errorf("a reader was shown another's item:\n%s", seen)
	}
}

func TestAMemberAcknowledgesForAGroupButNotTheirOwnRequest(t *testing.T) {
	t.Parallel()
	s := serve(t, false)
	s.importScan(strings.NewReplacer(`, "createdBy": "cyd@example.com"`, "",
		`"Canary Shops",`, `"Shops", "users": [{"identifier": "group-7", "principalType": "Group", "groupUserAccessRight": "Admin"}],`).Replace(changeScan), time.Now())
	requester, member := changeRequester, viewer.Viewer{Person: "dan@example.com", Role: viewer.Reader, Principals: []string{"group-7"}}
	requester.Principals = member.Principals
	reply, err := s.app.Do(t.Context(), requester, app.Call{Name: "change declare", Values: url.Values{"item": {"ledger"}, "plan": {"Rebuild"}, "when": {"2099-01-01"}}})
	if err != nil {
		t.Fatal(err)
	}
	acknowledge := app.Call{Name: "change acknowledge", Values: url.Values{"request": {"R-1"}, app.InputVersion: {strconv.Itoa(reply.(approval.Shown).Summary.Version)}}}
	if _, err := s.app.Do(t.Context(), requester, acknowledge); err == nil {
		t.Error("the requester acknowledged for their group")
	}
	if reply, err = s.app.Do(t.Context(), member, acknowledge); err != nil {
		t.Fatal(err)
	}
	if waiting := reply.(approval.Shown).Summary.WaitingOn; !slices.Equal(waiting, []string{changeOwner.Person}) {
		t.Errorf("it waits on %v", waiting)
	}
}

func TestAReaderLearnsNothingOfOthersItemsFromAChange(t *testing.T) {
	t.Parallel()
	s := serve(t, false)
	s.importScan(changeScan, time.Now())
	do := func(who viewer.Viewer, name string, values url.Values) error {
		_, err := s.app.Do(t.Context(), who, app.Call{Name: name, Values: values})
		return err
	}
	declare := url.Values{"item": {"ledger"}, "plan": {"Rebuild"}, "when": {"2099-01-01"}}
	if do(changeOwner, "change declare", declare) == nil || do(changeOwner, "change notify", url.Values{"item": {"ledger"}, "preview": {"true"}}) == nil {
		t.Error("a reader could ask for the whole impact")
	}
	if err := do(changeRequester, "change declare", declare); err != nil {
		t.Fatal(err)
	}
	absent := strings.NewReplacer("Canary", "Budgie", "canary", "budgie")
	for _, name := range []string{"Canary Till", "canary-till", "Canary Shops/Canary Till"} {
		hidden := do(changeOwner, "change subscribe", url.Values{"item": {name}})
		missing := do(changeOwner, "change subscribe", url.Values{"item": {absent.Replace(name)}})
		if hidden == nil || missing == nil || absent.Replace(hidden.Error()) != missing.Error() {
			t.Errorf("another's item gives %v, and none gives %v", hidden, missing)
		}
	}
	if err := do(changeOwner, "change subscribe", url.Values{"item": {"Quarter Pack"}}); err != nil {
		t.Error(err)
	}
	s.client = s.Client(changeOwner)
	for _, path := range []string{"/requests/R-1", "/requests/R-1?export=impact.csv", "/change-requests", "/items/pack"} {
		if r := s.get(path); !strings.Contains(r.body, "Quarter Pack") || strings.Contains(strings.ToLower(r.body), "canary") {
			t.Errorf("%s gives\n%s", path, r.body)
		}
	}
	s.client = s.Client(viewer.Viewer{Person: "eve@example.com", Role: viewer.Reader})
	s.get("/requests/R-1").expect(t, 404)
}
