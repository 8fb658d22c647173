package config

import (
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// entry is an empty value of a list or map, to be read as a setting is.
func (f field) entry() field {
	f.value = reflect.New(f.value.Type().Elem()).Elem()
	if d, ok := f.value.Addr().Interface().(defaulter); ok {
		d.setDefaults()
	}
	return f
}

func (f field) readList(node *yaml.Node, name string) error {
	list := reflect.MakeSlice(f.value.Type(), 0, len(node.Content))
	for _, item := range node.Content {
		if item.Tag == "!!null" {
			continue
		}
		entry := f.entry()
		if err := entry.read(item, name); err != nil {
			return err
		}
		list = reflect.Append(list, entry.value)
	}
	f.value.Set(list)
	return nil
}

// readMap adds to the map's defaults.
func (f field) readMap(node *yaml.Node, name string) error {
	if f.value.IsNil() {
		f.value.Set(reflect.MakeMap(f.value.Type()))
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, entry := pair[0].Value, f.entry()
		if seen[key] {
			return fmt.Errorf("line %d: %s.%s is set twice", pair[0].Line, name, key)
		}
		seen[key] = true
		if err := entry.read(pair[1], name+"."+key); err != nil {
			return err
		}
		f.value.SetMapIndex(reflect.ValueOf(key).Convert(f.value.Type().Key()), entry.value)
	}
	return nil
}
