package config

import (
	"fmt"
	"net/mail"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// validator is a section, or an entry of a list, that checks its own settings. It is called once
// the file's are read, and again if a variable changes one. So it must not demand a setting that
// a variable could still supply.
type validator interface{ validate() *mistake }

// defaulter is an entry of a list or map that has defaults.
type defaulter interface{ setDefaults() }

// mistake is what a validator found, with the fix.
type mistake struct {
	// path leads from the section to the setting: "domains.0.stewards". It may be empty.
	path    string
	problem string
}

func mistakeAt(path, format string, args ...any) *mistake {
	return &mistake{path, fmt.Sprintf(format, args...)}
}

// checkAddresses finds the first in a list of people that is not a mail address.
func checkAddresses(path string, people []string) *mistake {
	for i, person := range people {
		if _, err := mail.ParseAddress(person); err != nil {
			return mistakeAt(path+"."+strconv.Itoa(i), "%q is not a mail address like ana@example.com", person)
		}
	}
	return nil
}

func mistakeIn(section reflect.Value) *mistake {
	if v, ok := section.Addr().Interface().(validator); ok {
		return v.validate()
	}
	return nil
}

// checkSection reports a mistake on the line of its setting, or of as much of its path as is written.
func checkSection(section reflect.Value, node *yaml.Node, name string) error {
	wrong := mistakeIn(section)
	if wrong == nil {
		return nil
	}
	for step := range strings.SplitSeq(wrong.path, ".") {
		if next := child(node, step); next != nil {
			node = next
		}
		if _, err := strconv.Atoi(step); err != nil && step != "" {
			name += "." + step
		}
	}
	return fmt.Errorf("line %d: %s: %s", node.Line, name, wrong.problem)
}

func child(node *yaml.Node, step string) *yaml.Node {
	for i, entry := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode && step == strconv.Itoa(i):
			return entry
		case node.Kind == yaml.MappingNode && i%2 == 0 && entry.Value == step:
			return node.Content[i+1]
		}
	}
	return nil
}
