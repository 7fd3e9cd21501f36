// Package held makes a report of what CI holds on a pull request: its ledger, checked against the comment's text, the check and the head. It does no I/O.
package held

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// Report passes only if the last run passed the pull request's present head, and nothing on GitHub says otherwise.
func Report(number int, s ci.Standing) (*scorecard.Report, error) {
	if len(s.Ledgers) == 0 {
		return nil, noComment(number, s.Others)
	}
	l, err := ledger.Read(s.Ledgers)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the findings of pull request %d cannot be read. %w Read the comment itself, and re-run the review's job for a new ledger", number, err)
	case l.Head == "" && s.Summary.Title() == "":
		return nil, fmt.Errorf("no review of pull request %d has finished. Our comment says: %s", number, s.Summary.Opening())
	case l.Head == "":
		return nil, fmt.Errorf("our comment on pull request %d holds no ledger. Read the comment itself, and re-run the review's job for a new ledger", number)
	}
	r := lastReport(l, s.Summary)
	r.PullRequest = &scorecard.PullRequest{Number: number, Head: r.Head}
	for _, cause := range doubts(r, s) {
		r.Withhold(scorecard.Gap{Class: scorecard.NotReviewed, Message: scorecard.NotReviewed.Message(cause), Files: []string{}})
	}
	r.Notices = append(r.Notices, notices(r, s)...)
	return r, nil
}

func noComment(number int, others []string) error {
	message := fmt.Sprintf("pull request %d has no review comment of ours yet. Wait for its review, or if it is a fork's, have someone with write access comment `/council review`. "+
		"If the workflow sets `name`, give that in --name. `council-action review --pull-request %[1]d` reviews it here", number)
	if len(others) > 0 {
		message += fmt.Sprintf(".\nA comment by %s looks like ours and does not count, since anyone can paste one. "+
			"If your workflow's `github-token` posts as that account, name it in --login", strings.Join(others, " or "))
	}
	return errors.New(message)
}

// lastReport goes by the comment's text where the ledger has no outcome, or that of an earlier run than the text.
func lastReport(l ledger.Ledger, posted annotate.Posted) *scorecard.Report {
	if l.Outcome == nil {
		r := fromText(l, ledger.Outcome{Gate: gateShown(l, posted)}, posted)
		r.Notices = append(r.Notices, "The ledger records no verdict, as that of an earlier release does not, so the verdict, waivers and gaps are read from the comment's text. "+
			"It may leave some out, and only implies `fail-on`. The next run records them.")
		return r
	}
	r := l.Report(*l.Outcome)
	// With findings missing from the ledger, the titles count differently.
	sameTitle := annotate.Title(r) == posted.Title() || l.Unlisted != "" && r.Verdict == posted.Verdict()
	sameGaps := slices.Equal(classes(l.Outcome.Gaps), classes(posted.Gaps()))
	if posted.Title() == "" || sameTitle && sameGaps && r.Passed() == posted.Passed() {
		return r
	}
	outcome := *l.Outcome
	outcome.Notices = nil
	return fromText(l, outcome, posted)
}

func classes(gaps []scorecard.Gap) []scorecard.Class {
	return (&scorecard.Report{Gaps: gaps}).GapClasses()
}

func fromText(l ledger.Ledger, o ledger.Outcome, posted annotate.Posted) *scorecard.Report {
	o.Verdict, o.Gaps = posted.Verdict(), posted.Gaps()
	o.Files = posted.Files()
	if o.Verdict == scorecard.Incomplete {
		o.Gate.FailOnGap, o.Gate.GapsAccepted = !posted.Passed(), nil
	}
	waivers := map[string]*scorecard.Waiver{}
	for _, f := range l.Waiving(nil).Report(o).Findings {
		if waiver := posted.Waiver(f); waiver != nil {
			waivers[f.ID] = waiver
		}
	}
	return l.Waiving(waivers).Report(o)
}

// gateShown is the gate that the comment's lists imply.
func gateShown(l ledger.Ledger, posted annotate.Posted) scorecard.Gate {
	gate := scorecard.Gate{FailOn: scorecard.Blocker, FailOnGap: true}
	blocked := posted.Verdict() == scorecard.Blocked
	for _, f := range l.Report(ledger.Outcome{Gate: gate}).Open() { // worst first
		if blocked && posted.Urges(f) {
			gate.FailOn = f.Severity
		} else if !blocked && f.Severity == scorecard.Blocker && posted.Lists(f) {
			gate.FailOn = scorecard.Never
		}
	}
	return gate
}

// doubts says why the report cannot speak for the pull request as it is now.
func doubts(r *scorecard.Report, s ci.Standing) (causes []string) {
	if s.Summary.Title() == "" {
		causes = append(causes, "The last run gave no verdict, so any findings are of an earlier one. Our comment says: "+text.Clip(s.Summary.Opening(), 1000))
	}
	if r.Head != s.Head {
		causes = append(causes, fmt.Sprintf("The ledger is for an older head, %.7s. The pull request is now at %.7s, "+
			"which has no recorded review, so findings may have moved or been fixed.", r.Head, s.Head))
	}
	switch {
	case len(causes) > 0 || !r.Passed():
		return causes
	case s.Check.Failed:
		return []string{fmt.Sprintf("The last recorded run passed, but the check `%s` failed or was cancelled on this commit. Its log says why.", s.Check.Name)}
	case s.Edited && !s.Check.Passed:
		return []string{"Someone else was the last to edit our comment, and no check confirms its verdict."}
	default:
		return nil
	}
}

func notices(r *scorecard.Report, s ci.Standing) (all []string) {
	if s.QueueFailed {
		all = append(all, "The verdict is that of a run in the merge queue.")
	}
	if s.Edited {
		all = append(all, "Someone else was the last to edit our comment, and may have changed its findings.")
	}
	if s.Check.Running {
		all = append(all, fmt.Sprintf("The check `%s` is still running, and may end otherwise.", s.Check.Name))
	}
	if s.Check.Passed && !r.Passed() && !s.QueueFailed {
		all = append(all, fmt.Sprintf("The check `%s` passed on %.7s, in a run that left no record in our comment.", s.Check.Name, s.Head))
	}
	return all
}
