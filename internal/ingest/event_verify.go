package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/activity"
	"github.com/headwater-bi/headwater/internal/store"
)

// checkEvents derives each segment's ids and roll-up afresh from its records.
func (v *verifier) checkEvents(ctx context.Context, view *store.View) error {
	var keys []store.EventKey
	names := &eventNames{}
	err := view.EachSegment(ctx, func(s store.Segment, damage error) error {
		keys = append(keys, s.Keys...)
		v.result.Summary.Events += len(s.Keys)
		v.watcher.Progress("Checking events", int64(v.result.Summary.Events), 0)
		// The names are read once the segments are pinned, since an import may be adding to both.
		if err := names.read(ctx, view); err != nil {
			return err
		}
		if damage != nil {
			damage = errors.New("its ids, roll-up or records are missing or do not match their checksum")
		} else if s.Records != nil {
			damage = names.check(s)
		}
		if damage != nil {
			v.report([]store.Problem{{Check: "events", Subject: s.Day.Format(time.DateOnly), Detail: damage.Error()}}, nil)
		}
		return nil
	})
	slices.Sort(keys)
	if repeats := len(keys) - len(slices.Compact(keys)); repeats > 0 {
		v.report([]store.Problem{{Check: "events", Detail: fmt.Sprintf("%d are stored more than once", repeats)}}, nil)
	}
	return err
}

type eventNames struct {
	subjects store.EventSubjects
	people   []string
}

func (n *eventNames) read(ctx context.Context, view *store.View) (err error) {
	if n.people != nil {
		return nil
	}
	if n.subjects, err = view.EventSubjects(ctx); err != nil {
		return err
	}
	n.people, err = view.EventPeople(ctx)
	return err
}

// rolledUp is what a roll-up says of an event, with names for its numbers.
type rolledUp struct {
	subject estate.Subject
	reader  string
	second  int
	use     estate.Use
}

func (n *eventNames) check(s store.Segment) error {
	keys, want, err := rederive(s)
	if err != nil {
		return err
	}
	if !slices.Equal(keys, s.Keys) {
		return errors.New("its records do not match their ids")
	}
	mismatch := errors.New("its roll-up does not match its records")
	for _, e := range s.Entries {
		if int(e.Subject) >= n.subjects.Len() || int(e.Mark.Person()) >= len(n.people) {
			return mismatch
		}
		want[rolledUp{n.subjects.At(int(e.Subject)), n.people[e.Mark.Person()], e.Mark.Second(), e.Mark.Use()}]--
	}
	for _, difference := range want {
		if difference != 0 {
			return mismatch
		}
	}
	return nil
}

func rederive(s store.Segment) (keys []store.EventKey, marks map[rolledUp]int, err error) {
	lines, err := s.Records.Unpack()
	if err != nil {
		return nil, nil, errors.New("its records cannot be unpacked")
	}
	marks = make(map[rolledUp]int, len(s.Entries))
	for line := range bytes.Lines(lines) {
		e, err := activity.Parse(line)
		if err != nil {
			return nil, nil, err
		}
		keys = append(keys, eventKey(e.ID))
		if use := e.Use(); use != estate.NoUse {
			marks[rolledUp{e.Subject, e.Reader(), int(e.Time.Unix() - s.Day.Unix()), use}]++
		}
	}
	return keys, marks, nil
}
