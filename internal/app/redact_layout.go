package app

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// layout lists a struct's exported fields, with those of embedded structs in their place.
type layout struct {
	fields []*layoutField
	named  map[string]*layoutField
}

type layoutField struct {
	name  string
	index []int
	isID  bool
}

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{named: map[string]*layoutField{}}
	l.add(t, nil)
	layouts.Store(t, l)
	return l
}

func (l *layout) add(t reflect.Type, parent []int) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	for declared := range t.Fields() {
		name, _, _ := strings.Cut(declared.Tag.Get("json"), ",")
		f := &layoutField{name, slices.Concat(parent, declared.Index), alsoIDs[name] || strings.HasSuffix(name, "_id")}
		if declared.Anonymous && name == "" {
			l.add(declared.Type, f.index)
		} else if declared.IsExported() {
			if held := l.named[name]; held == nil || len(f.index) < len(held.index) {
				l.named[name] = f
			}
			l.fields = append(l.fields, f)
		}
	}
}

// of gives no valid value for a field that the struct lacks, or that is inside a nil pointer.
func (f *layoutField) of(record reflect.Value) (value reflect.Value) {
	if f != nil {
		value, _ = record.FieldByIndexErr(f.index)
	}
	return value
}

func (f *layoutField) text(record reflect.Value) string {
	if value := f.of(record); value.Kind() == reflect.String {
		return value.String()
	}
	return ""
}

func (f *layoutField) set(record reflect.Value, text string) {
	if value := f.of(record); value.Kind() == reflect.String {
		value.SetString(text)
	}
}
