package powerbi

import (
	"context"
	"io"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

const root = "GET https://api.test/v1.0/myorg"

// service gives its replies in order and repeats the last. A reply that is a number is a bare status.
type service struct {
	replies  []string
	requests []string
}

func (s *service) RoundTrip(r *http.Request) (*http.Response, error) {
	reply := s.replies[min(len(s.requests), len(s.replies)-1)]
	body, err := io.ReadAll(r.Body)
	s.requests = append(s.requests, strings.TrimSpace(r.Method+" "+r.URL.String()+" "+string(body)))
	if status, err := strconv.Atoi(reply); err == nil {
		return &http.Response{StatusCode: status, Body: http.NoBody}, nil
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(reply))}, err
}

func (*service) Token(context.Context, string) (string, error) { return "token", nil }
func (*service) Discard(_, _ string) bool                      { return true }

func serve(t *testing.T, replies ...string) (*Client, *service) {
	t.Helper()
	s := &service{replies: replies}
	cloud := microsoft.Cloud{PowerBI: microsoft.Service{URL: "https://api.test"}, Fabric: microsoft.Service{URL: "https://fabric.test"}}
	transport, err := microsoft.New(microsoft.Options{Cloud: cloud, Tokens: s, Transport: s})
	if err != nil {
		t.Fatal(err)
	}
	return New(transport), s
}

func all[T any](pages iter.Seq2[T, error]) (got []T, err error) {
	for page, e := range pages {
		if err = e; e == nil {
			got = append(got, page)
		}
	}
	return got, err
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
