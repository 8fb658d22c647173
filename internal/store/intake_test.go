package store_test

import (
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func report(name, model string) *store.Item {
	item := estate.Item{ID: "r", Kind: estate.Report, WorkspaceID: "w", Name: name}
	item.Links = []estate.Link{{Kind: estate.ReadsModel, Target: model}}
	return must(store.NewItem(item))
}

func TestADraftIsInvisibleAndLeavesNoTrace(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		ctx, s := t.Context(), storetest.Open(t, engine(t))
		begin := func() *store.Intake { return must(s.BeginIntake(ctx, "default", func() { t.Error("had to wait") })) }
		publish := func(in *store.Intake, day int) {
			must(0, in.Publish(ctx, store.Observation{At: time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC), Change: &store.Snapshot{}}))
		}
		expect := func(v *store.View, name, model string) {
			t.Helper()
			users, missing := must(v.Dependants(ctx, []string{model})), must(v.Missing(ctx))
			if len(users) != 1 || users[0].Name != name || len(missing) != 1 || missing[0] != model {
				t.Errorf("want %s on %s; got %d users and missing %v", name, model, len(users), missing)
			}
		}
		replace := func(in *store.Intake, name, model string) {
			must(0, in.Apply(ctx, store.Changes{Ended: must(in.Head.Items(ctx, "")), Begun: []*store.Item{report(name, model)}}))
		}

		in := begin()
		replace(in, "first", "m1")
		publish(in, 1)
		replace(in, "abandoned", "m2")
		must(0, in.PutBlobs(ctx, []store.Blob{{Hash: "h", Data: store.Pack([]byte("{}"))}}))
		pinned := must(s.View(ctx, "default", time.Time{}))
		expect(pinned, "first", "m1")
		must(0, in.Close(ctx))
		if held := must(pinned.HeldBlobs(ctx, []string{"h"})); len(held) != 0 {
			t.Error("the draft's evidence was left behind")
		}

		in = begin()
		replace(in, "second", "m3")
		publish(in, 2)
		must(0, in.Close(ctx))
		expect(pinned, "first", "m1")
		expect(must(s.View(ctx, "default", time.Time{})), "second", "m3")
	})
}

func TestASecondWriterWaitsItsTurn(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		ctx, at := t.Context(), engine(t)
		first := must(storetest.Open(t, at).BeginIntake(ctx, "a", func() { t.Error("the first had to wait") }))
		waited := false
		second := must(storetest.Open(t, at).BeginIntake(ctx, "b", func() {
			waited = true
			must(0, first.Close(ctx))
		}))
		must(0, second.Close(ctx))
		if !waited {
			t.Error("two writers were let in at once")
		}
	})
}
