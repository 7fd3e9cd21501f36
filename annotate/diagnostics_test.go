package annotate

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/council-action/council-action/scorecard"
)

func twoClaims() *scorecard.Report {
	at := func(status scorecard.Status, f scorecard.Finding) scorecard.Checked {
		return scorecard.Checked{ID: "3fa94c07e1d2", Status: status, Location: scorecard.ParseTarget("src/a  b.ts:4-5"), Finding: f}
	}
	return scorecard.Chair([]scorecard.Scorecard{{Persona: "code-reviewer", Findings: []scorecard.Checked{
		at(scorecard.Open, scorecard.Finding{Severity: scorecard.High, Claim: "It leaks\n\x1b[2J<img src=x> @octocat.", Ask: "Close it.", Suggestion: "close();\r\n"}),
		at(scorecard.Open, scorecard.Finding{Severity: scorecard.Low, Claim: "It is slow.", Ask: "Cache it."}),
		at(scorecard.Refuted, scorecard.Finding{Severity: scorecard.Blocker, Claim: "It is wrong."}),
	}}}, nil, scorecard.Gate{FailOn: scorecard.High})
}

func TestLinesHaveOneOpenClaimEach(t *testing.T) {
	want := "../src/a  b.ts:4:1: error: It leaks \ufffd[2J<img src=x> @octocat. Fix: Close it. [high, id 3fa94c07e1d2]\n" +
		"../src/a  b.ts:4:1: note: It is slow. Fix: Cache it. [low, id 3fa94c07e1d2]\n"
	if got := Lines(twoClaims(), "docs"); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestRDJSONKeepsClaimsApartAndAsText(t *testing.T) {
	var result rdResult
	if err := json.Unmarshal(RDJSON(twoClaims(), "Council", "."), &result); err != nil || len(result.Diagnostics) != 2 {
		t.Fatalf("got %+v (%v)", result, err)
	}
	worst, other := result.Diagnostics[0], result.Diagnostics[1]
	if strings.Contains(worst.Message, "<img") || strings.Contains(worst.Message, "@octocat") || worst.Severity != "ERROR" ||
		worst.Suggestions[0] != (rdSuggestion{rdRange{rdPosition{4}, rdPosition{5}}, "close();"}) {
		t.Errorf("the worst claim is %+v", worst)
	}
	if other.Message != "It is slow.\n\nFix: Cache it." || other.Severity != "INFO" || other.Suggestions != nil {
		t.Errorf("the other claim is %+v", other)
	}
}
