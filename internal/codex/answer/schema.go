// Package answer owns what a model must answer: the schemas, the strict-mode
// pre-check, and the reading of an answer, valid or not.
package answer

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/council-action/council-action/internal/text"
)

var (
	//go:embed schemas/findings.json
	findingsSchema string
	//go:embed schemas/findings-valid.json
	validFindingsSchema string
	//go:embed schemas/opinion.json
	opinionSchema string
	//go:embed schemas/opinion-valid.json
	validOpinionSchema string
	//go:embed schemas/unreviewed-valid.json
	validUnreviewedSchema string

	validFindings   = sync.OnceValue(func() *jsonschema.Schema { return mustCompile(validFindingsSchema) })
	validOpinion    = sync.OnceValue(func() *jsonschema.Schema { return mustCompile(validOpinionSchema) })
	validUnreviewed = sync.OnceValue(func() *jsonschema.Schema { return mustCompile(validUnreviewedSchema) })
)

// Shape is the kind of answer that a delegation asks for. The zero Shape asks for findings.
type Shape struct {
	// Opinion asks for a second opinion.
	Opinion bool `json:"opinion,omitempty"`
	// Custom is a persona's own schema, which findings must satisfy as well.
	Custom string `json:"custom,omitempty"`
}

// Schema returns the schema to send with the call.
func (s Shape) Schema() string {
	switch {
	case s.Opinion:
		return opinionSchema
	case s.Custom != "":
		return s.Custom
	default:
		return findingsSchema
	}
}

// HasUnreviewed reports whether the schema has a place for the files that were not reviewed.
func (s Shape) HasUnreviewed() bool {
	var schema struct{ Properties node }
	_ = json.Unmarshal([]byte(s.Schema()), &schema) // what is no schema has no such place
	return schema.Properties["unreviewed"] != nil
}

// CheckCustom says why a persona's schema cannot be used, if it cannot.
func CheckCustom(schema string) error {
	if err := json.Unmarshal([]byte(schema), new(node)); err != nil {
		return err
	}
	if err := checkSize(schema); err != nil {
		return err
	}
	compiled, err := compile(schema)
	if err != nil {
		return errors.New(oneLine(err))
	}
	if err := checkExpansion(compiled); err != nil {
		return err
	}
	if forbids(compiled, "findings") {
		return errors.New(`the schema must allow an object with a "findings" array`)
	}
	// Otherwise only an empty list would satisfy both it and us, and every review would pass.
	if list := compiled.Properties["findings"]; list != nil {
		item, _ := list.Items.(*jsonschema.Schema) // where drafts before 2020 have it
		for field := range strings.FieldsSeq("target claim evidence severity category ask") {
			if forbids(cmp.Or(list.Items2020, item), field) {
				return fmt.Errorf("the schema must allow a finding's %q", field)
			}
		}
	}
	return nil
}

func forbids(s *jsonschema.Schema, property string) bool {
	if s != nil && s.Ref != nil {
		s = s.Ref
	}
	return s != nil && s.AdditionalProperties == false && s.Properties[property] == nil
}

func compile(schema string) (*jsonschema.Schema, error) {
	doc, err := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	if err != nil {
		return nil, err
	}
	const name = "urn:answer"
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // a $ref must not read our disk
	if err := c.AddResource(name, doc); err != nil {
		return nil, err
	}
	return c.Compile(name)
}

func mustCompile(schema string) *jsonschema.Schema {
	compiled, err := compile(schema)
	if err != nil {
		panic(err) // the schema is embedded
	}
	return compiled
}

// oneLine flattens a validation error.
func oneLine(err error) string {
	lines := strings.Split(err.Error(), "\n")
	if len(lines) > 1 {
		lines = lines[1:] // the first only names the schema
	}
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, " -")
	}
	return text.Clip(strings.Join(lines, "; "), 1000)
}

// node is one level of a schema.
type node map[string]json.RawMessage

func (n node) closed() bool { return string(n["additionalProperties"]) == "false" }

var notStrict = []string{"oneOf", "anyOf", "allOf", "minLength", "minimum", "pattern", "format", "default"}

// Strict says why the API's strict mode would refuse the schema, if it would.
func (s Shape) Strict() error { return strict(json.RawMessage(s.Schema()), "#") }

func strict(raw json.RawMessage, at string) error {
	var n node
	if json.Unmarshal(raw, &n) != nil {
		return fmt.Errorf("%s is not an object", at)
	}
	for _, keyword := range notStrict {
		if n[keyword] != nil {
			return fmt.Errorf("%s uses %s", at, keyword)
		}
	}
	isObject := n["properties"] != nil || strings.Contains(string(n["type"]), `"object"`)
	if isObject && !n.closed() {
		return fmt.Errorf("%s lacks additionalProperties: false", at)
	}
	var required []string
	_ = json.Unmarshal(n["required"], &required) // absent means none
	for _, keyword := range []string{"properties", "$defs", "definitions"} {
		var children node
		_ = json.Unmarshal(n[keyword], &children)
		for _, name := range slices.Sorted(maps.Keys(children)) {
			if keyword == "properties" && !slices.Contains(required, name) {
				return fmt.Errorf("%s does not require %q", at, name)
			}
			if err := strict(children[name], at+"/"+keyword+"/"+name); err != nil {
				return err
			}
		}
	}
	if n["items"] != nil {
		return strict(n["items"], at+"/items")
	}
	return nil
}
