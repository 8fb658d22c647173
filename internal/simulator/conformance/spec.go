package conformance

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// specs holds the operations of every specification, and compiles their schemas on demand.
type specs struct {
	operations []*operation

	mu       sync.Mutex
	compiler *jsonschema.Compiler
}

type swagger struct {
	BasePath   string                           `json:"basePath"`
	Paths      map[string]map[string]*operation `json:"paths"`
	Parameters map[string]parameter             `json:"parameters"`
}

type operation struct {
	Parameters []parameter         `json:"parameters"`
	Responses  map[string]response `json:"responses"`

	specs  *specs
	method string
	path   []string
	// location is the operation's place in its file, as a JSON pointer.
	location string
}

type parameter struct {
	Ref      string   `json:"$ref"`
	Name     string   `json:"name"`
	In       string   `json:"in"`
	Required bool     `json:"required"`
	Type     string   `json:"type"`
	Format   string   `json:"format"`
	Minimum  *float64 `json:"minimum"`
	Maximum  *float64 `json:"maximum"`
}

type response struct {
	Schema *struct {
		Type string `json:"type"`
	} `json:"schema"`
}

// loaded caches the specifications by folder, since they take a while to read.
var loaded struct {
	sync.Mutex
	dir   string
	specs *specs
}

func load(dir string) (*specs, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.dir == dir {
		return loaded.specs, nil
	}
	s := &specs{compiler: jsonschema.NewCompiler()}
	s.compiler.DefaultDraft(jsonschema.Draft4)
	s.compiler.AssertFormat()
	s.compiler.UseRegexpEngine(compilePattern)
	s.compiler.RegisterFormat(allowZonelessTimes())
	if err := s.add(filepath.Join(dir, "powerbi", "swagger.json"), powerBIAmendments()...); err != nil {
		return nil, err
	}
	for _, api := range []string{"admin", "platform", "report", "semanticModel"} {
		if err := s.add(filepath.Join(dir, "fabric", api, "swagger.json")); err != nil {
			return nil, err
		}
	}
	loaded.dir, loaded.specs = dir, s
	return s, nil
}

func (s *specs) add(file string, amendments ...func(definitions node)) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var doc swagger
	if err := json.Unmarshal(data, &doc, jsontext.AllowDuplicateNames(true)); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	tree, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	for _, amend := range amendments {
		amend(asNode(tree).at("definitions"))
	}
	for path, methods := range doc.Paths {
		for method, op := range methods {
			op.specs, op.method, op.path = s, strings.ToUpper(method), strings.Split(doc.BasePath+path, "/")
			op.location = file + "#/paths/" + url.PathEscape(strings.ReplaceAll(path, "/", "~1")) + "/" + method
			for i, p := range op.Parameters {
				if name, shared := strings.CutPrefix(p.Ref, "#/parameters/"); shared {
					op.Parameters[i] = doc.Parameters[name]
				}
			}
			s.operations = append(s.operations, op)
		}
	}
	return s.compiler.AddResource(file, tree)
}

// find returns the operation for a request and the values in its path. Of
// several paths that fit, the one with the fewest variables is meant.
func (s *specs) find(method, path string) (best *operation, values map[string]string, err error) {
	parts := strings.Split(path, "/")
	err = fmt.Errorf("there is no path %s", path)
	for _, op := range s.operations {
		found, fits := op.match(parts)
		switch {
		case !fits:
		case op.method != method:
			err = fmt.Errorf("the path does not take %s", method)
		case best == nil || len(found) < len(values):
			best, values = op, found
		}
	}
	if best == nil {
		return nil, nil, err
	}
	return best, values, nil
}

func (op *operation) match(parts []string) (values map[string]string, fits bool) {
	if len(parts) != len(op.path) {
		return nil, false
	}
	values = map[string]string{}
	for i, part := range op.path {
		if strings.HasPrefix(part, "{") && parts[i] != "" {
			values[strings.Trim(part, "{}")] = parts[i]
		} else if part != parts[i] {
			return nil, false
		}
	}
	return values, true
}

// validate checks JSON against the schema at a location.
func (s *specs) validate(location string, data []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("the body is not JSON: %w", err)
	}
	s.mu.Lock()
	schema, err := s.compiler.Compile(location)
	s.mu.Unlock()
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// compilePattern translates JavaScript's \uXXXX, which package regexp lacks.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	return regexp.Compile(regexp.MustCompile(`\\u([0-9A-Fa-f]{4})`).ReplaceAllString(pattern, `\x{$1}`))
}
