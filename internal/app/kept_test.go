package app

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
)

type numbers = answer.Answer[struct{}, int]

func TestAHeavyAnswerIsWorkedOutOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var kept keptAnswers
		asked := 0
		get := func(question, stamp string, rows int) {
			reply, err := kept.get(t.Context(), keptKey{question, stamp}, func() (answer.Reply, error) {
				time.Sleep(time.Second)
				asked++
				return numbers{Rows: make([]int, rows)}, nil
			})
			if err != nil || reply.(numbers).Rows[0] != 0 {
				t.Errorf("got %v, or another asker's rows", err)
			}
			reply.(numbers).Rows[0] = 1
		}
		expect := func(when string, want int) {
			if t.Helper(); asked != want {
				t.Errorf("%s: asked %d times, want %d", when, asked, want)
			}
			asked = 0
		}
		var group sync.WaitGroup
		group.Go(func() {
			_, err := kept.get(t.Context(), keptKey{"a", "1"}, func() (answer.Reply, error) {
				time.Sleep(time.Second)
				return nil, context.Canceled
			})
			if !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		})
		synctest.Wait()
		for range 5 {
			group.Go(func() { get("a", "1", 1) })
		}
		group.Wait()
		expect("after the first asker left", 1)
		get("a", "2", 1)
		expect("with new data", 1)
		time.Sleep(keptFor)
		get("a", "2", 1)
		expect("later", 1)
		get("large", "2", mostKeptRows+1)
		get("large", "2", mostKeptRows+1)
		get("a", "2", 1)
		expect("past the most rows", 2)
		for n := range 2 * mostKept {
			get(strconv.Itoa(n), "2", 1)
		}
		if len(kept.answers) != mostKept {
			t.Errorf("%d are kept", len(kept.answers))
		}
	})
}
