package ledger

import (
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// history returns all that the comments and the copy in cache-dir know of, and this run. posted is the comments'.
func (r Record) history(posted History, now Current, overtaken bool) History {
	h := posted.Join(r.Prior.History)
	h.Late = h.Late || h.IsZero() && len(now.Comments) > 0
	this := r.This
	if overtaken || r.Prior.unread != nil {
		this.Verdict = "" // it neither begins nor ends a block
	}
	return h.with(this, r.Bills)
}

// worthAComment reports whether the run alone is a reason for a ledger, where there is none.
func (r Record) worthAComment() bool {
	passed := (&scorecard.Report{Verdict: r.This.Verdict, Gate: r.Gate}).Passed()
	return (r.This.spent() || r.This.Verdict != "") && (r.Queued == "" || !passed)
}

// standAside leaves the comment alone, since a newer commit has its verdict there. Only the copy in cache-dir learns what the run spent.
func (r Record) standAside(theirs Ledger, now Current) Next {
	posted := now.Comments[0]
	return Next{Text: posted, Unposted: r.keepText(posted, theirs.History).Text}
}

// HistoryOnly returns a ledger that holds only a history, for a review that keeps no findings and gives the pull request no verdict.
func (r Record) HistoryOnly(now Current) string {
	if strings.Join(now.Comments, "") == "" && !r.worthAComment() {
		return ""
	}
	r.This.Head, r.This.Verdict = "", ""
	theirs, _ := inComment.decodeAll(now.Comments, r.Prior.key)
	return r.write(Ledger{History: r.history(theirs.History, now, false)}, now).Text
}
