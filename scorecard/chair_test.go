package scorecard_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/council-action/council-action/scorecard"
)

func ExampleChair() {
	found := func(severity scorecard.Severity, claim string) []scorecard.Checked {
		return []scorecard.Checked{{
			ID: "1f0c9a7be3d2", Status: scorecard.Open, Location: scorecard.ParseTarget("login.ts:31"),
			Finding: scorecard.Finding{Severity: severity, Claim: claim},
		}}
	}
	report := scorecard.Chair([]scorecard.Scorecard{
		{Persona: "code-reviewer", Findings: found(scorecard.Medium, "Expiry is ignored.")},
		{Persona: "security-reviewer", Findings: found(scorecard.Blocker, "Unsigned tokens pass.")},
	}, nil, scorecard.Gate{FailOn: scorecard.Blocker})

	f := report.Findings[0]
	fmt.Println(report.Verdict, f.Ref(), f.Severity, f.Personas)
	fmt.Println(f.Claim)
	// Output:
	// blocked login.ts:31 blocker [code-reviewer security-reviewer]
	// Unsigned tokens pass. Expiry is ignored.
}

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

func TestNoSetOfFailuresPassesUnlessAllRecovered(t *testing.T) {
	rng, seen := rand.New(rand.NewPCG(1, 1)), map[scorecard.Verdict]int{}
	for range 5000 {
		gate := scorecard.Gate{FailOn: pick(rng, append(scorecard.Severities(), scorecard.Never)...), FailOnGap: pick(rng, true, false)}
		cards, gaps := []scorecard.Scorecard{{Persona: "a"}, {Persona: "b"}}, []scorecard.Gap(nil)
		lost, blocks := false, false
		for range rng.IntN(3) {
			class, recovered := pick(rng, scorecard.Timeout, scorecard.SchemaInvalid, scorecard.OverBudget), pick(rng, true, false)
			lost = lost || !recovered
			if pick(rng, true, false) {
				gaps = append(gaps, scorecard.Gap{Class: class, Recovered: recovered})
			} else { // a caller that forgets the gap must not get a pass either
				cards[0].Failures = append(cards[0].Failures, scorecard.Failure{Class: class, Recovered: recovered})
			}
		}
		for range rng.IntN(4) {
			rank := rng.IntN(5)
			f := scorecard.Checked{
				ID: pick(rng, "x", "y"), Finding: scorecard.Finding{Severity: scorecard.Severities()[rank]},
				Status: pick(rng, scorecard.Open, scorecard.OutsideChange, scorecard.Unverified, scorecard.Refuted, scorecard.Waived),
			}
			severe := rank <= slices.Index(scorecard.Severities(), gate.FailOn)
			blocks, lost = blocks || severe && f.Status == scorecard.Open, lost || severe && f.Status == scorecard.Unverified
			card := &cards[rng.IntN(2)]
			card.Findings = append(card.Findings, f)
		}

		want := scorecard.Pass
		if blocks {
			want = scorecard.Blocked
		} else if lost {
			want = scorecard.Incomplete
		}
		r := scorecard.Chair(cards, gaps, gate)
		seen[want]++
		if r.Verdict != want || r.Passed() != (!blocks && (!lost || !gate.FailOnGap)) {
			t.Fatalf("verdict %s, passed %v, want %s, for %+v", r.Verdict, r.Passed(), want, r)
		}
	}
	if len(seen) != 3 {
		t.Errorf("the cases gave only %v", seen)
	}
}

func FuzzParseTarget(f *testing.F) {
	for _, seed := range []string{"a.go", "a b.go:3", "c:d.go:3-9", "a.go:9-3", "a.go:99999999999999999999", ":1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, target string) {
		if l := scorecard.ParseTarget(target); l.EndLine < l.StartLine || l.StartLine > 0 && scorecard.ParseTarget(l.Ref()) != l {
			t.Errorf("%q reads as %+v", target, l)
		}
	})
}

func TestAFixedCredentialIsStillToBeRevokedBesideAnotherClaim(t *testing.T) {
	card := func(category, ask string) scorecard.Scorecard {
		f := scorecard.Finding{Claim: category, Severity: scorecard.Blocker, Category: category, Ask: ask}
		return scorecard.Scorecard{Findings: []scorecard.Checked{{ID: "a", Status: scorecard.Fixed, Finding: f}}}
	}
	leak, bug := card(scorecard.Credential, "Revoke it."), card("bug", "Check it.")
	for _, cards := range [][]scorecard.Scorecard{{leak, bug}, {bug, leak}} {
		if f := scorecard.Chair(cards, nil, scorecard.Gate{FailOn: scorecard.Blocker}).Findings[0]; f.Category != scorecard.Credential || f.Ask != "Revoke it." {
			t.Errorf("%+v", f)
		}
	}
}
