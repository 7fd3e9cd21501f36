package calls

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/review/workspace"
	"github.com/council-action/council-action/internal/testkit/rig"
)

// shaping holds another value for each setting that could change a verdict.
var shaping = policy.Values{
	"base-url": "http://127.0.0.1:1/v1", "model": "other", "effort": "high", "personas": "code-reviewer", "question": "Is it safe?",
	"context-window": "9000", "intent": "false", "guidelines": "false", "second-opinion": "false", "exclude": "a.ts", "paths": "b.ts",
	"rule-files": "STYLE.md",
}

// exempt says why a setting is not in the fingerprint.
var exempt = map[string]string{
	"config extends":                                  "they say where the other settings come from",
	"base head pull-request":                          "they pick the change, whose contents are in it",
	"fail-on fail-on-gap waive-by self-waive":         "every run applies them to the findings afresh",
	"timeout concurrency max-tokens max-cost":         "what they stop is a gap, which is never reused",
	"skip-authors":                                    "a skipped file earns no credit",
	"inline-comments name workflow out-dir cache-dir": "they say where results go",
	"key-header":                                      "it says how the key is sent",
	"shard collect":                                   "they share out the same calls",
}

// fingerprints returns those of a.ts: for its credit, and for its first review.
func fingerprints(t *testing.T, r *rig.Repo, given policy.Values, version string) (credit, call string) {
	t.Helper()
	ctx := t.Context()
	base := r.Git("rev-parse", "HEAD~")
	head := r.Git("rev-parse", "HEAD")
	repo, err := change.Open(ctx, r.Dir)
	rig.Must(t, err)
	defer repo.Close()
	c, err := repo.Read(ctx, change.Commits{Base: base, Head: head, Tree: head, Policy: base})
	rig.Must(t, err)
	inForce, err := policy.Load(policy.Request{Trusted: c.Trusted, Head: c.Head, Files: change.Paths(c.Files), Given: given})
	rig.Must(t, err)
	p, err := plan.New(ctx, c, inForce, plan.Options{})
	rig.Must(t, err)
	files, err := workspace.New(ctx, workspace.Contents{Change: c, Loaded: p.Loaded, Rules: inForce.Rules})
	rig.Must(t, err)
	w := NewBuilder(c, inForce, p, files, version)
	if calls := w.Reviews(p.Batches(), ""); len(calls) > 0 {
		call = calls[0].Fingerprint
	}
	return w.Credits()[0].Fingerprint, call
}

func changed(t *testing.T, base rig.Files) *rig.Repo {
	r := rig.NewRepo(t)
	r.Commit(base)
	r.Commit(rig.Files{"a.ts": "one();\n"})
	return r
}

func TestEverySettingIsInTheFingerprintOrExempt(t *testing.T) {
	r := changed(t, rig.Files{"REVIEW.md": "Amounts are cents.\n", "STYLE.md": "Use tabs.\n"})
	usual, _ := fingerprints(t, r, nil, "1")
	exempted := strings.Fields(strings.Join(slices.Collect(maps.Keys(exempt)), " "))
	for _, setting := range slices.Concat(policy.All, policy.PolicyOnly) {
		if slices.Contains(exempted, setting.Name) {
			continue
		}
		if credit, _ := fingerprints(t, r, policy.Values{setting.Name: shaping[setting.Name]}, "1"); credit == usual {
			t.Errorf("%s does not change the fingerprint: add it there and to shaping, or say in exempt why it cannot change a verdict", setting.Name)
		}
	}
}

func TestTheSecondOpinionsModelEndsCreditButKeepsTheReviews(t *testing.T) {
	credit, call := fingerprints(t, changed(t, nil), nil, "1")
	for _, role := range []string{"model: careful", "effort: high"} {
		otherCredit, otherCall := fingerprints(t, changed(t, rig.Files{policy.DefaultPath: "models: {second-opinion: {" + role + "}}\n"}), nil, "1")
		if otherCredit == credit || otherCall != call {
			t.Errorf("%s: the same credit is %v, and the same call is %v", role, otherCredit == credit, otherCall == call)
		}
	}
}

func TestAFingerprintTakesOurVersionAndTheFilesContent(t *testing.T) {
	r := changed(t, nil)
	credit, call := fingerprints(t, r, nil, "1")
	newerCredit, newerCall := fingerprints(t, r, nil, "2")
	r.Git("reset", "--quiet", "--hard", "HEAD~")
	r.Commit(rig.Files{"a.ts": "one();\r\n"}) // its diff reads the same
	editedCredit, editedCall := fingerprints(t, r, nil, "1")
	if credit == newerCredit || call == newerCall || credit == editedCredit || call == editedCall {
		t.Error("two reviews that differ share a fingerprint")
	}
}
