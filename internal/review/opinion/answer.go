package opinion

import (
	"fmt"

	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/history"
	"github.com/council-action/council-action/scorecard"
)

// Code finds quotes in the change and its head.
type Code interface {
	Find(target, quote string) (evidence.Match, bool)
}

func old(o *scorecard.Opinion) bool { return o.Introduced != nil && !*o.Introduced }

// judge lets a second opinion move or refute a finding only by what it quotes.
func judge(f ledger.Finding, o *scorecard.Opinion, code Code) ledger.Finding {
	proof, found := code.Find(o.Target, o.Evidence)
	own, located := code.Find(f.Target, f.SearchQuote())
	switch {
	case f.Status == scorecard.Unverified && o.Upheld && found:
		f = moved(f, proof, o)
		own = proof
		located = true
	case f.Status == scorecard.Unverified:
		f.Dismissed, located = !o.Upheld, false
	case !o.Upheld && found && refutes(proof, f, own):
		f.Status = scorecard.Refuted
	case !o.Upheld || f.Status != scorecard.OutsideChange || o.Evidence == "":
	case found && proof.Changed:
		f.Claim += fmt.Sprintf(" It shows at `%s`, and this line causes it.", f.Ref())
		f, own = moved(f, proof, o), proof
	case !found && !old(o):
		f.Status = scorecard.Unverified // it says that the change is the cause, and cannot show where
	}
	if f.Status == scorecard.Open && old(o) && located && !own.Changed {
		f.Status, f.Anywhere = scorecard.OutsideChange, false
	}
	f.Opinion, f.Judged = o, true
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
func recheck(f ledger.Finding, o *scorecard.Opinion, code Code, since *history.Since, head string) ledger.Finding {
	f.Opinion, f.Judged = o, true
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
		f.Fix = fix(f, o, since)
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
	case o.Upheld && !found && o.Evidence != "" && !old(o):
		return f // it says that the change is the cause, and cannot show where
	case !o.Upheld && !f.InBase:
		f.Status, f.Gone = scorecard.Fixed, false
		return f
	default:
		return dormant(f)
	}
}

// dormant sets aside a finding in which the change no longer has a part.
func dormant(f ledger.Finding) ledger.Finding {
	f.Status, f.Dormant = scorecard.OutsideChange, true
	f.Gone, f.Anywhere = false, false
	return f
}
