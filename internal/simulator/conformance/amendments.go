package conformance

import (
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// This file is all that is changed in the specifications. One more of their
// faults needs no change: real replies hold many undeclared fields, and the
// schemas do not forbid those.

// node is an object in the untyped tree that the schema compiler works on.
type node map[string]any

func asNode(value any) node {
	object, _ := value.(map[string]any)
	return object
}

func (n node) at(path ...string) node {
	for _, key := range path {
		n = asNode(n[key])
	}
	return n
}

func powerBIAmendments() []func(definitions node) {
	return []func(node){fixPropertyCase, fixRoleLists, requireOneToHundredWorkspaces}
}

// fixPropertyCase lower-cases names such as CreatedDate and NotifyOption, as
// the service does. Left alone, those properties would go unchecked.
func fixPropertyCase(definitions node) {
	for _, name := range []string{
		"DatasetBaseProperties", "DatasetSecurityProperties", "DatasetMiscProperties", "RefreshSchedule", "DataflowUser",
	} {
		parts, _ := definitions.at(name)["allOf"].([]any)
		lowerProperties(definitions.at(name, "properties"))
		for _, part := range parts {
			lowerProperties(asNode(part).at("properties"))
		}
	}
}

func lowerProperties(properties node) {
	for name, schema := range maps.Clone(properties) {
		delete(properties, name)
		properties[strings.ToLower(name[:1])+name[1:]] = schema
	}
}

// fixRoleLists makes arrays of a role's members and filters, which are typed as single objects.
func fixRoleLists(definitions node) {
	for _, name := range []string{"members", "tablePermissions"} {
		list := definitions.at("Role", "properties", name)
		list["items"] = map[string]any{"$ref": list["$ref"]}
		delete(list, "$ref")
	}
}

// requireOneToHundredWorkspaces enforces a limit that is stated only in words.
func requireOneToHundredWorkspaces(definitions node) {
	request := definitions.at("RequiredWorkspaces")
	request["required"] = []any{"workspaces"}
	list := request.at("properties", "workspaces")
	list["minItems"], list["maxItems"] = 1, 100
}

// allowZonelessTimes accepts the times without a zone that the service sends.
// Query parameters are not checked by schema, so they still need one.
func allowZonelessTimes() *jsonschema.Format {
	return &jsonschema.Format{Name: "date-time", Validate: func(value any) error {
		text, isText := value.(string)
		for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04:05"} {
			if _, err := time.Parse(layout, text); err == nil || !isText {
				return nil
			}
		}
		return errors.New("not an ISO 8601 time")
	}}
}
