package opinion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/track"
	"github.com/council-action/council-action/scorecard"
)

// Code finds quotes in the change and its head.
type Code interface {
	Find(target, quote string) (evidence.Match, bool)
	// Watch returns lines of the head in the form in which a later run looks for them.
	Watch(place scorecard.Location) (ledger.Fix, bool)
}

// Judge applies answers to findings.
type Judge struct {
	Code  Code
	Rules Rules
	// Head is the commit under review.
	Head string
}

// Apply returns findings as the answers leave them, and the disputes that were heard. An answer is nil if its question got none, which changes nothing.
func (j Judge) Apply(findings []ledger.Finding, questions []Question, answers []*scorecard.Opinion) ([]ledger.Finding, ledger.Disputes) {
	findings = slices.Clone(findings)
	heard := ledger.Disputes{}
	for n, q := range questions {
		if answers[n] == nil {
			continue
		}
		for _, i := range q.at {
			findings[i] = j.decide(findings[i], q, answers[n])
		}
		if q.Kind == delegate.Dispute {
			heard[q.Plea.ID] = append(heard[q.Plea.ID], outcome(q, findings, *answers[n]))
		}
	}
	return findings, heard
}

// decide lets an answer do what its kind may, and only by what it quotes.
func (j Judge) decide(f ledger.Finding, q Question, o *scorecard.Opinion) ledger.Finding {
	may := q.Kind.Powers()
	if !may.Place && !f.Gone && f.Status != scorecard.Open {
		return f // an earlier answer of this run has decided it
	}
	f.Opinion, f.Judged = o, true
	f.Rules = j.Rules.RulesDigest(f.Path)
	if refuted, proved := j.refute(f, q.Kind, q.Settled != nil); proved {
		return refuted
	}
	switch {
	case may.Place:
		return place(f, o, j.Code)
	case may.Fix:
		return j.recheck(f, o, q.Since)
	default:
		return f
	}
}

// outcome is what became of a dispute. Where the finding was withdrawn, the answer is the one that holds the proof.
func outcome(q Question, findings []ledger.Finding, answer scorecard.Opinion) scorecard.Dispute {
	stands := slices.ContainsFunc(q.at, func(i int) bool { return findings[i].Status != scorecard.Refuted })
	if !stands {
		answer = *findings[q.at[0]].Opinion
	}
	return scorecard.Dispute{By: q.Plea.By, Comment: q.Plea.Comment, Reason: q.Plea.Reason, Upheld: stands, Answer: answer}
}

func old(o *scorecard.Opinion) bool { return o.Introduced != nil && !*o.Introduced }

// place moves a finding to the lines that a second opinion quotes as its cause, or sets it outside the change.
func place(f ledger.Finding, o *scorecard.Opinion, code Code) ledger.Finding {
	cause, found := code.Find(o.Target, o.Evidence)
	own, located := code.Find(f.Target, f.SearchQuote())
	switch {
	case f.Status == scorecard.Unverified && o.Upheld && found:
		f = moved(f, cause, o)
		own, located = cause, true
	case f.Status == scorecard.Unverified:
		f.Dismissed, located = !o.Upheld, false
	case !o.Upheld || f.Status != scorecard.OutsideChange || o.Evidence == "":
	case found && cause.Changed:
		f.Claim += fmt.Sprintf(" It shows at `%s`, and this line causes it.", f.Ref())
		f, own = moved(f, cause, o), cause
	case !found && !old(o):
		f.Status = scorecard.Unverified // it says that the change is the cause, and cannot show where
	}
	if f.Status == scorecard.Open && old(o) && located && !own.Changed {
		f.Status, f.Anywhere = scorecard.OutsideChange, false
	}
	return f
}

// moved opens a finding at the lines that an opinion quotes. One of an earlier run keeps its id, unless it never had lines.
func moved(f ledger.Finding, to evidence.Match, o *scorecard.Opinion) ledger.Finding {
	if !f.Gone {
		f.ID = to.ID
	}
	if !to.Touches && to.Path != f.Path && len(f.From) == 0 {
		f.From = []string{f.Path} // it counts while that file is in the change
	}
	f.Status, f.Gone = scorecard.Open, false
	f.Location, f.Target = to.Location, to.Ref()
	f.CurrentID = to.ID
	f.Anywhere = !to.Touches
	f.Removed, f.InDiff = to.Removed, to.InDiff
	f.Evidence, f.Suggestion = o.Evidence, ""
	return f.Quoting(to)
}

// recheck fixes a finding whose quote is still there only on a quote of code that changed since.
// A fixed finding keeps the commit of its last check, so that if it comes back, the next recheck sees all that followed.
func (j Judge) recheck(f ledger.Finding, o *scorecard.Opinion, since *track.Since) ledger.Finding {
	code, head := j.Code, j.Head
	f.Due = false
	switch {
	case f.Gone && f.Left:
		return recheckLeft(f, o, code, head)
	case f.Gone && !o.Upheld:
		f.Status, f.Gone = scorecard.Fixed, false
	case f.Gone:
		if to, found := code.Find(o.Target, o.Evidence); found {
			f = moved(f, to, o)
			f.CheckedAt = head
			if f.Anywhere && old(o) {
				f = dormant(f)
			}
		}
	case !o.Upheld:
		f.Fix = j.fix(f, o, since)
		if f.Fix != nil {
			f.Status = scorecard.Fixed
			break
		}
		fallthrough
	default:
		f.CheckedAt = head
	}
	return f
}

// recheckLeft decides a finding whose code is no longer part of the change. It counts only if a line of the change causes it.
func recheckLeft(f ledger.Finding, o *scorecard.Opinion, code Code, head string) ledger.Finding {
	cause, found := code.Find(o.Target, o.Evidence)
	switch {
	case o.Upheld && found && cause.Changed:
		f = moved(f, cause, o)
		f.CheckedAt = head
		return f
	case o.Upheld && !found && o.Evidence != "" && !old(o) && !repeatsQuote(f, o):
		return f // it says that the change is the cause, and cannot show where
	case !o.Upheld && !f.InBase:
		f.Status, f.Gone = scorecard.Fixed, false
		return f
	default:
		return dormant(f)
	}
}

// repeatsQuote reports whether an opinion quotes only the finding's own lines, which says nothing of what the change does now.
func repeatsQuote(f ledger.Finding, o *scorecard.Opinion) bool {
	quote := evidence.Squeeze(o.Evidence)
	return quote == evidence.Squeeze(f.Evidence) || strings.Contains(evidence.Squeeze(f.SearchQuote()), quote)
}

// dormant sets aside a finding in which the change no longer has a part.
func dormant(f ledger.Finding) ledger.Finding {
	f.Status, f.Dormant = scorecard.OutsideChange, true
	f.Gone, f.Anywhere = false, false
	return f
}
