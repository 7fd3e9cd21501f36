package review

import (
	"time"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/track"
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
	// vouch takes the place of credit for a run that cannot review. reviewable are the files that it may cover.
	vouch      ledger.Vouch
	reviewable []string
	// scan is nil but for a scan of every file.
	scan *track.Scan
}

type recalled struct {
	files []ledger.File
	// credited holds the files that need no review.
	credited map[string]bool
	vouch    ledger.Vouch
	waivers  ledger.Waivers
	carried  []ledger.Finding
}

func (r recaller) recall(prior ledger.Prior) recalled {
	credited := r.credited(prior)
	waivers := prior.Waivers(r.waivers)
	carried := prior.Carry(r.code, r.gate, credited, waivers)
	if r.scan != nil {
		carried = ledger.CarryIntoScan(carried, r.scan.Touched)
	}
	return recalled{files: r.files, credited: credited, vouch: r.vouch, waivers: waivers, carried: carried}
}

func (r recaller) credited(prior ledger.Prior) map[string]bool {
	if r.vouch.Holds() {
		covered := map[string]bool{}
		for _, path := range r.reviewable {
			if r.vouch.Covers(path) {
				covered[path] = true
			}
		}
		return covered
	}
	if !r.spendsCredit {
		return nil
	}
	return prior.Credit.Earned(r.files, prior.Key())
}

// reviewable returns those of a plan's files that a model is to review whole.
func reviewable(files []scorecard.File) (paths []string) {
	for _, f := range files {
		if f.Status == scorecard.FileReviewed {
			paths = append(paths, f.Path)
		}
	}
	return paths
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
