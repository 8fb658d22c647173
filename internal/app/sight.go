package app

import (
	"context"
	"sync"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// sight decides what one reader may see during one question, and remembers what it was asked about.
type sight struct {
	*access
	// own holds the ids that access lists open to the reader.
	own map[string]bool

	mu  sync.Mutex
	met map[string]meeting
}

// meeting is what is remembered of an item that a question has read.
type meeting struct {
	shown                                bool
	name, workspaceID, owner, modifiedBy string
}

// sightOf goes by the access of today, whatever the view's date.
func (a *App) sightOf(ctx context.Context, v viewer.Viewer, view *store.View) (_ *sight, err error) {
	if !view.Deadline.IsZero() {
		if view, err = view.At(ctx, time.Time{}); err != nil {
			return nil, err
		}
	}
	s := &sight{own: map[string]bool{}, met: map[string]meeting{}}
	if s.access, err = a.access.at(ctx, view); err != nil {
		return nil, err
	}
	for _, principal := range append([]string{v.Person}, v.Principals...) {
		if principal = estate.NormalID(principal); principal == everyone {
			continue
		}
		for _, ids := range s.opens[principal] {
			for _, id := range ids {
				s.own[id] = true
			}
		}
	}
	return s, nil
}

func (s *sight) granted(id string) bool { return s.own[id] || s.public[id] }

// admits is the veil's test. An item that has moved goes by where it is now.
func (s *sight) admits(item *store.Item) bool {
	workspace, exists := s.home[item.ID]
	if !exists {
		workspace = item.WorkspaceID
	}
	shown := s.granted(item.ID) || s.granted(workspace)
	if item.Kind == estate.Source && len(item.Links) > 0 {
		shown = false // a connection into the tenant spells out the name of its target
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	held, again := s.met[item.ID]
	if !again || held.shown && (!shown || item.Live()) {
		s.met[item.ID] = meeting{shown, item.Name, item.WorkspaceID, item.Owner, item.ModifiedBy}
	}
	return shown
}

// decide says whether an id is shown, if it is that of an item at all. It is for after the question has ended.
func (s *sight) decide(id string) (shown, isItem bool) {
	if met, ok := s.met[id]; ok {
		return met.shown, true
	}
	workspace, exists := s.home[id]
	return exists && (s.granted(id) || s.granted(workspace)), exists
}

func (s *sight) sees(id string) bool {
	shown, _ := s.decide(id)
	return shown
}

// hides is also true of the id of a hidden item's field, which is the item's, then # and the field's name.
// An id that is in no scan is neither seen nor hidden.
func (s *sight) hides(id string) bool {
	for end := len(id); end > 0; end-- {
		if end == len(id) || id[end] == '#' {
			if shown, isItem := s.decide(id[:end]); isItem {
				return !shown
			}
		}
	}
	return false
}

// conceal hides something that is no item, but that an answer gives an id.
func (s *sight) conceal(id string) { s.met[id] = meeting{} }
