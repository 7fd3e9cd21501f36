package calls

import (
	"slices"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/scorecard"
)

// Findings checks the evidence of what the reviews reported. head is the commit under review.
func (b Builder) Findings(reviews []dispatch.Result, head string) (all []ledger.Finding) {
	for batch, review := range reviews {
		for _, r := range review.All() {
			for _, checked := range b.workspace.CheckAll(r.Earlier, r.Response.Findings) {
				checked.Personas = review.Call.Personas
				f := ledger.New(checked, head)
				f.Origin = r.Origin
				f.Batch = batch
				if !slices.Contains(review.Call.Files, f.Path) {
					f.From = review.Call.Files
				}
				all = append(all, f)
			}
		}
	}
	return all
}

// Answers returns the opinion that each result gave, or nil.
func Answers(results []dispatch.Result) []*scorecard.Opinion {
	answers := make([]*scorecard.Opinion, len(results))
	for i, r := range results {
		answers[i] = r.Answer()
	}
	return answers
}
