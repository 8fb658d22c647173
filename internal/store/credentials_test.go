package store_test

import (
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/viewer"
)

func TestACredentialIsGoodOnlyAsIssued(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s, ctx, now := storetest.Open(t, engine(t)), t.Context(), time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
		want := store.Credential{Hash: "h", Kind: store.SignInLink, Created: now, Expires: now.Add(time.Hour),
			Viewer: viewer.Viewer{Person: "ada@fictional.example", Name: "Åda", Principals: []string{"a", "b"}, Role: viewer.Steward, ReadOnly: true}}
		if err := s.AddCredential(ctx, "one", want); err != nil {
			t.Fatal(err)
		}
		if got, err := s.Credential(ctx, "one", store.SignInLink, "h", now); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
		_, otherTenant := s.Credential(ctx, "two", store.SignInLink, "h", now)
		_, otherKind := s.Credential(ctx, "one", store.Session, "h", now)
		_, late := s.Credential(ctx, "one", store.SignInLink, "h", want.Expires)
		for _, err := range []error{otherTenant, otherKind, late} {
			if !errors.Is(err, store.ErrNoCredential) {
				t.Errorf("got %v, %v and %v", otherTenant, otherKind, late)
			}
		}
		var taken atomic.Int32
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				if _, err := s.TakeCredential(ctx, "one", store.SignInLink, "h", now); err == nil {
					taken.Add(1)
				} else if !errors.Is(err, store.ErrNoCredential) {
					t.Error(err)
				}
			})
		}
		if group.Wait(); taken.Load() != 1 {
			t.Errorf("taken %d times", taken.Load())
		}
	})
}

func TestExpiredSessionsAreForgottenAndTokensKept(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s, at := storetest.Open(t, engine(t)), time.Now()
		for i, kind := range []store.CredentialKind{store.APIToken, store.Session, store.Session} {
			at = at.Add(2 * time.Hour)
			if err := s.AddCredential(t.Context(), "one", store.Credential{Hash: string(rune('a' + i)), Kind: kind, Created: at, Expires: at.Add(time.Hour)}); err != nil {
				t.Fatal(err)
			}
		}
		for kind, want := range map[store.CredentialKind]string{store.APIToken: "a", store.Session: "c"} {
			if got, err := s.Credentials(t.Context(), "one", kind); err != nil || len(got) != 1 || got[0].Hash != want {
				t.Errorf("%s: got %+v, %v", kind, got, err)
			}
		}
	})
}
