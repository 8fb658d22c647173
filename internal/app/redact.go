package app

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
)

// A reader's answer is made behind a veil, so that its sentences name nothing hidden. This file is
// the pass over it afterwards. It goes by JSON names, and so covers questions that it has never seen.
var (
	// stewardsOnly are cleared wherever they are.
	stewardsOnly = setOf("expression", "query", "before", "after", "access", "subscriptions", "recipients", "route",
		"pipeline", "capacity", "capacity_id", "gateway_id")
	// keptWhenHidden is the only text that the record of a hidden item keeps. Its numbers and flags stay too.
	keptWhenHidden = setOf("id", "kind", "workspace_id", "workspace", "path", "direction", "verdict", "effect", "risk", "risk_reason")
	// alsoIDs hold ids, beside the names that end in _id.
	alsoIDs = setOf("id", "from", "to", "copy_of")
)

func setOf(names ...string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

// redactor takes out of one answer what its reader may not see.
type redactor struct {
	*sight
	aliases map[string]string
	notes   []answer.Gap
}

// redact returns an answer of the same type. It changes what the given one points to.
func (s *sight) redact(reply answer.Reply, keepRows bool) answer.Reply {
	r := &redactor{sight: s, aliases: map[string]string{}}
	a := reflect.New(reflect.TypeOf(reply)).Elem()
	a.Set(reflect.ValueOf(reply))
	r.prepare(a.Addr().Interface())
	r.sift(a.FieldByName("Rows"), keepRows)
	r.walk(a.FieldByName("Summary"))
	r.walk(a.FieldByName("Rows"))
	a.FieldByName("Gaps").Set(reflect.ValueOf(r.gaps(reply.Parts().Gaps)))
	return a.Interface().(answer.Reply)
}

// sift drops the rows of items that are not known to be shown, or else counts the hidden ones.
func (r *redactor) sift(rows reflect.Value, keep bool) {
	id := layoutOf(rows.Type().Elem()).named["id"]
	if id == nil {
		return
	}
	kept, anonymised := 0, 0
	for i := range rows.Len() {
		switch id := id.text(rows.Index(i)); {
		case keep && r.hides(id):
			anonymised++
		case !keep && !r.sees(id):
			continue
		}
		rows.Index(kept).Set(rows.Index(i))
		kept++
	}
	if dropped := rows.Len() - kept; dropped > 0 {
		r.notes = append(r.notes, catalog.HiddenGap(dropped))
		rows.SetLen(kept)
	}
	if anonymised > 0 {
		r.note("counted without names: %s that you have no access to", answer.Count(anonymised, "item"))
	}
}

func (r *redactor) note(format string, args ...any) {
	r.notes = append(r.notes, answer.Gap{Kind: catalog.GapHidden, Reason: catalog.Sentence(format, args...)})
}

func (r *redactor) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			r.walk(v.Elem())
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			r.walk(v.Index(i))
		}
	case reflect.Map:
		// Counts by kind are the only maps that answers have. Anything else could be keyed by a name.
		if !isNumber(v.Type().Elem()) {
			v.SetZero()
		}
	case reflect.Interface:
		v.SetZero()
	case reflect.Struct:
		r.record(v)
	default:
	}
}

func (r *redactor) record(v reflect.Value) {
	l := layoutOf(v.Type())
	if r.hides(l.named["id"].text(v)) {
		keepOnly(v, keptWhenHidden)
		l.named["name"].set(v, "Hidden "+strings.ReplaceAll(estate.Kind(l.named["kind"].text(v)).Noun(), "_", " "))
	}
	for _, f := range l.fields {
		switch value := f.of(v); {
		case !value.IsValid():
		case stewardsOnly[f.name]:
			value.SetZero()
		case value.Kind() != reflect.String:
			r.walk(value)
		case f.isID && r.hides(value.String()):
			value.SetString(r.alias(value.String()))
			if of, found := strings.CutSuffix(f.name, "_id"); found {
				l.named[of].set(v, "Hidden "+estate.Kind(of).Noun())
			}
		}
	}
}

// keepOnly clears a struct's fields, but for its numbers, its flags and those that are named.
func keepOnly(v reflect.Value, names map[string]bool) {
	for _, f := range layoutOf(v.Type()).fields {
		if value := f.of(v); value.IsValid() && !names[f.name] && !isNumber(value.Type()) {
			value.SetZero()
		}
	}
}

func isNumber(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Float64
}

var aliasKey = sync.OnceValue(rand.Text)

// alias stands for a hidden id until the program ends, so that rows and links still match up.
func (r *redactor) alias(id string) string {
	if r.aliases[id] == "" {
		mac := hmac.New(sha256.New, []byte(aliasKey()))
		mac.Write([]byte(id))
		r.aliases[id] = fmt.Sprintf("%s%.8x", answer.HiddenPrefix, mac.Sum(nil))
	}
	return r.aliases[id]
}
