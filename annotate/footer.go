package annotate

import (
	"fmt"
	"strings"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// cost says what was covered, and what it took.
func (o outline) cost(r *scorecard.Report) string {
	covered := fmt.Sprintf("%s of %s fully reviewed", text.Number(o.Reviewed), text.Count(r.CountFiles().Total(), "file"))
	if r.Head != "" {
		covered += fmt.Sprintf(" at %.7s", r.Head)
	}
	if r.Usage.Credited > 0 {
		covered += fmt.Sprintf(" (%s unchanged since an earlier run)", text.Number(r.Usage.Credited))
	}
	took := strings.Join(runCost(r.Usage), " · ")
	if r.Spending.Runs == 0 {
		return covered + labelled(" · ", took)
	}
	if r.Usage.Delegations == 0 {
		took = "no model call"
	}
	return covered + " · this run: " + took + " · this pull request: " + pullRequestCost(r.Spending)
}

func runCost(u scorecard.Usage) (parts []string) {
	tokens := u.TokensIn + u.TokensOut
	if u.Delegations > 0 || tokens > 0 {
		parts = append(parts, fmt.Sprintf("%s (%s reused)", text.Count(u.Delegations, "delegation"), text.Number(u.Reused)), text.Count(tokens, "token"))
	}
	if u.TokensCached > 0 {
		parts[len(parts)-1] += fmt.Sprintf(" (%s cached)", text.Number(u.TokensCached))
	}
	if u.Cost.Known {
		parts = append(parts, text.Dollars(u.Cost.Dollars))
	} else if tokens > 0 {
		parts = append(parts, "set `prices`"+labelled(" for ", some(u.Models, 3, code))+" in the policy to see the cost")
	}
	return parts
}

func pullRequestCost(s scorecard.Spending) string {
	took := text.Count(s.Runs, "run") + ", " + text.Count(s.Tokens, "token")
	switch {
	case s.Unpriced > 0 && s.Dollars > 0:
		took += ", " + text.Dollars(s.Dollars) + " and " + text.Count(s.Unpriced, "run") + " of unknown cost"
	case s.Unpriced > 0:
		took += ", cost unknown"
	case s.Dollars > 0:
		took += ", " + text.Dollars(s.Dollars)
	}
	if s.Late {
		took += " (earlier runs are not counted)"
	}
	return took
}
