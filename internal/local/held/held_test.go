package held

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

var head = strings.Repeat("a", 40)

func finding(n int, severity scorecard.Severity, status scorecard.Status) scorecard.Checked {
	f := scorecard.Checked{
		ID: text.Digest(fmt.Sprint(n))[:12], Status: status, Personas: []string{"code-reviewer"}, Location: scorecard.ParseTarget(fmt.Sprint("a.ts:", n)),
		Finding: scorecard.Finding{Severity: severity, Claim: "It is wrong: " + text.Digest(fmt.Sprint("claim", n)), Evidence: "wrong();", Ask: "Mend it."},
	}
	if status == scorecard.Waived {
		f.Waiver = &scorecard.Waiver{ID: f.ID, By: "lead", Reason: "Only in *tests* & <demos>."}
	}
	return f
}

func report(gate scorecard.Gate, gaps []scorecard.Gap, findings ...scorecard.Checked) *scorecard.Report {
	r := scorecard.Chair([]scorecard.Scorecard{{Persona: "code-reviewer", Findings: findings}}, gaps, gate)
	r.Base, r.Head = strings.Repeat("b", 40), head
	r.PullRequest = &scorecard.PullRequest{Number: 7, Head: head}
	r.Files = []scorecard.File{{Path: "a.ts", Status: scorecard.FileReviewed}, {Path: "yarn.lock", Status: scorecard.FileSkipped, Reason: "generated"}}
	if len(gaps) > 0 {
		r.Files = append(r.Files, scorecard.File{Path: "b.ts", Status: scorecard.FileGap})
	}
	return r
}

// standing has the comment of r, and a ledger with its findings, no waivers, and outcome.
func standing(r *scorecard.Report, outcome *ledger.Outcome) ci.Standing {
	record := ledger.Record{Head: head, Gate: r.Gate, Outcome: outcome}
	for _, f := range r.Findings {
		if f.Status == scorecard.Waived {
			f.Status, f.Waiver = scorecard.Open, nil
		}
		record.Findings = append(record.Findings, ledger.Finding{Checked: f})
	}
	return ci.Standing{
		Head: head, Ledgers: []string{record.Next(ledger.Current{}).Text},
		Summary: annotate.Posted(annotate.Markdown(r, annotate.Page{Name: "Council: Passed"}, 33_000)),
	}
}

func gist(r *scorecard.Report) string {
	all := fmt.Sprint(annotate.Title(r), r.Passed(), r.GapClasses(), r.CountFiles())
	for _, f := range r.Findings {
		all += fmt.Sprint(" ", f.ID, f.Status, f.Waiver)
	}
	return all
}

func TestTheCommentsTextStandsInForAMissingOrEarlierOutcome(t *testing.T) {
	strict := scorecard.Gate{FailOn: scorecard.Blocker, FailOnGap: true}
	accepted := scorecard.Gate{FailOn: scorecard.Blocker, FailOnGap: true, GapsAccepted: &scorecard.Waiver{By: "lead", Reason: "Read."}}
	gaps := []scorecard.Gap{{Class: scorecard.Timeout, Message: scorecard.Timeout.Message("No answer."), Files: []string{"b.ts"}}}
	open, waived := finding(1, scorecard.Blocker, scorecard.Open), finding(12, scorecard.Blocker, scorecard.Waived)
	high := finding(3, scorecard.High, scorecard.Open)
	for name, want := range map[string]*scorecard.Report{
		"clean":         report(strict, nil),
		"advisory":      report(strict, nil, high),
		"blocked":       report(strict, gaps, open, waived, high),
		"waived":        report(strict, nil, waived),
		"fail-on high":  report(scorecard.Gate{FailOn: scorecard.High}, nil, high),
		"fail-on never": report(scorecard.Gate{FailOn: scorecard.Never}, nil, open),
		"a gap":         report(strict, gaps),
		"accepted gap":  report(accepted, gaps),
	} {
		earlier := ledger.NewOutcome(report(scorecard.Gate{FailOn: want.Gate.FailOn, FailOnGap: true}, gaps))
		earlier.Gaps = append(earlier.Gaps, ledger.Gap("Unread."))
		earlier.Files.Gap = 5
		for _, outcome := range []*ledger.Outcome{nil, earlier} {
			got, err := Report(7, standing(want, outcome))
			if err != nil {
				t.Fatal(err)
			}
			if gist(got) != gist(want) {
				t.Errorf("%s, with an outcome %v:\n got %s\nwant %s", name, outcome != nil, gist(got), gist(want))
			}
		}
	}
}

func TestABlockerThatTheCommentDoesNotShowStillBlocks(t *testing.T) {
	gate := scorecard.Gate{FailOn: scorecard.Blocker}
	passed := report(gate, nil)
	s := standing(report(gate, nil, finding(1, scorecard.Blocker, scorecard.Open)), ledger.NewOutcome(passed))
	s.Summary = standing(passed, nil).Summary
	if got, err := Report(7, s); err != nil || got.Verdict != scorecard.Blocked {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAFullLedgerKeepsItsVerdictAndEachClassOfGap(t *testing.T) {
	var findings []scorecard.Checked
	var gaps []scorecard.Gap
	for n := range 2000 {
		findings = append(findings, finding(n+1, scorecard.Low, scorecard.Open))
		class := []scorecard.Class{scorecard.Timeout, scorecard.TooLarge}[n/1999]
		gaps = append(gaps, scorecard.Gap{Class: class, Message: class.Message(text.Digest(fmt.Sprint(n))), Files: []string{text.Digest(fmt.Sprint(-n))}})
	}
	want := report(scorecard.Gate{FailOn: scorecard.Blocker, FailOnGap: true}, gaps, findings...)
	got, err := Report(7, standing(want, ledger.NewOutcome(want)))
	if err != nil {
		t.Fatal(err)
	}
	if got.Passed() || len(got.GapClasses()) != 2 || !strings.Contains(strings.Join(got.Notices, " "), "no room for some findings") {
		t.Errorf("got %s, %v, %q", got.Verdict, got.GapClasses(), got.Notices)
	}
}

func TestAnOutcomeThatWeCouldNotHaveWrittenIsDamage(t *testing.T) {
	r := report(scorecard.Gate{FailOn: scorecard.Blocker}, nil)
	if _, err := Report(7, standing(r, &ledger.Outcome{Verdict: "fine", Gate: r.Gate})); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

func TestAnOlderHeadsPassIsNoneAndCannotBeAccepted(t *testing.T) {
	r := report(scorecard.Gate{FailOn: scorecard.Never}, nil)
	s := standing(r, ledger.NewOutcome(r))
	s.Head = strings.Repeat("c", 40)
	got, err := Report(7, s)
	if err != nil {
		t.Fatal(err)
	}
	if page := annotate.Markdown(got, annotate.Page{}, annotate.FileBytes); got.Passed() || strings.Contains(page, "accept-gaps") {
		t.Errorf("passed is %v:\n%s", got.Passed(), page)
	}
}
