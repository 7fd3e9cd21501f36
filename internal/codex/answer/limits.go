package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The limits of a persona's own schema, which a change can bring.
const (
	maxSchemaBytes = 256 << 10
	maxDepth       = 64
	maxValues      = 10_000
	maxExpanded    = 20_000
	// A recursive schema is followed as far as an answer goes down: its findings, one of them, and a field.
	maxRecursion = 3
)

// checkSize refuses what would take long to compile. The schema is valid JSON.
func checkSize(schema string) error {
	if len(schema) > maxSchemaBytes {
		return fmt.Errorf("the schema is over the limit of %d KiB", maxSchemaBytes>>10)
	}
	decoder := json.NewDecoder(strings.NewReader(schema))
	for depth, values := 0, 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token {
		case json.Delim('}'), json.Delim(']'):
			depth--
			continue
		case json.Delim('{'), json.Delim('['):
			depth++
		}
		if depth > maxDepth {
			return fmt.Errorf("the schema is too deep: the limit is %d levels", maxDepth)
		}
		values++
		if values > maxValues {
			return fmt.Errorf("the schema is too large: the limit is %d keys and values", maxValues)
		}
	}
}

// checkExpansion refuses what would take long to apply, as references that each name the next one twice do.
func checkExpansion(root *jsonschema.Schema) error {
	count, entered := 0, map[*jsonschema.Schema]int{}
	var fits func(*jsonschema.Schema) bool
	fits = func(s *jsonschema.Schema) bool {
		if s == nil || entered[s] == maxRecursion {
			return true
		}
		entered[s]++
		defer func() { entered[s]-- }()
		count++
		return count <= maxExpanded && !slices.ContainsFunc(subschemas(s), func(sub *jsonschema.Schema) bool { return !fits(sub) })
	}
	if !fits(root) {
		return fmt.Errorf("the schema expands too far: the limit is %d subschemas, with each $ref written out", maxExpanded)
	}
	return nil
}

// subschemas may hold nil.
func subschemas(s *jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, []*jsonschema.Schema{
		s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else, s.PropertyNames,
		s.UnevaluatedProperties, s.Contains, s.Items2020, s.UnevaluatedItems, s.ContentSchema,
	})
	all = slices.AppendSeq(all, maps.Values(s.Properties))
	all = slices.AppendSeq(all, maps.Values(s.PatternProperties))
	all = slices.AppendSeq(all, maps.Values(s.DependentSchemas))
	if s.DynamicRef != nil {
		all = append(all, s.DynamicRef.Ref)
	}
	for _, value := range append(slices.Collect(maps.Values(s.Dependencies)), s.AdditionalProperties, s.Items, s.AdditionalItems) {
		switch sub := value.(type) {
		case *jsonschema.Schema:
			all = append(all, sub)
		case []*jsonschema.Schema:
			all = append(all, sub...)
		}
	}
	return all
}
