package review

import (
	"time"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/scorecard"
)

// recaller works out what earlier runs mean for this one.
type recaller struct {
	code    ledger.Code
	gate    scorecard.Gate
	waivers []ledger.Waiver
	// files is nil for a run that neither earns credit nor spends it.
	files        []ledger.File
	spendsCredit bool
}

type recalled struct {
	files []ledger.File
	// credited holds the files that need no review.
	credited map[string]bool
	waivers  ledger.Waivers
	carried  []ledger.Finding
}

func (r recaller) recall(prior ledger.Prior) recalled {
	var credited map[string]bool
	if r.spendsCredit {
		credited = prior.Credit.Earned(r.files, prior.Key())
	}
	waivers := prior.Waivers(r.waivers)
	return recalled{files: r.files, credited: credited, waivers: waivers, carried: prior.Carry(r.code, r.gate, credited, waivers)}
}

// waiversInForce lists those of the policy that hold now, and then those of comments.
func waiversInForce(inPolicy []policy.Waiver, commented []ledger.Waiver) (all []ledger.Waiver) {
	for _, w := range inPolicy {
		if !w.Expired(time.Now()) {
			all = append(all, ledger.Waiver{Waiver: w.Waiver})
		}
	}
	return append(all, commented...)
}
