package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

const root = "../../"

type actionFile struct {
	Inputs  map[string]struct{ Default, Description string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []step }
}

type step struct {
	ID, Uses, Run string
	Env, With     map[string]string
}

func readAction(t *testing.T) (action actionFile) {
	t.Helper()
	rig.Must(t, yaml.Unmarshal([]byte(readAll(t, root+"action.yml")), &action))
	return action
}

// table returns the first cell and the next two of each row under a heading of the settings page.
func table(t *testing.T, heading string) map[string][2]string {
	t.Helper()
	_, section, _ := strings.Cut(readAll(t, root+"docs/settings.md"), "## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := map[string][2]string{}
	for _, m := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| ([^|]*)\\|([^|\n]*)").FindAllStringSubmatch(section, -1) {
		rows[m[1]] = [2]string{strings.TrimSpace(m[2]), strings.Trim(m[3], " `")}
	}
	return rows
}

func keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func TestInputsFlagsAndTheSettingsPageAgree(t *testing.T) {
	action, page := readAction(t), table(t, "Settings")
	review := action.Runs.Steps[slices.IndexFunc(action.Runs.Steps, func(s step) bool { return s.ID == "review" })]
	want := map[string][2]string{"openai-api-key": {"input"}, "github-token": {"input"}, "policy-token": {"input"}, "codex-version": {"input"}, "working-directory": {"input"}}
	for _, s := range policy.All {
		where := "input"
		if (&app{}).reviewCommand().Flag(s.Name) != nil {
			where += ", flag"
		}
		if s.InPolicy {
			where += ", policy"
		}
		want[s.Name] = [2]string{where, s.Default}
		equal(t, "the default of "+s.Name+" in action.yml, which would beat the policy", action.Inputs[s.Name].Default, "")
		holds(t, action.Inputs[s.Name].Description, s.Default)
	}
	for _, s := range policy.PolicyOnly {
		equal(t, s.Name+" on the settings page", page[s.Name], [2]string{"policy", s.Default})
		delete(page, s.Name)
	}
	equal(t, "the settings page", page, want)
	equal(t, "inputs", keys(action.Inputs), keys(want))
	for name := range want {
		if name != "codex-version" && name != "working-directory" {
			holds(t, review.Env["INPUT_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))], "inputs."+name+" }}")
		}
	}
	for _, s := range action.Runs.Steps {
		lacks(t, s.Run, "${{")
	}
}

func TestRecipesUseOnlyRealInputs(t *testing.T) {
	recipes, _ := filepath.Glob(root + "docs/recipes/*.yml")
	var workflows []string
	for _, recipe := range recipes {
		holds(t, readAll(t, root+"docs/workflow.md"), filepath.Base(recipe))
		workflows = append(workflows, readAll(t, recipe))
	}
	for _, text := range workflows {
		var workflow struct {
			Jobs map[string]struct{ Steps []step }
		}
		rig.Must(t, yaml.Unmarshal([]byte(text), &workflow))
		for _, job := range workflow.Jobs {
			ours := job.Steps[slices.IndexFunc(job.Steps, func(s step) bool { return strings.Contains(s.Uses+s.Run, "council-action/council-action") })]
			for name := range ours.With {
				holds(t, " "+strings.Join(keys(readAction(t).Inputs), " ")+" ", " "+name+" ")
			}
		}
	}
}

func validate(t *testing.T, schema, document string) {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	files, _ := filepath.Glob(root + "docs/schemas/*.json")
	const base = "https://raw.githubusercontent.com/council-action/council-action/main/docs/schemas/"
	for _, file := range files {
		doc, err := jsonschema.UnmarshalJSON(strings.NewReader(readAll(t, file)))
		rig.Must(t, err)
		rig.Must(t, compiler.AddResource(base+filepath.Base(file), doc))
	}
	doc, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	rig.Must(t, err)
	rig.Must(t, compiler.MustCompile(base+schema+".schema.json").Validate(doc))
}

func TestThePolicysSchemaIsInStep(t *testing.T) {
	var schema struct {
		Properties map[string]struct {
			Enum    []string
			Default json.RawMessage
			Items   struct{ Enum []string }
		}
	}
	rig.Must(t, json.Unmarshal([]byte(readAll(t, root+"docs/schemas/council.schema.json")), &schema))
	want := []string{"instructions", "waivers", "prices", "models"}
	for _, s := range slices.Concat(policy.All, policy.PolicyOnly) {
		if property := schema.Properties[s.Name]; s.InPolicy {
			want = append(want, s.Name)
			equal(t, "default of "+s.Name, strings.Trim(string(property.Default), `"`), s.Default)
			if !s.Boolean() {
				equal(t, "choices of "+s.Name, property.Enum, s.Choices)
			}
		}
	}
	equal(t, "keys", keys(schema.Properties), slices.Sorted(slices.Values(append(want, "locked"))))
	equal(t, "keys that can be locked", slices.Sorted(slices.Values(append(schema.Properties["locked"].Items.Enum, "extends"))), slices.Sorted(slices.Values(want)))

	for _, file := range []string{"council.yml", "organisation.yml"} {
		_, err := policy.Load(policy.Request{OnDisk: root + "docs/examples/" + file, Trusted: &change.Tree{}, Head: &change.Tree{}})
		rig.Must(t, err)
		var example any
		rig.Must(t, yaml.Unmarshal([]byte(readAll(t, root+"docs/examples/"+file)), &example))
		asJSON, err := json.Marshal(example)
		rig.Must(t, err)
		validate(t, "council", string(asJSON))
	}
}

func jsonNames(of reflect.Type) (names []string) {
	switch of.Kind() {
	case reflect.Pointer, reflect.Slice:
		return jsonNames(of.Elem())
	case reflect.Struct:
		for field := range of.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" || field.Anonymous {
				names = append(append(names, jsonNames(field.Type)...), name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func TestWhatWeWriteFitsItsSchemaAndItsPage(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(first(standin.Run("touch x"), blocker))
	run := w.Action(alone)
	validate(t, "report", readAll(t, run.Outputs["report"]))
	equal(t, "outputs in action.yml", keys(readAction(t).Outputs), keys(run.Outputs))
	equal(t, "outputs on the settings page", keys(table(t, "Outputs")), keys(run.Outputs))

	request := regexp.MustCompile(`\{"persona".*`).FindString(readAll(t, root+"docs/envelope.md"))
	validate(t, "request", request)
	validate(t, "response", w.CLI(w.Clone(), rig.Vars{rig.Stdin: request}, "delegate", "--base-url", w.Model.URL()).Stdout)

	schemas := readAll(t, root+"docs/schemas")
	for _, written := range []reflect.Type{reflect.TypeFor[scorecard.Report](), reflect.TypeFor[delegate.Request](), reflect.TypeFor[delegate.Response]()} {
		for _, name := range jsonNames(written) {
			holds(t, schemas, fmt.Sprintf("%q: {", name))
		}
	}
	for _, m := range regexp.MustCompile(`Class = (".*")`).FindAllStringSubmatch(readAll(t, root+"scorecard/gap.go"), -1) {
		holds(t, schemas, m[1])
		holds(t, readAll(t, root+"docs/gaps.md"), "| "+strings.ReplaceAll(m[1], `"`, "`")+" |")
	}
}
