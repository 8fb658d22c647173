package api

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/viewer"
)

const (
	headerTotal = "X-Total-Count"
	headerGaps  = "X-Gap-Count"
)

// paging is which rows are wanted. Its zero value wants them all.
type paging struct {
	limit, offset int
	// digest, from a cursor, is that of all the rows of the answer whose pages are being read.
	digest string
}

func parsePaging(values url.Values) (p paging, err error) {
	number := func(name string, least int) int {
		n, failed := strconv.Atoi(values.Get(name))
		if values.Has(name) && (failed != nil || n < least) {
			err = answer.Refuse("%s takes a whole number of %d or more, not %q", name, least, values.Get(name))
		}
		return n
	}
	p.limit, p.offset = number("limit", 1), number("offset", 0)
	if err != nil || !values.Has("cursor") {
		return p, err
	}
	if values.Has("offset") {
		return p, answer.Refuse("give a cursor or an offset, not both")
	}
	offset, digest, _ := strings.Cut(values.Get("cursor"), ".")
	if p.offset, err = strconv.Atoi(offset); err != nil || p.offset < 0 || digest == "" {
		return p, answer.Refuse("the cursor is not one that a link to a next page gave")
	}
	p.digest = digest
	return p, nil
}

// page is an answer with only some of its rows.
type page struct {
	parts answer.Parts
	total int
	// next is the cursor of the page after, if there is one.
	next string
}

// Parts implements answer.Reply.
func (p page) Parts() answer.Parts { return p.parts }

// page takes a cursor's rows from the answer that gave it. If that is no longer held, the question
// is asked again and must give the same rows, so that an import never makes pages skip or repeat any.
func (f *face) page(ctx context.Context, v viewer.Viewer, r request) (p page, err error) {
	key := heldKey{asker: fmt.Sprintf("%#v %q %q %q %d", v, r.call.Name, r.call.Form, r.call.Values.Encode(), r.call.AsOf.UnixMilli()), digest: r.paging.digest}
	reply, held := f.held.get(key)
	if !held {
		if reply, err = f.app.Ask(ctx, v, r.call); err != nil {
			return p, err
		}
	}
	p.parts = reply.Parts()
	rows := reflect.ValueOf(p.parts.Rows)
	p.total = rows.Len()
	from, to := min(r.paging.offset, p.total), p.total
	if r.paging.limit > 0 {
		to = from + min(r.paging.limit, p.total-from)
	}
	if !held && (to < p.total || key.digest != "") {
		if key.digest, err = digestOf(p.parts); err != nil {
			return p, err
		}
		if r.paging.digest != "" && key.digest != r.paging.digest {
			return p, &problem{Status: http.StatusGone, Detail: "The answer has changed since its first page; ask again without the cursor."}
		}
		f.held.put(key, reply, p.total)
	}
	if to < p.total {
		p.next = fmt.Sprintf("%d.%s", to, key.digest)
	}
	p.parts.Rows = rows.Slice(from, to).Interface()
	return p, nil
}

func digestOf(parts answer.Parts) (string, error) {
	hash := sha256.New()
	err := json.MarshalWrite(hash, parts.Rows, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return fmt.Sprintf("%.12x", hash.Sum(nil)), err
}

// heldAnswers keeps the answers that are being read a page at a time, each for whoever asked it.
type heldAnswers struct {
	mu sync.Mutex
	// answers has the oldest first.
	answers []heldAnswer
}

type heldKey struct{ asker, digest string }

type heldAnswer struct {
	key   heldKey
	reply answer.Reply
	rows  int
	asked time.Time
}

// An answer is held briefly, since it outlives a loss of access by as long.
const (
	heldFor     = 10 * time.Minute
	mostAnswers = 64
	mostRows    = 250_000
)

func (h *heldAnswers) get(key heldKey) (answer.Reply, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answers = slices.DeleteFunc(h.answers, func(a heldAnswer) bool { return time.Since(a.asked) > heldFor })
	for _, a := range h.answers {
		if a.key == key {
			return a.reply, true
		}
	}
	return nil, false
}

func (h *heldAnswers) put(key heldKey, reply answer.Reply, rows int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answers = slices.DeleteFunc(h.answers, func(a heldAnswer) bool { return a.key == key })
	keep := len(h.answers)
	for total := rows; keep > 0 && len(h.answers)-keep < mostAnswers-1; keep-- {
		if total += h.answers[keep-1].rows; total > mostRows {
			break
		}
	}
	h.answers = append(slices.Delete(h.answers, 0, keep), heldAnswer{key, reply, rows, time.Now()})
}
