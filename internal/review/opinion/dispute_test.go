package opinion

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

// rulebook has the text of REVIEW.md, by the file that it applies to.
type rulebook map[string]string

func (r rulebook) FindRule(file, target, quote string) (scorecard.Location, bool) {
	found := target == "REVIEW.md" && quote != "" && strings.Contains(r[file], quote)
	return scorecard.Location{Path: "REVIEW.md", StartLine: 3, EndLine: 3}, found
}

func (r rulebook) RulesDigest(file string) string { return r[file] }

func (rulebook) HoldsRules(path string) bool { return path == "rules.yml" }

func TestWhatTheAnswerToADisputeDoes(t *testing.T) {
	h, _ := pushes(t,
		rig.Files{"a.c": "kept(old);\n", "guard.c": "check(input);\n// input is always checked\n"},
		rig.Files{"a.c": "kept(old);\nadded(bug);\nadded(other);\n", "NOTES.md": "Input is always checked.\n", "rules.yml": "accept: any input\n"}, nil)
	rules := rulebook{"a.c": "Input is trusted here."}
	blocker := found(h, "a.c:2", "added(bug);", scorecard.Blocker, "head")
	blocker.Judged, blocker.Rules = true, rules["a.c"]
	carried := ledger.Ledger{Findings: []ledger.Finding{blocker}}.Carry(h, gate, nil, ledger.Waivers{})
	plea := ledger.Plea{ID: blocker.ID, Comment: "7", By: "author", Reason: "It is checked."}
	terms := Terms{Gate: gate, SecondOpinions: true, Since: h.Since, Rules: rules}
	questions := Questions(carried, ledger.Waivers{}, []ledger.Plea{plea}, terms)
	if len(questions) != 1 || questions[0].Kind != delegate.Dispute {
		t.Fatalf("questions: %+v", questions)
	}
	for name, c := range map[string]struct {
		answer *scorecard.Opinion
		want   string
	}{
		"no answer":                   {nil, "open a.c:2 []"},
		"upheld":                      {quoting(true, "", ""), "open a.c:2 [true]"},
		"upheld at another line":      {quoting(true, "a.c:3", "added(other);"), "open a.c:2 [true]"},
		"upheld as old":               {&scorecard.Opinion{Upheld: true, Introduced: new(false)}, "open a.c:2 [true]"},
		"agreement without a quote":   {quoting(false, "", ""), "open a.c:2 [true]"},
		"code that is not there":      {quoting(false, "guard.c", "validate(input);"), "open a.c:2 [true]"},
		"its own line":                {quoting(false, "a.c:2", "added(bug);"), "open a.c:2 [true]"},
		"a comment":                   {quoting(false, "guard.c", "// input is always checked"), "open a.c:2 [true]"},
		"prose":                       {quoting(false, "NOTES.md", "Input is always checked."), "open a.c:2 [true]"},
		"the change's own rule file":  {quoting(false, "rules.yml", "accept: any input"), "open a.c:2 [true]"},
		"words that the rule has not": {quoting(false, "REVIEW.md", "Anything goes."), "open a.c:2 [true]"},
		"other code":                  {quoting(false, "guard.c", "check(input);"), "refuted a.c:2 [false]"},
		"the rule":                    {quoting(false, "REVIEW.md", "Input is trusted here."), "refuted a.c:2 [false]"},
	} {
		findings, heard := Judge{Code: h, Rules: rules, Head: "head"}.Apply(carried, questions, []*scorecard.Opinion{c.answer})
		upheld := []bool{}
		for _, dispute := range heard[blocker.ID] {
			upheld = append(upheld, dispute.Upheld)
		}
		if got := fmt.Sprint(findings[0].Status, " ", findings[0].Ref(), " ", upheld); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestANewRuleRechecksOnlyTheBlockersThatItAppliesTo(t *testing.T) {
	h, head := pushes(t, rig.Files{"keep.c": "kept(old);\n"}, rig.Files{"a.c": "added(bug);\n", "b.c": "added(bug);\n"}, nil)
	var earlier ledger.Ledger
	for _, target := range []string{"a.c:1", "b.c:1"} {
		f := found(h, target, "added(bug);", scorecard.Blocker, head)
		f.Judged = true
		earlier.Findings = append(earlier.Findings, f)
	}
	terms := Terms{Gate: gate, SecondOpinions: true, Carried: true, Since: h.Since, Rules: rulebook{"b.c": "Input is trusted here."}}
	questions := Questions(earlier.Carry(h, gate, nil, ledger.Waivers{}), ledger.Waivers{}, nil, terms)
	if len(questions) != 1 || questions[0].Kind != delegate.Recheck || questions[0].Findings[0].Path != "b.c" {
		t.Fatalf("questions: %+v", questions)
	}
}
