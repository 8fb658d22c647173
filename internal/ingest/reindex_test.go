package ingest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
)

// interrupter stops the work as soon as it reaches the schemas.
type interrupter struct {
	Unwatched
	stage string
	stop  context.CancelFunc
}

func (i interrupter) Progress(stage string, _, _ int64) {
	if strings.HasSuffix(stage, i.stage) {
		i.stop()
	}
}

func TestAnInterruptedUpgradeIsFinishedNextTime(t *testing.T) {
	const models = 3
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		ctx := t.Context()
		s, err := store.Open(ctx, engine(t))
		check(err)
		defer func() { check(s.Close()) }()
		var datasets []string
		for n := range models {
			datasets = append(datasets, fmt.Sprintf(`{"id": "m%d", "name": "M", "tables": [{"name": "T%[1]d"}]}`, n))
		}
		scan := `{"workspaces": [{"id": "w", "name": "W", "datasets": [` + strings.Join(datasets, ",") + `]}]}`
		_, err = Import(ctx, s, Request{Tenant: "t", Paths: []string{"-"}, Stdin: strings.NewReader(scan), Watcher: Unwatched{}})
		check(err)
		view, err := s.View(ctx, "t", time.Time{})
		check(err)
		hashes, err := view.AllSchemas(ctx)
		check(err)
		intake, err := s.BeginIntake(ctx, "t", func() {})
		check(err)
		check(errors.Join(intake.KeepIndexes(ctx, hashes, analyser-1), intake.Close(ctx)))
		expect := func(outdated bool, problems int) {
			t.Helper()
			v := &verifier{watcher: Unwatched{}}
			got, err := Outdated(ctx, s)
			check(errors.Join(err, v.checkIndexes(ctx, view)))
			if got != outdated || len(v.result.Rows) != problems {
				t.Fatalf("outdated is %t, with %v", got, v.result.Rows)
			}
		}

		stopAt := func(stage string) {
			t.Helper()
			stoppable, stop := context.WithCancel(ctx)
			defer stop()
			if _, err := Upgrade(stoppable, s, interrupter{stage: stage, stop: stop}); !errors.Is(err, context.Canceled) {
				t.Fatalf("got %v", err)
			}
		}
		stopAt("schemas")
		expect(true, models)
		stopAt("items")
		expect(true, 1)
		_, err = Upgrade(ctx, s, Unwatched{})
		check(err)
		expect(false, 0)
	})
}
