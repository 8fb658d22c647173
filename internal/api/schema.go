package api

import (
	"cmp"
	"encoding"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"

	"github.com/headwater-bi/headwater/internal/answer"
)

const schemaPrefix = "#/components/schemas/"

// schemas describes Go types as render writes them, by name. huma's own reflection follows
// encoding/json, and so is wrong about what can be null: a nil list cannot, and unknown text can.
type schemas map[string]*huma.Schema

func (s schemas) of(t reflect.Type) *huma.Schema {
	implements := func(face reflect.Type) bool { return reflect.PointerTo(t).Implements(face) }
	switch {
	case t == reflect.TypeFor[answer.Text]():
		return &huma.Schema{Type: huma.TypeString, Nullable: true}
	case t == reflect.TypeFor[answer.Time](), t == reflect.TypeFor[time.Time]():
		return &huma.Schema{Type: huma.TypeString, Format: "date-time", Nullable: t == reflect.TypeFor[answer.Time]()}
	case implements(reflect.TypeFor[json.MarshalerTo]()), implements(reflect.TypeFor[json.Marshaler]()):
		return &huma.Schema{}
	case implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return &huma.Schema{Type: huma.TypeString}
	}
	return s.ofKind(t)
}

func (s schemas) ofKind(t reflect.Type) *huma.Schema {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return &huma.Schema{Type: huma.TypeBoolean}
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return &huma.Schema{Type: huma.TypeInteger}
	case kind == reflect.Float32 || kind == reflect.Float64:
		return &huma.Schema{Type: huma.TypeNumber}
	case kind == reflect.String:
		return &huma.Schema{Type: huma.TypeString}
	case kind == reflect.Slice || kind == reflect.Array:
		return &huma.Schema{Type: huma.TypeArray, Items: s.of(t.Elem())}
	case kind == reflect.Map:
		return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: s.of(t.Elem())}
	case kind == reflect.Pointer:
		return nullable(s.of(t.Elem()))
	case kind == reflect.Struct:
		return s.named(t)
	}
	return &huma.Schema{}
}

func nullable(schema *huma.Schema) *huma.Schema {
	if schema.Ref != "" {
		return &huma.Schema{AnyOf: []*huma.Schema{schema, {Type: "null"}}}
	}
	schema.Nullable = schema.Type != ""
	return schema
}

// named refers to a struct, as "impact.Summary". An answer's envelope has no name of its own, and is written in place.
func (s schemas) named(t reflect.Type) *huma.Schema {
	if t.Name() == "" || strings.Contains(t.Name(), "[") {
		return s.object(t)
	}
	name := path.Base(t.PkgPath()) + "." + t.Name()
	if s[name] == nil {
		s[name] = &huma.Schema{} // for a type that holds itself
		s[name] = s.object(t)
	}
	return &huma.Schema{Ref: schemaPrefix + name}
}

func (s schemas) object(t reflect.Type) *huma.Schema {
	object := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}}
	s.addFields(object, t, true)
	return object
}

// addFields lets an outer field hide an embedded one of the same name, as JSON does.
func (s schemas) addFields(object *huma.Schema, t reflect.Type, present bool) {
	var embedded []reflect.Type
	for field := range t.Fields() {
		tag := strings.Split(field.Tag.Get("json"), ",")
		switch name := cmp.Or(tag[0], field.Name); {
		case field.Anonymous && tag[0] == "":
			embedded = append(embedded, field.Type)
		case field.IsExported() && name != "-" && object.Properties[name] == nil:
			object.Properties[name] = s.of(field.Type)
			if present && !slices.Contains(tag[1:], "omitempty") && !slices.Contains(tag[1:], "omitzero") {
				object.Required = append(object.Required, name)
			}
		}
	}
	for _, inner := range embedded {
		if inner.Kind() == reflect.Pointer {
			s.addFields(object, inner.Elem(), false)
		} else if inner.Kind() == reflect.Struct {
			s.addFields(object, inner, present)
		}
	}
}
