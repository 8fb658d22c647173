package config

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

const envPrefix = "HEADWATER_"

// field is one setting or section. The file and the environment both go through
// it, so that they accept the same values and explain mistakes the same way.
type field struct {
	key   string
	value reflect.Value
	// choices are the only values allowed, if there are any.
	choices []string
	// names, tagged names:"true", marks a list whose values can hold spaces.
	names bool
}

func (s *Settings) fields() []field { return fieldsOf(reflect.ValueOf(s).Elem()) }

func fieldsOf(section reflect.Value) []field {
	fields := make([]field, section.NumField())
	for i := range fields {
		tag := section.Type().Field(i).Tag
		fields[i] = field{tag.Get("yaml"), section.Field(i), strings.Fields(tag.Get("choices")), tag.Get("names") != ""}
	}
	return fields
}

func (f field) set(text string) error {
	switch target := f.value.Addr().Interface().(type) {
	case *string:
		*target = text
		return f.allows(text)
	case *[]string:
		if *target = splitList(text); f.names {
			*target = splitNames(text)
		}
		return f.allows(*target...)
	case *int:
		n, err := strconv.Atoi(text)
		if *target = n; err != nil || n < 0 {
			return fmt.Errorf("%q is not a whole number of 0 or more", text)
		}
	case *float64:
		n, err := strconv.ParseFloat(text, 64)
		if *target = n; err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
			return fmt.Errorf("%q is not a number of 0 or more, like 0.5", text)
		}
	case *time.Duration:
		d, err := time.ParseDuration(text)
		if *target = d; err != nil || d <= 0 {
			return fmt.Errorf("%q is not a length of time like 30s, 5m or 24h", text)
		}
	case *bool:
		*target = slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(text))
		if !*target && !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(text)) {
			return fmt.Errorf("%q is not true or false", text)
		}
	default:
		if f.value.Kind() == reflect.Slice {
			return errors.New(`it is a list, whose entries each start with "- " on the lines below`)
		}
		return errors.New("it is a section, with settings of its own on the lines below")
	}
	return nil
}

// splitList reads values between commas, semicolons or spaces, and also a JSON array.
func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",; \t\r\n[]\"'", r) })
}

// splitNames reads values between commas.
func splitNames(text string) (names []string) {
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (f field) allows(values ...string) error {
	for _, value := range values {
		if len(f.choices) > 0 && !slices.Contains(f.choices, value) {
			return fmt.Errorf("%q is not one of %s", value, strings.Join(f.choices, ", "))
		}
	}
	return nil
}

// Set changes the setting with a dotted key, as a variable would.
func (s *Settings) Set(key, text string) error {
	found := field{value: reflect.ValueOf(s).Elem()}
	for name := range strings.SplitSeq(key, ".") {
		fields := fieldsOf(found.value)
		at := slices.IndexFunc(fields, func(f field) bool { return f.key == name })
		if at < 0 {
			return fmt.Errorf("there is no setting %q", key)
		}
		found = fields[at]
	}
	return found.set(text)
}

func (s *Settings) readEnvironment(getenv func(string) string) error {
	return readVariables(s.fields(), envPrefix, getenv)
}

func readVariables(fields []field, prefix string, getenv func(string) string) error {
	for _, f := range fields {
		name := prefix + strings.ToUpper(f.key)
		if f.value.Kind() == reflect.Struct {
			if err := readSectionVariables(f.value, name+"_", getenv); err != nil {
				return err
			}
		} else if text := strings.TrimSpace(getenv(name)); text != "" {
			if err := f.set(text); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func readSectionVariables(section reflect.Value, prefix string, getenv func(string) string) error {
	var set []string
	err := readVariables(fieldsOf(section), prefix, func(name string) string {
		text := getenv(name)
		if text != "" {
			set = append(set, name)
		}
		return text
	})
	if err != nil || len(set) == 0 {
		return err
	}
	if wrong := mistakeIn(section); wrong != nil {
		return fmt.Errorf("%s: %s", strings.Join(set, ", "), wrong.problem)
	}
	return nil
}

func readMapping(node *yaml.Node, fields []field, prefix string) error {
	if node.Tag == "!!null" {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: expected settings written as name: value", node.Line)
	}
	var keys, seen []string
	for _, f := range fields {
		keys = append(keys, f.key)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		at := slices.Index(keys, key.Value)
		switch {
		case at < 0:
			return fmt.Errorf("line %d: there is no setting %q; the choices here are %s", key.Line, prefix+key.Value, strings.Join(keys, ", "))
		case slices.Contains(seen, key.Value):
			return fmt.Errorf("line %d: %s is set twice", key.Line, prefix+key.Value)
		}
		seen = append(seen, key.Value)
		if err := fields[at].read(value, prefix+key.Value); err != nil {
			return err
		}
	}
	return nil
}

func (f field) read(node *yaml.Node, name string) (err error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch kind := f.value.Kind(); {
	case node.Tag == "!!null":
	case kind == reflect.Struct:
		if err := readMapping(node, fieldsOf(f.value), name+"."); err != nil {
			return err
		}
		return checkSection(f.value, node, name)
	case node.Kind == yaml.ScalarNode:
		err = f.set(node.Value)
	case kind == reflect.Slice && node.Kind == yaml.SequenceNode:
		return f.readList(node, name)
	case kind == reflect.Map && node.Kind == yaml.MappingNode:
		return f.readMap(node, name)
	case kind == reflect.Slice:
		err = errors.New(`it has the wrong form; start each entry with "- "`)
	case kind == reflect.Map:
		err = errors.New("it has the wrong form; write each entry as name: value")
	default:
		err = errors.New("it has the wrong form; it takes one value")
	}
	if err != nil {
		return fmt.Errorf("line %d: %s: %w", node.Line, name, err)
	}
	return nil
}
