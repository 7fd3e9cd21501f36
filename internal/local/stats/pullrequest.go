package stats

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/scorecard"
)

// Extent is how much of a pull request's life its history covers.
type Extent string

// The extents.
const (
	Whole   Extent = "whole"
	Partial Extent = "partial"
	None    Extent = "none"
)

// Counts are the figures that can be added up.
type Counts struct {
	Runs   int `json:"runs"`
	Heads  int `json:"heads"`
	Tokens int `json:"tokens"`
	// Cost lacks the UnpricedRuns. It is unknown if no run's price is known.
	Cost         scorecard.Cost     `json:"cost_usd"`
	UnpricedRuns int                `json:"unpriced_runs"`
	Gaps         ledger.ClassCounts `json:"gaps"`
	AcceptedGaps int                `json:"accepted_gaps"`
	Blockers     ledger.Fates       `json:"blockers"`
}

func (c *Counts) add(more Counts) {
	c.Runs += more.Runs
	c.Heads += more.Heads
	c.Tokens += more.Tokens
	c.UnpricedRuns += more.UnpricedRuns
	c.AcceptedGaps += more.AcceptedGaps
	c.Blockers = c.Blockers.Plus(more.Blockers)
	for class, n := range more.Gaps {
		c.Gaps[class] += n
	}
	c.Cost.Dollars = math.Round((c.Cost.Dollars+more.Cost.Dollars)*1e6) / 1e6
	c.Cost.Known = c.Cost.Dollars > 0 || c.Runs > 0 && c.UnpricedRuns == 0
}

// PullRequest is all the runs of one, under every review's name.
type PullRequest struct {
	Repository string `json:"repository"`
	Number     int    `json:"number"`
	History    Extent `json:"history"`
	// Updated is when our comment was last written.
	Updated time.Time `json:"updated"`
	Counts
	// Blocked says that it ever was. BlockedSeconds leaves out a block that has not ended.
	Blocked        bool  `json:"blocked"`
	StillBlocked   bool  `json:"still_blocked"`
	BlockedSeconds int64 `json:"blocked_seconds"`

	overruled []ledger.Blocker
}

func newPullRequest(repository string, number int, c *summaries) PullRequest {
	p := PullRequest{Repository: repository, Number: number, History: Whole, Updated: c.updated.UTC(), Counts: Counts{Gaps: ledger.ClassCounts{}}}
	for _, review := range slices.Sorted(maps.Keys(c.reviews)) {
		history := c.reviews[review]
		t := history.Total()
		p.add(Counts{
			Runs: t.Runs, Heads: max(t.Heads-p.Heads, 0), Tokens: t.Tokens, Cost: scorecard.Cost{Dollars: t.Dollars}, UnpricedRuns: t.Unpriced,
			Gaps: t.Gaps, AcceptedGaps: t.Accepted, Blockers: history.Fates(),
		})
		// Reviews run side by side, so neither their commits nor their times add up.
		p.BlockedSeconds = max(p.BlockedSeconds, t.BlockedFor/1000)
		p.Blocked = p.Blocked || t.Blocks > 0
		p.StillBlocked = p.StillBlocked || t.BlockedSince != 0
		for _, b := range history.Blockers {
			if b.Overruled() {
				p.overruled = append(p.overruled, b)
			}
		}
		if history.Late || history.IsZero() || c.damage != nil {
			p.History = Partial
		}
	}
	if p.Runs == 0 {
		p.History = None
	}
	return p
}
