package annotate

import (
	"fmt"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// sinceLastScan compares a scan of every file with the one before it, or says why it cannot.
func (o outline) sinceLastScan(r *scorecard.Report) string {
	switch r.EarlierScan {
	case scorecard.ScanFirst:
		return "This is a first scan, so there is none to compare it with."
	case scorecard.ScanLost:
		return "The last scan's ledger could not be read, so what is new or fixed is unknown."
	case scorecard.ScanUnkept:
		return "With no `cache-dir` to keep a ledger in, every scan is a first scan."
	}
	var fresh, open int
	for _, f := range r.Standing() {
		if older(r, f) {
			open++
		} else {
			fresh++
		}
	}
	return fmt.Sprintf("Since the last scan: %s new, %s open, %s fixed.", text.Number(fresh), text.Number(open), text.Number(len(o.Fixed)))
}
