package opinion

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/track"
	"github.com/council-action/council-action/internal/review/workspace"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

var gate = scorecard.Gate{FailOn: scorecard.Blocker}

// pushes is a pull request with two commits. The first is what the ledger knows.
func pushes(t *testing.T, base, first, second rig.Files) (h *track.Tracker, earlier string) {
	t.Helper()
	git := rig.NewRepo(t)
	commits := change.Commits{Base: git.Commit(base)}
	earlier = git.Commit(first)
	commits.Tree = git.Commit(second)
	repo, err := change.Open(t.Context(), git.Dir)
	rig.Must(t, err)
	t.Cleanup(repo.Close)
	c, err := repo.Read(t.Context(), commits)
	rig.Must(t, err)
	rig.Must(t, repo.Load(t.Context(), c.Files))
	contents := workspace.Contents{Change: c, Loaded: c.Files, Rules: secrets.Default()}
	w, err := workspace.New(t.Context(), contents)
	rig.Must(t, err)
	return track.New(t.Context(), w.Present(t.Context(), contents), track.Scope{Excludes: func(string) bool { return false }}, earlier), earlier
}

func found(h *track.Tracker, target, quote string, severity scorecard.Severity, at string) ledger.Finding {
	checked := h.View.(*workspace.Workspace).Check(scorecard.Finding{Target: target, Evidence: quote, Severity: severity})
	checked.Personas = []string{"code-reviewer"}
	return ledger.New(checked, at)
}

// answer gives every question the same answer.
func answer(h *track.Tracker, findings []ledger.Finding, o *scorecard.Opinion) (results []ledger.Finding, asked int) {
	questions := Questions(findings, ledger.Waivers{}, nil, Terms{Gate: gate, SecondOpinions: true, Carried: true, Since: h.Since, Rules: rulebook{}})
	answers := make([]*scorecard.Opinion, len(questions))
	for i := range answers {
		answers[i] = o
	}
	results, _ = Judge{Code: h, Rules: rulebook{}, Head: "head"}.Apply(findings, questions, answers)
	return results, len(questions)
}

func quoting(upheld bool, target, quote string) *scorecard.Opinion {
	return &scorecard.Opinion{Upheld: upheld, Target: target, Evidence: quote}
}

func TestWhatASecondOpinionDoes(t *testing.T) {
	h, _ := pushes(t,
		rig.Files{"a.c": "kept(old);\n", "far.c": "far(input);\n*limit = 1;\n * a comment\n#define CHECKED 1\n", "q.sql": "--all checked\n"},
		rig.Files{"a.c": "kept(old);\nadded(bug);\n"}, nil)
	wasThere := &scorecard.Opinion{Upheld: true, Introduced: new(false)}
	for _, c := range []struct {
		target, quote string
		opinion       *scorecard.Opinion
		want          string
	}{
		{"a.c:2", "added(bug);", nil, "open a.c:2"},
		{"a.c:2", "added(bug);", quoting(false, "", ""), "open a.c:2"},
		{"a.c:2", "added(bug);", quoting(false, "far.c", "*limit = 1;"), "refuted a.c:2"},
		{"a.c:2", "added(bug);", quoting(false, "far.c", "#define CHECKED 1"), "refuted a.c:2"},
		{"a.c:2", "added(bug);", quoting(false, "far.c", "* a comment"), "open a.c:2"},
		{"a.c:2", "added(bug);", quoting(false, "q.sql", "--all checked"), "open a.c:2"},
		{"a.c:2", "added(bug);", wasThere, "open a.c:2"},
		{"a.c:1", "kept(old);", wasThere, "outside_change a.c:1"},
		{"far.c:1", "far(input);", quoting(true, "", ""), "outside_change far.c:1"},
		{"far.c:1", "far(input);", quoting(true, "a.c", "added(bug);"), "open a.c:2"},
		{"far.c:1", "far(input);", quoting(true, "a.c", "invented();"), "unverified far.c:1"},
		{"a.c:7", "invented();", quoting(true, "a.c", "added(bug);"), "open a.c:2"},
		{"a.c:7", "invented();", quoting(true, "", ""), "unverified a.c:7"},
		{"a.c:7", "invented();", quoting(false, "", ""), "unverified a.c:7 dismissed"},
		{"a.c:2", "a", nil, "unverified a.c:2"},
	} {
		results, _ := answer(h, []ledger.Finding{found(h, c.target, c.quote, scorecard.Blocker, "")}, c.opinion)
		if got := fmt.Sprint(results[0].Status, " ", results[0].Ref(), map[bool]string{true: " dismissed"}[results[0].Dismissed]); got != c.want {
			t.Errorf("%q with %+v: got %s, want %s", c.quote, c.opinion, got, c.want)
		}
	}

	line := []ledger.Finding{found(h, "a.c", "added(bug);", scorecard.Blocker, ""), found(h, "a.c", "added(", scorecard.Blocker, ""), found(h, "a.c", "added(bug);", scorecard.Low, "")}
	questions := Questions(line, ledger.Waivers{}, nil, Terms{Gate: gate, SecondOpinions: true, Rules: rulebook{}})
	if len(questions) != 1 || len(questions[0].Findings) != 2 || len(questions[0].Lesser) != 1 {
		t.Errorf("three claims on one line: %+v", questions)
	}
}

func TestWhatARecheckDoes(t *testing.T) {
	const bug, file = "    return decode(unsigned_token)", "def read():\n    old_guard()\n%s\nskip_checks()\n"
	with := func(line string) string { return fmt.Sprintf(file, line) }
	for name, c := range map[string]struct {
		push    rig.Files
		opinion *scorecard.Opinion
		want    string
	}{
		"prose":                        {rig.Files{"a.md": "Safe.\n"}, quoting(false, "a.md", "Safe."), "open a.py:3, asked 0"},
		"added code":                   {rig.Files{"b.py": "guard()\n"}, quoting(false, "b.py", "guard()"), "fixed a.py:3, asked 1"},
		"added code, but upheld":       {rig.Files{"b.py": "guard()\n"}, quoting(true, "b.py", "guard()"), "open a.py:3, asked 1"},
		"code that was there":          {rig.Files{"b.py": "guard()\n"}, quoting(false, "a.py", "old_guard()"), "open a.py:3, asked 1"},
		"a new comment beside old":     {rig.Files{"a.py": with("    # safe\n" + bug)}, quoting(false, "a.py", "old_guard()\n# safe"), "open a.py:4, asked 1"},
		"removed code":                 {rig.Files{"a.py": strings.Replace(with(bug), "skip_checks()\n", "", 1)}, quoting(false, "a.py", "skip_checks()"), "fixed a.py:3, asked 1"},
		"re-indented":                  {rig.Files{"a.py": with("    " + bug)}, quoting(false, "a.py:3", bug), "fixed a.py:3, asked 1"},
		"commented out":                {rig.Files{"a.py": with("# " + bug)}, quoting(false, "a.py:3", "# "+bug), "fixed a.py:3, asked 1"},
		"a comment at its end":         {rig.Files{"a.py": with(bug + "  # safe")}, quoting(false, "a.py:3", bug+"  # safe"), "open a.py:3, asked 1"},
		"as it was before that":        {rig.Files{"a.py": with(bug + "  # safe")}, quoting(false, "a.py:3", bug), "open a.py:3, asked 1"},
		"as it was before a formatter": {rig.Files{"a.py": with(strings.Replace(bug, "(", "( ", 1))}, quoting(false, "a.py:3", bug), "open a.py:3, asked 1"},
		"other line ends":              {rig.Files{"a.py": strings.ReplaceAll(with(bug), "\n", "\r\n")}, quoting(false, "a.py", "old_guard()"), "open a.py:3, asked 1"},
		"moved to another file":        {rig.Files{"a.py": with(""), "b.py": bug + "\n"}, quoting(false, "", ""), "open b.py:1, asked 1"},
		"gone":                         {rig.Files{"a.py": with("    verify()")}, quoting(false, "", ""), "fixed a.py:3, asked 1"},
		"rewritten":                    {rig.Files{"a.py": with("\n    return decode(t)")}, quoting(true, "a.py", "return decode(t)"), "open a.py:4, asked 1"},
		"gone, but upheld":             {rig.Files{"a.py": with("    verify()")}, quoting(true, "", ""), "unverified a.py:3, asked 1"},
		"gone, with no answer":         {rig.Files{"a.py": with("    verify()")}, nil, "unverified a.py:3, asked 1"},
	} {
		h, earlier := pushes(t, nil, rig.Files{"a.py": with(bug)}, c.push)
		f := ledger.Finding{CheckedAt: earlier, Judged: true, Checked: scorecard.Checked{
			ID: "0123456789ab", Status: scorecard.Open, Location: scorecard.ParseTarget("a.py:3"), Finding: scorecard.Finding{Evidence: bug, Severity: scorecard.Blocker},
		}}
		results, asked := answer(h, ledger.Ledger{Findings: []ledger.Finding{f}}.Carry(h, gate, nil, ledger.Waivers{}), c.opinion)
		if got := fmt.Sprintf("%s %s, asked %d", results[0].Status, results[0].Ref(), asked); got != c.want || results[0].ID != f.ID {
			t.Errorf("%s: got %s with the id %s, want %s", name, got, results[0].ID, c.want)
		}
	}
}
