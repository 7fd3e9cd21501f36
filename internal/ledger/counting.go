package ledger

import (
	"cmp"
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

// onlyCount adds no more than the run to the history, for a pull request whose newer commit has its verdict in theirs.
func (r Record) onlyCount(theirs Ledger, now Current, mayStay bool) Next {
	switch {
	case mayStay:
		return r.keepText(now.Comments[0], theirs.History)
	case r.This.spent():
		theirs.Lost = cmp.Or(theirs.Lost, r.Prior.Lost)
		return r.write(theirs, now)
	default: // any edit of ours would make whatever the comment holds pass for ours
		return Next{Text: now.Comments[0]}
	}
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
