package main

import (
	"os"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func TestAChangeToBytesThatAreNotUTF8IsSeen(t *testing.T) {
	t.Parallel()
	w := world(t,
		rig.Files{"Auth.java": "allow(\"\xb9\xdc\");\n", ".github/council.yml": "# caf\xe9\nfail-on: high\n", ".gitleaks.toml": "# caf\xe9\n[extend]\nuseDefault = true\n"},
		rig.Files{"Auth.java": "allow(\"\xb7\xc3\");\n"})
	w.Model.Follow(standin.Reviewer(scorecard.Finding{
		Target: "Auth.java:1", Evidence: `allow("\xb7\xc3");`, Claim: "Guests are let in.", Severity: scorecard.Low, Suggestion: `allow("\xb9\xdc");`,
	}))
	report := ends(t, w, w.Action(rig.Job{}), passed).Report()
	prompts := told(w)
	holds(t, prompts, `-: allow("\xb9\xdc");`, `+1: allow("\xb7\xc3");`, "not UTF-8")
	lacks(t, prompts, "\ufffd")
	holds(t, strings.Join(report.Notices, "\n"), "`\\xNN` in `Auth.java`")
	equal(t, "status", report.Findings[0].Status, scorecard.Open)
	equal(t, "suggestion", report.Findings[0].Suggestion, "")
}

func TestCredentialsAmongBytesThatAreNotUTF8AreFoundAndMasked(t *testing.T) {
	t.Parallel()
	key, password := "AKIA"+"QZ3RT5WX7LM2NP4K", rig.Letters("password", 12)
	w := world(t, nil, rig.Files{"db.ini": "caf\xe9" + key + "\nurl = postgres://app:" + password + "\xe4@db.internal/app\n"})
	run := w.Action(rig.Job{})
	equal(t, "annotations", places(w), []string{"db.ini:1", "db.ini:2"})
	prompts := told(w)
	holds(t, prompts, `caf\xe9[REDACTED]`)
	lacks(t, prompts+written(t, w, run), key, password)
}

func TestFixDoublesNoNeighbourAndKeepsEveryByte(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{"hi.php": "// Gr\xfc\xdfe\necho $name;\nexit;\n"})
	w.Model.Follow(standin.Reviewer(scorecard.Finding{
		Target: "hi.php:2", Evidence: "echo $name;", Claim: "It is not escaped.", Severity: scorecard.Low, Suggestion: `// Gr\xfc\xdfe` + "\necho esc($name);\nexit;",
	}))
	clone := w.Clone()
	w.CLI(clone, nil, "review", "--fix", "--base-url", w.Model.URL())
	got, err := os.ReadFile(clone.Dir + "/hi.php")
	rig.Must(t, err)
	equal(t, "the file", string(got), "// Gr\xfc\xdfe\necho esc($name);\nexit;\n")
}
