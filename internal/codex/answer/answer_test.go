package answer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/scorecard"
)

const finding = `{"target":"a","claim":"c","evidence":"say \"key\"","severity":"low","category":"","ask":""}`

var answers = map[string]string{
	`{"findings":[]}`: " []",
	"Here:\n```json\n{\"findings\":[" + finding + "]}\n```\n":                 " [low]",
	`{"findings":[` + strings.Replace(finding, "key", "```", 1) + `]}`:        " [low]",
	"\n<think>```{}```</think>\n```json\n{\"findings\":[" + finding + "]}```": " [low]",
	`<think>{"findings":[]}`: "codex_json_parse_error []",
	`{"findings":[` + strings.Replace(finding, "key", "<think></think>", 1) + `]}`: " [low]",
	`{"findings":[` + finding + `],"unreviewed":null}`:                             " [low]",
	`{"findings":[` + finding + `],"unreviewed":["a"]}`:                            "codex_schema_validation_error [low]",
	" \n":                "codex_json_parse_error []",
	`{"findings":[`:      "codex_json_parse_error []",
	`{"findings":[]} {}`: "codex_json_parse_error []",
	`null`:               "codex_schema_validation_error []",
	`{"findings":null}`:  "codex_schema_validation_error []",
	`[` + finding + `]`:  "codex_schema_validation_error [low]",
	`{"findings":[7,{"target":"a"},{"target":"a","claim":"c","severity":"Critical"},{"target":"a","claim":"c","severity":3}]}`: "codex_schema_validation_error [blocker high]",
}

func TestRead(t *testing.T) {
	for message, want := range answers {
		a := Shape{}.Read(message)
		var severities []scorecard.Severity
		for _, f := range a.Findings {
			severities = append(severities, f.Severity)
		}
		if got := fmt.Sprint(string(a.Class)+" ", severities); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
	if a := (Shape{}).Read(strings.Repeat(" ", maxBytes) + "{}"); !strings.Contains(a.Problem, "limit of 2 MiB") {
		t.Errorf("an oversized answer: %q", a.Problem)
	}
	custom := Shape{Custom: `{"properties":{"findings":{"items":{"required":["cwe"]}}}}`}
	if a := custom.Read(`{"findings":[` + finding + `]}`); !strings.Contains(a.Problem, "cwe") || len(a.Findings) != 1 {
		t.Errorf("against a custom schema: %+v", a)
	}
}

func TestStrict(t *testing.T) {
	object := func(properties string) string {
		return `{"type":"object","additionalProperties":false,"required":["format"],"properties":{` + properties + `}}`
	}
	for schema, want := range map[string]string{
		findingsSchema: "<nil>", opinionSchema: "<nil>",
		object(`"format":{"type":"string"}`):                     "<nil>",
		object(`"format":{"items":{"minLength":1}}`):             "#/properties/format/items uses minLength",
		object(`"format":{"type":"object"}`):                     "#/properties/format lacks additionalProperties: false",
		object(`"format":{"type":"string"},"b":{"type":"null"}`): `# does not require "b"`,
	} {
		if got := fmt.Sprint(Shape{Custom: schema}.Strict()); got != want {
			t.Errorf("%s: got %q, want %q", schema, got, want)
		}
	}
}

func TestACustomSchemaCannotReadTheDisk(t *testing.T) {
	if err := CheckCustom(`{"$ref":"file:///etc/hosts"}`); err == nil || !strings.Contains(err.Error(), "no URLLoader") {
		t.Errorf("got %v", err)
	}
}

func TestACustomSchemaHasLimits(t *testing.T) {
	fanOut := `{"$ref":"#/$defs/d0","$defs":{"d40":{}`
	for i := range 40 {
		fanOut += fmt.Sprintf(`,"d%d":{"allOf":[{"$ref":"#/$defs/d%[2]d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1)
	}
	for schema, want := range map[string]string{
		findingsSchema: "<nil>",
		`{"properties":{"cause":{"$ref":"#"},"causes":{"items":{"$ref":"#"}}}}`: "<nil>",
		strings.Repeat(`{"items":`, 2500) + "{}" + strings.Repeat("}", 2500):    "too deep",
		`{"allOf":[{}` + strings.Repeat(",{}", maxValues) + "]}":                "too large",
		`{"title":"` + strings.Repeat("x", maxSchemaBytes) + `"}`:               "limit of 256 KiB",
		fanOut + "}}": "expands too far",
		`{"items":{"allOf":[{}` + strings.Repeat(`,{"$ref":"#"}`, 200) + "]}}": "expands too far",
	} {
		if got := fmt.Sprint(CheckCustom(schema)); !strings.Contains(got, want) {
			t.Errorf("%.60s: got %q, want %q", schema, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for message := range answers {
		f.Add(message)
	}
	f.Fuzz(func(t *testing.T, message string) {
		a := Shape{}.Read(message)
		for _, f := range a.Findings {
			if f.Target == "" || !slices.Contains(scorecard.Severities(), f.Severity) {
				t.Errorf("kept %+v", f)
			}
		}
		masked := Shape{}.Read(Mask(message, strings.NewReplacer(`"key"`, `"[REDACTED]"`).Replace))
		if masked.Class != a.Class || len(masked.Findings) != len(a.Findings) {
			t.Errorf("masking turned %+v into %+v", a, masked)
		}
	})
}
