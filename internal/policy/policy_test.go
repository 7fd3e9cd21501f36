package policy

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/council-action/council-action/internal/testkit/rig"
)

var faults = map[string]string{
	"model: x\nfail-onn: high":                        `2: unknown key "fail-onn": the keys are concurrency, context-window,`,
	"\nfail-on: severe":                               `2: fail-on: "severe" is not one of blocker, high, medium, low, nit, never`,
	"fail-on-gap: yes":                                `1: fail-on-gap: "yes" is not one of true, false`,
	"timeout: 10m":                                    `1: timeout: "10m" is not a whole number`,
	"timeout: 1\ntimeout: 2":                          `2: "timeout" is set twice`,
	"base-url: http://x":                              `1: unknown key "base-url"`,
	"model: [a]":                                      `1: model takes a plain value`,
	"exclude:\n- a\n- 'b['":                           `3: exclude: "b[" is not a valid glob`,
	"exclude:\n- !keep.go":                            `2: exclude: YAML reads "!keep.go" as a tag`,
	"exclude:\n- '!keep.go'":                          `2: exclude: "!keep.go" starts with !`,
	"exclude:\n- **/*.snap":                           `2: not valid YAML`,
	"personas:\n- code-reviewer\n- poet":              `3: personas: "poet" is not one of code-reviewer,`,
	"waivers:\n- id: abc":                             `2: a waiver needs an id and a reason`,
	"waivers:\n- {id: a, reason: b, expires: 1/2/27}": `2: expires: "1/2/27" is not a date`,
	"instructions: be kind":                           `1: instructions must be a list`,
	"- a":                                             "1: expected `key: value`",
	"model: a\n---\nmodel: b":                         `2: a second YAML document`,

	"prices:\n  m:\n    input: $2":             `3: prices: m: input: "$2" is not a number of dollars`,
	"prices:\n  m: {input: 1, output: -1}":     `2: prices: m: output: "-1" is not a number`,
	"prices:\n  m: {input: NaN, output: 1}":    `2: prices: m: input: "NaN" is not a number`,
	"prices:\n  m: {input: .inf, output: 1}":   `2: prices: m: input: ".inf" is not a number`,
	"prices:\n  m: {input: 1}":                 `2: prices: m needs both input and output`,
	"prices:\n  m:":                            `2: prices: m needs both input and output`,
	"prices: [m]":                              "1: prices needs `model:",
	"prices:\n  <<: {input: 1, output: 1}":     `2: YAML's merge key`,
	"models:\n  poet: {model: m}":              `2: models: "poet" is not one of code-reviewer, dual-deploy-reviewer, security-reviewer, second-opinion`,
	"models:\n  second-opinion: {effort: big}": `2: models: effort: "big" is not one of`,
	"models:\n  code-reviewer: m":              "2: expected `key: value` lines, with the keys effort, model",
	"max-cost: 0":                              `1: max-cost: "0" would allow no request`,
	"context-window: 4096":                     `1: context-window: "4096" is not a whole number from 8000`,
	"waive-by:\n- admin\n- lead":               `3: waive-by: "lead" is not one of write, maintain, admin, '@login'`,
	"waive-by:\n- @lead":                       `2: not valid YAML`,
	"skip-authors: two words":                  `1: skip-authors: "two words" is not a login`,
	"extends: acme/../x/y.yml@main":            `1: extends: "acme/../x/y.yml@main" is not owner/repo/path@ref`,
	"extends: a/b/c@x:refs/heads/y":            `1: extends: "a/b/c@x:refs/heads/y" is not`,
}

func TestWhatExpandsTooFarIsRefusedWithItsLine(t *testing.T) {
	laughs := "instructions:\n- &a0 [x, x]\n"
	for i := range 25 {
		laughs += fmt.Sprintf("- &a%d [*a%d, *a%[2]d]\n", i+1, i)
	}
	wide := "'" + strings.Repeat("{a,b}", 9) + "'"
	for content, want := range map[string]string{
		"exclude:\n- '" + strings.Repeat("{a,b}", 70) + "'":                         `2: .*more than 1000 alternatives`,
		"exclude:\n- '" + strings.Repeat("{", 900) + strings.Repeat("}", 900) + "'": `2: .*nests braces more than 8 deep`,
		"exclude:\n- '" + strings.Repeat("**/a/", 20) + "'":                         `2: .*holds \*\* more than 16 times`,
		"exclude:\n- " + strings.Repeat("a", 5000):                                  `2: .*over the limit of 4096 bytes`,
		"instructions:\n" + strings.Repeat("- {text: a, paths: "+wide+"}\n", 20):    `11: paths: the globs together expand`,
		"exclude: &a [*a]": `1: with its aliases written out`,
		laughs:             `\d\d: with its aliases written out`,
		"instructions:\n- &a {text: " + strings.Repeat("a", 100_000) + "}\n" + strings.Repeat("- *a\n", 99): `12: with its aliases written out`,
	} {
		if _, err := load(files{"p.yml": content}, "p.yml"); err == nil || !regexp.MustCompile("^p.yml:"+want).MatchString(err.Error()) {
			t.Errorf("%.60q: got %v, want %s", content, err, want)
		}
	}
	if _, err := Resolve(Values{"paths": strings.Repeat("{a,b}", 10)}); err == nil {
		t.Error("an input may expand without limit")
	}
	for glob, want := range map[string]int{"a": 1, "{a,b}/{c,d,e}": 6, "x{a,{b,c}{d,e},}": 6, `\{a,b\}[{,}]`: 1} {
		if got, _ := alternatives(glob); got != want {
			t.Errorf("%s has %d alternatives, want %d", glob, got, want)
		}
	}
}

func TestAFaultNamesItsLineValueAndChoices(t *testing.T) {
	for content, want := range faults {
		if _, err := load(files{"p.yml": content}, "p.yml"); err == nil || !strings.HasPrefix(err.Error(), "p.yml:"+want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
	for file, c := range map[string][2]string{
		"council/agents/a.md":              {"---\npath: x\n---\nLook.", `2: unknown key "path"`},
		"council/agents/b.md":              {"---\npaths: x\nLook.", "1: the front matter is never closed"},
		"council/agents/c.md":              {"---\n---\n", "1: the persona has no brief"},
		"council/agents/d e.md":            {"Look.", "1: a persona's name"},
		"council/schemas/nobody.json":      {"{}", "1: a schema is named after its persona"},
		"council/schemas/security.json":    {"{\n\"a\": ,}", "2: not a usable JSON Schema"},
		"council/schemas/dual-deploy.json": {`{"properties": {"findings": {"items": {"additionalProperties": false}}}}`, `1: not a usable JSON Schema: the schema must allow a finding's "target"`},
		"council/schemas/code.json":        {`{"additionalProperties": false}`, `1: not a usable JSON Schema: the schema must allow`},
	} {
		if _, err := load(files{file: c[0]}, "p.yml"); err == nil || !strings.HasPrefix(err.Error(), file+":"+c[1]) {
			t.Errorf("%s: got %v, want %s", file, err, c[1])
		}
	}
}

func TestAPolicyReadsTheSameFromAnyEditor(t *testing.T) {
	utf16 := func(s string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		return encoded
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	repo := rig.NewRepo(t)
	var want *Policy
	for i, save := range []func(string) string{strings.Clone, crlf, func(s string) string { return "\ufeff" + crlf(s) }, utf16} {
		repo.Write(rig.Files{
			"p.yml":                    save("fail-on: High\ninstructions:\n- text: |\n    Café.\n    Two.\nwaivers:\n- {id: 012e45, reason: r, expires: 2030-01-02}\n"),
			"council/agents/sre.md":    save("---\npaths: [ops]\n---\nOne.\nTwo.\n"),
			"council/schemas/sre.json": save("{\n}\n"),
		})
		got, err := load(disk(repo.Dir+"/council"), repo.Dir+"/p.yml")
		rig.Must(t, err)
		if i == 0 {
			want = got
		} else if !reflect.DeepEqual(got, want) {
			t.Errorf("form %d: got %+v, want %+v", i, got, want)
		}
	}
	w, lastDay := want.Waivers[0], time.Date(2030, 1, 2, 23, 59, 0, 0, time.UTC)
	if w.ID != "012e45" || w.Expired(lastDay) || !w.Expired(lastDay.Add(time.Minute)) || want.personas["sre"].Schema == "" {
		t.Errorf("%+v", want)
	}
}

func TestPrecedenceAndLoosening(t *testing.T) {
	p, err := load(files{"p.yml": "fail-on: high\nfail-on-gap: true\ntimeout: 30\nexclude: [a, '*.{x,y}']\nsecond-opinion: false\nmodel:\n"}, "p.yml")
	rig.Must(t, err)
	own, err := p.Settings(nil)
	rig.Must(t, err)
	s, err := p.Settings(Values{"timeout": " 5 ", "fail-on": ""})
	if err != nil || s.Timeout != 5 || s.FailOn != "high" || s.Concurrency != 8 || !s.Exclude.Match("a/b/c") || !s.Exclude.Match("b.y") || s.Exclude.Match("b/c.y") {
		t.Errorf("%+v, %v", s, err)
	}
	for given, want := range map[string]bool{
		"fail-on=low": false, "exclude=a": false, "timeout=1": false, "fail-on=blocker": true, "fail-on=never": true,
		"fail-on-gap=false": true, "exclude=a,b": true, "personas=code-reviewer": true, "second-opinion=true": true, "question=Why?": true,
	} {
		name, value, _ := strings.Cut(given, "=")
		if s, err := p.Settings(Values{name: value}); err != nil || s.loosens(own) != want {
			t.Errorf("%s should loosen: %v (%v)", given, want, err)
		}
	}
}

func TestAFolderWithBracketsMatchesAsWritten(t *testing.T) {
	if !(Globs{"app/[id]"}).Match("app/[id]/page.tsx") || (Globs{"app"}).Match("apple/a") {
		t.Error("the wrong paths match")
	}
}

func TestWhoTakesAFile(t *testing.T) {
	p := defaultPolicy(DefaultPath)
	for file, want := range map[string]int{"a.go": 2, "A.MD": 0, "x/Dockerfile": 3, "main.tf": 3, "c/templates/a.yaml": 3, "values-prod.yaml": 3, "any.yml": 2, "pod.yml": 3} {
		var lines []string
		if file == "pod.yml" {
			lines = []string{"apiVersion: v1", "kind: Pod"}
		}
		got := 0
		for _, persona := range p.personas {
			if p.Takes(persona, file, lines) {
				got++
			}
		}
		if got != want {
			t.Errorf("%s has %d personas, want %d", file, got, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	example, err := os.ReadFile("../../docs/examples/council.yml")
	rig.Must(f, err)
	f.Add(string(example), "---\npaths: [a]\n---\nLook.")
	for content := range faults {
		f.Add(content, "Look.")
	}
	f.Fuzz(func(t *testing.T, content, persona string) {
		p, err := load(files{"p.yml": content, "council/agents/a.md": persona}, "p.yml")
		if err == nil {
			_, err = p.Settings(nil)
			rig.Must(t, err)
		} else if fault, ok := errors.AsType[*Error](err); !ok || fault.Line < 1 {
			t.Errorf("a fault with no place: %v", err)
		}
	})
}

// load reads the policy at file, and what lies beside it, but no parent.
func load(src Source, file string) (*Policy, error) {
	l, err := readLayer(src, file)
	if err != nil {
		return nil, err
	}
	return defaultPolicy(file).extend(l)
}
