package delegate

import (
	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/codex/hook"
	"github.com/council-action/council-action/scorecard"
)

// mergeSentBack returns a response's findings. It takes over no misquote of an earlier answer: only a caller
// knows its gate, and finds those in Outcome.Earlier.
func mergeSentBack(final []scorecard.Finding, earlier [][]hook.Finding) (merged []scorecard.Finding) {
	last := make([]evidence.Located, len(final))
	for i, f := range final {
		last[i].Finding = f
	}
	answers := make([][]evidence.Located, len(earlier))
	for i, answer := range earlier {
		for _, f := range answer {
			checked := scorecard.Checked{Finding: f.Finding}
			if !f.Verified {
				checked.Status = scorecard.Unverified
			}
			answers[i] = append(answers[i], evidence.Located{Checked: checked})
		}
	}
	for _, f := range evidence.MergeSentBack(answers, last) {
		if !f.Retracted {
			merged = append(merged, f.Finding)
		}
	}
	return merged
}

// asWritten drops what the hook found out about each finding.
func asWritten(answers [][]hook.Finding) (lists [][]scorecard.Finding) {
	for _, answer := range answers {
		list := make([]scorecard.Finding, len(answer))
		for i, f := range answer {
			list[i] = f.Finding
		}
		lists = append(lists, list)
	}
	return lists
}
