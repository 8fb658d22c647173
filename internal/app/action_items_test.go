package app_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

func TestAReadersActionNamesOnlyWhatTheySee(t *testing.T) {
	c := openCanary(t, storetest.SQLite)
	c.rescan(1, `"Canary Orders"`, `"Ledger"`)
	for query, want := range map[string]string{
		"item=Ledger&kind=model":                      "{{ledger model}  []}",
		"item=r-1&replacement=Stock&other=Budget":     "{{r-1 } stock [budget]}",
		"item=canary-model":                           "",
		"item=Canary Space/Ledger":                    "",
		"item=R-2":                                    "",
		"item=orders&replacement=canary-model":        "",
		"item=orders&other=stock&other=canary-report": "",
	} {
		got, err := c.Pinned(t.Context(), rae, callOf("?"+query).Values)
		if refusal, _ := errors.AsType[*answer.Refusal](err); want == "" {
			if !errors.Is(err, app.ErrNotFound) || canary.MatchString(fmt.Sprint(refusal.Choices, refusal.Candidates)) {
				t.Errorf("%s gives %v, %#v", query, got, err)
			}
		} else if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s gives %v, %v; want %s", query, got, err, want)
		}
	}
	if got, err := c.Pinned(t.Context(), canaryAdmin, callOf("?item=Canary Space/Ledger").Values); err != nil || got.Item != "Canary Space/Ledger" {
		t.Errorf("an administrator's words became %v, %v", got, err)
	}
}

func TestAReaderHasTheirOwnRequests(t *testing.T) {
	c := openCanary(t, storetest.SQLite)
	if rows := answerAs[approval.List](c, rae, "inbox").Rows; len(rows) != 1 || rows[0].Title != "Lend Orders" {
		t.Errorf("the inbox holds %+v", rows)
	}
	if rows := answerAs[approval.Shown](c, rae, "request show?request=R-1").Rows; len(rows) == 0 {
		t.Error("the request has no timeline")
	}
	if all := c.written(answerAs[approval.List](c, canaryAdmin, "requests")); !canary.MatchString(all) {
		t.Errorf("an administrator gets %s", all)
	}
}
