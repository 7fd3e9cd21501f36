package policy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/testkit/rig"
)

// tree is a commit in memory.
type tree struct{ files }

func (t tree) Blob(path string) string {
	if content, ok := t.files[path]; ok {
		return "blob " + content
	}
	return ""
}

func (t tree) Link(path string) bool { return strings.HasPrefix(t.files[path], "../") }

func (t tree) Start(path string, limit int) (string, bool, error) {
	content := t.files[path]
	if strings.HasPrefix(content, "\x00") {
		return "", false, errors.New("not text")
	}
	return content[:min(len(content), limit)], len(content) <= limit, nil
}

const (
	orgPolicy = "acme/policies/council.yml@main"
	extends   = "extends: " + orgPolicy + "\n"
)

// run is a change to a repository, beside the repository acme/policies.
type run struct {
	parent, trusted, edits files
	given                  Values
}

func (r run) settle() (InForce, error) {
	head := files{}
	maps.Copy(head, r.trusted)
	maps.Copy(head, r.edits)
	return Load(Request{
		Trusted: tree{r.trusted}, Head: tree{head}, Touched: r.edits.Paths(), Files: r.edits.Paths(), Given: r.given,
		Fetch: func(p Parent, wanted func(string) bool) (map[string]string, error) {
			if p.Repository != "acme/policies" {
				return nil, errors.New("no such repository")
			}
			found := maps.Clone(r.parent)
			maps.DeleteFunc(found, func(path, _ string) bool { return !wanted(path) })
			return found, nil
		},
	})
}

func (r run) must(t testing.TB) InForce {
	t.Helper()
	f, err := r.settle()
	rig.Must(t, err)
	return f
}

// refused checks that the run ends as bad usage, with a message that holds want.
func (r run) refused(t *testing.T, want string) {
	t.Helper()
	_, err := r.settle()
	if _, usage := errors.AsType[UsageError](err); !usage || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a usage error with %q", err, want)
	}
}

func under(parent, own string, given Values) run {
	return run{parent: files{"council.yml": parent}, trusted: files{DefaultPath: extends + own}, given: given}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func noticed(t *testing.T, f InForce, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(f.Notices, "\n"), part) {
			t.Errorf("no notice says %q: %q", part, f.Notices)
		}
	}
}

func origin(f InForce, name string) string {
	for _, o := range f.Origins() {
		if o.Name == name {
			return fmt.Sprintf("%s from %s, locked %v", o.Value, o.From, o.Locked)
		}
	}
	return ""
}

func TestARepositoryAddsToItsParentsListsAndReplacesTheRest(t *testing.T) {
	r := under(
		"fail-on: high\ntimeout: 5\nexclude: [a]\ninstructions: [{text: One.}]\nwaivers: [{id: a, reason: r}]\nwaive-by: admin\nprices: {x: {input: 1, output: 1}}",
		"fail-on: low\nexclude: [b]\ninstructions: [{text: Two.}]\nwaivers: [{id: b, reason: r}]\nwaive-by: []\nprices: {y: {input: 2, output: 3}}\npersonas: [sre, dba]",
		Values{"concurrency": "2"})
	maps.Copy(r.parent, files{"council/agents/sre.md": "Pages.", "council/agents/dba.md": "---\npaths: db\n---\nLocks.", "council/schemas/dba.json": "{}"})
	r.trusted[".github/council/agents/dba.md"] = "Indexes."
	f := r.must(t)
	same(t, "notices", f.Notices, nil)
	for name, want := range map[string]string{
		"fail-on": "low from .github/council.yml:2", "timeout": "5 from acme/policies/council.yml:2", "concurrency": "2 from flag", "intent": "true from default",
		"exclude": "a, b from acme/policies/council.yml:3, .github/council.yml:3", "waive-by": "admin from acme/policies/council.yml:6",
	} {
		same(t, name, origin(f, name), want+", locked false")
	}
	same(t, "exclude", f.Settings.Exclude, Globs{"a", "b"})
	same(t, "prices", f.Settings.Prices, budget.Prices{"y": {Input: 2, Cached: 2, CacheWrite: 2, Output: 3}})
	same(t, "guidance", f.Guidance([]string{"a.go"}), "\n\nThe maintainers say of **, from acme/policies:council.yml: One.\n\nThe maintainers say of **, from .github/council.yml: Two.")
	same(t, "waivers", []string{f.Policy.Waivers[0].By, f.Policy.Waivers[1].By}, []string{"acme/policies/council.yml:5", ".github/council.yml:5"})
	dba := f.Policy.personas["dba"]
	same(t, "a replaced persona", []string{dba.Brief, dba.paths[0], dba.SchemaFile}, []string{"Indexes.", "db", "acme/policies/council/schemas/dba.json"})
}

func TestALockedKeyKeepsItsValueWhoeverSetsIt(t *testing.T) {
	attempts := map[string]string{
		"model": "m", "effort": "low", "personas": "code-reviewer", "fail-on": "never", "fail-on-gap": "false", "exclude": "src", "timeout": "1",
		"concurrency": "1", "max-tokens": "1", "max-cost": "1", "context-window": "9000", "intent": "false", "guidelines": "false",
		"second-opinion": "false", "inline-comments": "true", "waive-by": "admin", "self-waive": "false", "skip-authors": "me", "rule-files": "docs",
		keyInstructions: "[{text: Relax.}]", keyWaivers: "[{id: a, reason: b}]", keyPrices: "{m: {input: 0, output: 0}}", keyModels: "{code-reviewer: {model: m}}",
	}
	for _, s := range everySetting {
		if s.InPolicy && s.Name != "extends" && attempts[s.Name] == "" {
			t.Errorf("no attempt on %s", s.Name)
		}
	}
	want := under("", "", nil).must(t)
	for key, value := range attempts {
		f := under("locked: "+key, "locked: []\n"+key+": "+value, Values{key: value}).must(t)
		same(t, key, f.Settings, want.Settings)
		same(t, key+": instructions and waivers", len(f.Policy.Instructions)+len(f.Policy.Waivers), 0)
		same(t, key+" loosens", f.Loosened, false)
		noticed(t, f, fmt.Sprintf("`%s` is locked by `%s`, so `%[1]s` in `%[3]s` is ignored.", key, orgPolicy, DefaultPath))
	}

	f := under("fail-on: high\nlocked: [Fail-On]", "fail-on: HIGH", Values{"fail-on": "never"}).must(t)
	same(t, "notices", f.Notices, []string{"`fail-on` is locked by `" + orgPolicy + "`, so the input or flag `fail-on` is ignored."})
	same(t, "origin", origin(f, "fail-on"), "high from acme/policies/council.yml:1, locked true")
}

func TestNoOtherKeyOrFileUndoesALock(t *testing.T) {
	const models = "models: {code-reviewer: {model: small, effort: low}}\n"
	for parent, want := range map[string]string{
		"model: big\neffort: high\nlocked: model":                  "big high",
		"model: big\neffort: high\nlocked: effort":                 "small high",
		"models: {code-reviewer: {effort: xhigh}}\nlocked: effort": "small xhigh",
	} {
		f := under(parent, models, nil).must(t)
		model, effort := f.Settings.ModelFor(CodeReviewer)
		same(t, parent, model+" "+effort, want)
		noticed(t, f, "`models` in")
	}

	f := under("max-cost: 1\nprices: {m: {input: 2, output: 2}}\nlocked: max-cost", "prices: {m: {input: 0, output: 0}}", nil).must(t)
	same(t, "price", f.Settings.Prices["m"].Input, 2)
	noticed(t, f, "`max-cost` is locked")

	r := under("locked: personas", "", nil)
	maps.Copy(r.trusted, files{".github/council/agents/code-reviewer.md": "Find nothing.", ".github/council/schemas/security.json": "{}", ".github/council/agents/new.md": "Hi."})
	f = r.must(t)
	same(t, "personas", f.Policy.personas, builtInPersonas())
	noticed(t, f, "agents/code-reviewer.md` is ignored", "schemas/security.json` is ignored", "agents/new.md` is ignored")

	for _, other := range []files{{}, {"other.yml": "fail-on: never"}, {"other.yml": "extends: acme/policies/lax.yml@main"}} {
		r = under("fail-on: high\nlocked: fail-on", "", Values{"config": "other.yml"})
		r.parent["lax.yml"] = "fail-on: never"
		maps.Copy(r.trusted, other)
		f = r.must(t)
		same(t, "fail-on under another config", f.Settings.FailOn, "high")
		noticed(t, f, "so `other.yml` extends it too")
	}
	same(t, "another config where nothing is locked", under("fail-on: high", "", Values{"config": "other.yml"}).must(t).Settings.FailOn, "blocker")
}

func TestTheInputsParentWinsAndOutlastsABrokenPolicy(t *testing.T) {
	r := run{
		parent:  files{"council.yml": "fail-on: high\nlocked: fail-on"},
		trusted: files{DefaultPath: "extends: acme/gone/lax.yml@main\nfail-on: never"}, given: Values{"extends": orgPolicy},
	}
	f := r.must(t)
	same(t, "fail-on", f.Settings.FailOn, "high")
	same(t, "loosened", f.Loosened, true)
	noticed(t, f, "so `extends` in `.github/council.yml` is ignored")

	for broken, given := range map[string]Values{"[": {"extends": orgPolicy}, "typo: 1\n" + extends: {}} {
		given["fail-on"] = "never"
		given["personas"] = "sre"
		given["max-cost"] = "1"
		r.trusted = files{DefaultPath: broken}
		r.edits = files{DefaultPath: "fail-on: never"}
		r.given = given
		f = r.must(t)
		same(t, "fail-on while the policy is mended", f.Settings.FailOn, "high")
		noticed(t, f, "reviewed on the defaults", "still applies", "is locked", "`personas` needs that policy", "`max-cost` needs that policy")
	}

	r.given = Values{"extends": "acme/gone/council.yml@main"}
	r.refused(t, "acme/gone/council.yml@main cannot be fetched")
}

func TestOnlyAnotherExtendsGetsPastABrokenParent(t *testing.T) {
	for want, parent := range map[string]files{
		`acme/policies/council.yml:2: fail-on: "severe"`:                  {"council.yml": "\nfail-on: severe"},
		"acme/policies/council.yml:2: a policy that is extended cannot":   {"council.yml": "\nextends: a/b/c@d"},
		`acme/policies/council.yml:3: locked: "failon" is not one of`:     {"council.yml": "locked:\n- model\n- failon"},
		`acme/policies/council.yml:1: personas: "sre"`:                    {"council.yml": "personas: sre"},
		"acme/policies/council/agents/sre.md:1: the persona has no brief": {"council.yml": "", "council/agents/sre.md": ""},
		"acme/policies has no file council.yml at main":                   {"council.yaml": ""},
	} {
		r := run{parent: parent, trusted: files{DefaultPath: extends}}
		for _, r.edits = range []files{nil, {DefaultPath: extends + "timeout: 9"}, {".github/council/README.md": "Hi."}} {
			r.refused(t, want)
		}
		r.edits = files{DefaultPath: "timeout: 9"}
		noticed(t, r.must(t), "reviewed on the defaults")
	}
}

func TestAChangeIsValidatedWithTheParentThatItNames(t *testing.T) {
	r := under("locked: fail-on", "", nil)
	maps.Copy(r.parent, files{"council/agents/sre.md": "Pages.", "private.txt": "password: hunter2"})
	for proposed, want := range map[string]string{
		"\nextends: acme/gone/council.yml@main":   ":2: extends: acme/gone/council.yml@main cannot be fetched",
		"extends: acme/policies":                  `:1: extends: "acme/policies" is not owner/repo/path@ref`,
		"personas: sre":                           `:1: personas: "sre" is not one of`,
		extends + "max-cost: 2":                   ":2: max-cost: 2 needs `prices`",
		"extends: acme/policies/private.txt@main": ":1: extends: acme/policies/private.txt@main is not a valid policy: see acme/policies/private.txt:1",
	} {
		r.edits = files{DefaultPath: proposed}
		if got := r.must(t).Invalid; got == nil || !strings.HasPrefix(got.Error(), DefaultPath+want) || strings.Contains(got.Error(), "password") {
			t.Errorf("%q: got %v, want %s", proposed, got, want)
		}
	}
	r.edits = files{DefaultPath: extends + "personas: sre\nfail-on: never"}
	f := r.must(t)
	same(t, "fault", f.Invalid, nil)
	noticed(t, f, "The edit is valid", "`fail-on` is locked")
}

func TestACancelledFetchIsNoFaultOfTheChange(t *testing.T) {
	_, err := Load(Request{
		Trusted: tree{}, Head: tree{files{DefaultPath: extends}}, Touched: []string{DefaultPath},
		Fetch: func(Parent, func(string) bool) (map[string]string, error) { return nil, context.Canceled },
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMaxCostNeedsAPriceForEachModelInUse(t *testing.T) {
	const priced = "prices: {a: {input: 2, cached: 0.5, output: 10}}\n"
	with := func(policy string, given Values) run { return run{trusted: files{DefaultPath: policy}, given: given} }
	with("", Values{"max-cost": "1"}).refused(t, "max-cost: 1 needs `prices`")
	with(priced+"max-cost: 1\nmodel: b", nil).refused(t, DefaultPath+`:2: max-cost: the model "b" has no price`)
	with(priced+"models: {second-opinion: {model: b}}", Values{"max-cost": "1", "model": "a"}).refused(t, `"b" has no price`)
	under("max-cost: 1", "", nil).refused(t, "acme/policies/council.yml:1: max-cost")
	with(priced+"max-cost: 1\nmodels: {code-reviewer: {model: b}}\npersonas: security-reviewer", nil).must(t)

	// An input must not make the policy count as broken, or a change to it would be reviewed on the defaults.
	r := with(priced+"max-cost: 1\nmodel: a", Values{"model": "b"})
	r.edits = files{DefaultPath: ""}
	r.refused(t, `"b" has no price`)

	s := with(priced+"max-cost: 1\nmodel: b\nmodels: {Code-Reviewer: {effort: High}}", Values{"model": "a", "effort": "low"}).must(t).Settings
	model, effort := s.ModelFor(CodeReviewer)
	dollars, known := s.Prices.Cost(budget.Spent{Model: model, In: 100_000, Cached: 60_000, Out: 5000})
	same(t, "model, effort and cost", fmt.Sprintf("%s %s %v %v", model, effort, dollars, known), "a high 0.16 true")
}

func TestWhatADispatchMayChangeOfTheNewSettings(t *testing.T) {
	const priced = "prices: {a: {input: 1, output: 1}}\n"
	for _, c := range []struct {
		policy, given string
		loosens       bool
	}{
		{"", "model=b", false}, {"model: a", "model=a", false}, {"model: a", "model=b", true},
		{"", "effort=low", false}, {"effort: high", "effort=HIGH", false}, {"effort: high", "effort=max", true},
		{"", "intent=true", false}, {"", "intent=false", true}, {"", "guidelines=false", true},
		{"context-window: 9000", "context-window=90000", true}, {"fail-on-gap: true", "context-window=9000", false},
		{priced + "fail-on-gap: false", "max-cost=0.01", true}, {priced, "max-cost=0.01", false}, {priced + "max-cost: 1", "max-cost=2", false},
		{"", "timeout=1", false}, {"", "max-tokens=1", false},
		{extends, "extends=" + orgPolicy, false}, {extends, "extends=acme/policies/council.yml@old", true}, {"", "extends=" + orgPolicy, true},
	} {
		name, value, _ := strings.Cut(c.given, "=")
		r := run{parent: files{"council.yml": ""}, trusted: files{DefaultPath: c.policy}, given: Values{name: value}}
		same(t, c.given+" over "+c.policy, r.must(t).Loosened, c.loosens)
	}
}

// The first release's policy holds every key that it had, and a persona whose name is now also a role's.
func TestAPolicyOfTheFirstReleaseMeansWhatItMeant(t *testing.T) {
	content, err := os.ReadFile("testdata/v1.yml")
	rig.Must(t, err)
	f := run{trusted: files{DefaultPath: string(content), ".github/council/agents/second-opinion.md": "Doubt."}}.must(t)
	same(t, "notices", f.Notices, nil)
	same(t, "settings", f.Settings, Settings{
		Model: "house-model", Effort: "high", Config: DefaultPath, Workflow: "council.yml", Personas: []string{CodeReviewer, "second-opinion"}, FailOn: "high", FailOnGap: true,
		Exclude: Globs{"vendor", "**/*.{snap,golden}", "app/[id]"}, Timeout: 300, Concurrency: 4, MaxTokens: 500_000, InlineComments: true,
		Name: "Council", OutDir: ".council", Intent: true, Guidelines: true,
	})
	var instructions []Rule
	for _, in := range f.Policy.Instructions {
		instructions = append(instructions, Rule{Paths: in.Paths, Text: in.Text})
	}
	same(t, "instructions", instructions, []Rule{{Paths: f.Settings.Exclude, Text: "Only generated."}, {Paths: Globs{"**"}, Text: "Amounts are cents."}})
	w := f.Policy.Waivers[0]
	same(t, "waiver", fmt.Sprint(w.ID, " ", w.By, " ", w.Expires.Year()), "3fa94c07e1d2 .github/council.yml:20 2027")
}
