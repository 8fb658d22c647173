package app

import (
	"errors"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

type everyInput struct {
	Item   string        `query:"item" arg:"ITEM" doc:"what"`
	Note   string        `query:"note" input:"lines"`
	Risk   string        `query:"risk" choices:"low high"`
	Checks []string      `query:"check"`
	Sure   bool          `query:"sure"`
	Days   int           `query:"days"`
	Diff   approval.File `query:"diff"`
}

func TestAnActionsValuesAreTypedOrRefused(t *testing.T) {
	act := Action{Name: "test it", Decides: true, params: reflect.TypeFor[everyInput]()}
	fill := func(query string) (*filling, error) {
		values, err := url.ParseQuery(query)
		if err != nil {
			t.Fatal(err)
		}
		return act.fill(viewer.Viewer{Person: "ana@example.com"}, values)
	}
	got, err := fill(`item=+x&note=a%0D%0Ab&risk=HIGH&check=1,2&check=&check=3&sure=on&days=4&diff=%00%FF&diff_name=C:\t\d.json&version=9`)
	want := everyInput{"x", "a\nb", "high", []string{"1,2", "3"}, true, 4, approval.File{Name: "d.json", Content: []byte{0, 255}}}
	if err != nil || !reflect.DeepEqual(got.params.Interface(), want) || got.version != 9 {
		t.Errorf("got %+v, %v", got, err)
	}
	for query, words := range map[string]string{
		"item=x":                    "needs version",
		"item=+":                    "needs item",
		"item=x&item=y":             "given 2 times",
		"item=a%0Ab":                "plain text",
		"item=x&note=%00":           "plain text",
		"item=x&risk=none":          "takes low, high",
		"item=x&days=few":           "whole number",
		"item=x&sure=perhaps":       "true or false",
		"item=x&notes=a":            `takes no "notes"`,
		"item=x&by=bob@example.com": "cannot name another",
		"item=x&diff_name=d.json":   "d.json is empty",
		"item=x&diff=" + strings.Repeat("x", MaxFileBytes+1): "larger than 8 MB",
	} {
		if _, err := fill(query); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%.40s gave %v, want %q", query, err, words)
		}
	}
}

func TestEveryActionCanBeOffered(t *testing.T) {
	var names []string
	for _, q := range Questions() {
		names = append(names, q.Name)
	}
	types := []reflect.Type{reflect.TypeFor[string](), reflect.TypeFor[[]string](), reflect.TypeFor[bool](), reflect.TypeFor[int](), reflect.TypeFor[approval.File]()}
	for _, act := range Actions() {
		if len(strings.Fields(act.Name)) != 2 || act.Brief == "" || !slices.Contains(viewer.Roles(), act.Role) || slices.Contains(names, act.Name) {
			t.Errorf("%q needs two words of its own, a brief and a role", act.Name)
		}
		names = append(names, act.Name)
		for _, in := range act.Inputs(viewer.Operator()) {
			if in.Doc == "" || in.index != nil && !slices.Contains(types, act.params.FieldByIndex(in.index).Type) {
				t.Errorf("%s: %s needs a doc and a type that can be filled in", act.Name, in.Name)
			}
		}
	}
}

type quietWatcher struct{}

func (quietWatcher) Progress(string, int64, int64) {}
func (quietWatcher) Warn(string)                   {}

func TestWhoMayActAndHowItIsLogged(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	settings := config.Defaults()
	settings.Data = t.TempDir()
	a, err := Open(t.Context(), settings)
	check(err)
	defer func() { check(a.Close()) }()
	_, err = a.Import(t.Context(), ingest.Request{Paths: []string{"-"}, Watcher: quietWatcher{}, Stdin: strings.NewReader(`{"id":"w","name":"W","datasets":[{"id":"m","name":"Secret"}]}`)})
	check(err)
	ana := viewer.Viewer{Person: "ana@example.com", Role: viewer.Reader}
	scope, err := a.Scope(t.Context(), time.Time{})
	check(err)
	r := &approval.Request{Kind: "loan", Title: "A loan", Steps: []approval.Step{{Name: "one", Kind: approval.AnyOf, People: []string{ana.Person}}}}
	r.Subject.ID = "m"
	check(approval.Desk{Scope: scope, Workflows: []approval.Workflow{{Kind: "loan"}}}.Write(t.Context(), func(tx *approval.Tx) error { return tx.Open(r, "") }))

	comment := Call{Name: "request comment", Values: url.Values{"request": {"R-1"}, "text": {"Hello"}}}
	for _, v := range []viewer.Viewer{{}, {Role: viewer.Administrator}, {Person: ana.Person, Role: viewer.Administrator, ReadOnly: true}} {
		if _, err := a.Do(t.Context(), v, comment); !errors.Is(err, ErrForbidden) {
			t.Errorf("%+v got %v", v, err)
		}
	}
	if _, err := a.Do(t.Context(), viewer.Viewer{Role: viewer.Reader}, comment); err == nil || !strings.Contains(err.Error(), "--person") {
		t.Errorf("a token without a person is told %v", err)
	}
	if _, err := a.Do(t.Context(), ana, Call{Name: "notices retry"}); !errors.Is(err, ErrForbidden) {
		t.Errorf("a reader's retry gave %v", err)
	}
	if _, err := a.Do(t.Context(), viewer.Viewer{Person: "bob@example.com", Role: viewer.Steward}, comment); !errors.Is(err, ErrNotFound) {
		t.Errorf("a stranger's comment gave %v", err)
	}
	reply, err := a.Do(t.Context(), ana, comment)
	check(err)
	if last := reply.(approval.Shown).Rows[1]; last.Person != "ana@example.com" || last.Via != approval.ViaSignIn {
		t.Errorf("got %+v", last)
	}
	reply, err = a.Ask(t.Context(), ana, Call{Name: "inbox"})
	check(err)
	if rows := reply.(approval.List).Rows; len(rows) != 1 || rows[0].Title != "A loan" {
		t.Errorf("the inbox holds %+v", rows)
	}
}
