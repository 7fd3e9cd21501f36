package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// No size limit drops a history, so each of its lists has an end.
const (
	recentRuns  = 12
	recentHeads = 16
	recentBills = 128
	// shortID is how much of a random id or a commit tells it from the others in one history.
	shortID = 8
)

// History is what a pull request's runs took and came to. Joining two histories of one pull request counts each run once.
type History struct {
	// Earlier adds up the runs before Recent, which is oldest first.
	Earlier Tally `json:"earlier,omitzero"`
	Recent  []Run `json:"recent,omitempty"`
	// Bills names the shards' outputs that are counted, since a collecting job that is run again reads them again.
	Bills    []string  `json:"bills,omitempty"`
	Blockers []Blocker `json:"blockers,omitempty"`
	Surplus  Surplus   `json:"surplus,omitzero"`
	// Late says that there were runs before it began.
	Late bool `json:"late,omitempty"`
}

// Run is one go of one job.
type Run struct {
	ID string `json:"id"`
	// At is when it ended, in Unix milliseconds like every time in a history.
	At      int64   `json:"at"`
	Tokens  int     `json:"tokens,omitempty"`
	Dollars float64 `json:"usd,omitempty"`
	// Unpriced says that it paid an amount which is not known.
	Unpriced bool              `json:"unpriced,omitempty"`
	Gaps     []scorecard.Class `json:"gaps,omitempty"`
	// Head is the commit that it reviewed, and Accepted says that its gaps were accepted.
	Head     string `json:"head,omitempty"`
	Accepted bool   `json:"accepted,omitempty"`
	// Verdict is empty if it gave the pull request none.
	Verdict scorecard.Verdict `json:"verdict,omitempty"`
}

// NewRun returns a run that has come to nothing yet. id is random.
func NewRun(id string, ended time.Time) Run {
	return Run{ID: text.Start(id, shortID), At: ended.UnixMilli()}
}

// Paying returns the run with what it spent.
func (r Run) Paying(u scorecard.Usage) Run {
	r.Tokens, r.Dollars = u.TokensIn+u.TokensOut, u.Cost.Dollars
	r.Unpriced = !u.Cost.Known && (r.Tokens > 0 || len(u.Models) > 0)
	return r
}

// Reporting returns the run with what its report on the pull request's commit head says.
func (r Run) Reporting(report *scorecard.Report, head string) Run {
	r.Gaps = report.GapClasses()
	r.Head, r.Verdict = text.Start(head, shortID), report.Verdict
	r.Accepted = report.Gate.GapsAccepted != nil && report.LostCoverage()
	return r
}

func (r Run) spent() bool { return r.Tokens > 0 || r.Unpriced }

func (r Run) sameAs(other Run) bool { return r.ID == other.ID }

// ClassCounts holds a number for each class of gap.
type ClassCounts map[scorecard.Class]int

// Tally adds up runs.
type Tally struct {
	Runs    int     `json:"runs"`
	Tokens  int     `json:"tokens,omitempty"`
	Dollars float64 `json:"usd,omitempty"`
	// Unpriced counts the runs whose cost Dollars lacks, and Gaps those with each class of gap.
	Unpriced int         `json:"unpriced,omitempty"`
	Gaps     ClassCounts `json:"gaps,omitempty"`
	// Heads counts the commits that were reviewed, and Accepted those whose gaps were accepted.
	Heads    int `json:"heads,omitempty"`
	Accepted int `json:"accepted,omitempty"`
	// Blocks counts the times that it became blocked, and BlockedFor is how long those that have ended took.
	Blocks     int   `json:"blocks,omitempty"`
	BlockedFor int64 `json:"blocked_for,omitempty"`
	// BlockedSince is 0 unless the last verdict was blocked.
	BlockedSince int64 `json:"blocked_since,omitempty"`

	// Until is the end of the last run. LastHeads and LastAccepted keep a commit from being counted again.
	Until        int64    `json:"until"`
	LastHeads    []string `json:"last_heads,omitempty"`
	LastAccepted string   `json:"last_accepted,omitempty"`
}

func (t Tally) after(r Run) Tally {
	t.Runs++
	t.Tokens += r.Tokens
	t.Dollars += r.Dollars
	t.Until = r.At
	if r.Unpriced {
		t.Unpriced++
	}
	for _, class := range r.Gaps {
		t.Gaps = withOneMore(t.Gaps, class)
	}
	if r.Head != "" && !slices.Contains(t.LastHeads, r.Head) {
		t.Heads++
		t.LastHeads = newest(append(slices.Clip(t.LastHeads), r.Head), recentHeads)
	}
	if r.Accepted && r.Head != t.LastAccepted {
		t.Accepted++
		t.LastAccepted = r.Head
	}
	switch blocked := r.Verdict == scorecard.Blocked; {
	case blocked && t.BlockedSince == 0:
		t.Blocks++
		t.BlockedSince = r.At
	case !blocked && r.Verdict != "" && t.BlockedSince != 0:
		t.BlockedFor += r.At - t.BlockedSince
		t.BlockedSince = 0
	}
	return t
}

func withOneMore(counts ClassCounts, class scorecard.Class) ClassCounts {
	more := ClassCounts{}
	maps.Copy(more, counts)
	more[class]++
	return more
}

// newest returns the last n of a list that is oldest first.
func newest[T any](all []T, n int) []T { return all[max(len(all)-n, 0):] }

// Total adds up every run.
func (h History) Total() Tally {
	total := h.Earlier
	for _, r := range h.Recent {
		total = total.after(r)
	}
	return total
}

// IsZero reports whether it holds no run.
func (h History) IsZero() bool { return h.Earlier.Runs == 0 && len(h.Recent) == 0 }

// Billed reports whether what one run of a shard spent is counted.
func (h History) Billed(origin string) bool {
	return slices.Contains(h.Bills, text.Start(origin, shortID))
}

// with returns the history after a run, which read the shards' outputs that bills name.
func (h History) with(r Run, bills []string) History {
	if r.ID == "" {
		return h
	}
	r.At = max(r.At, h.Earlier.Until+1) // another runner's clock may be ahead
	h.Recent = slices.Concat([]Run{r}, h.Recent)
	return h.Join(History{Bills: bills})
}

// Join returns the runs and blockers of both.
func (h History) Join(other History) History {
	joined := History{
		Earlier:  h.Earlier,
		Bills:    joinBills(h.Bills, other.Bills),
		Blockers: joinBlockers(h.Blockers, other.Blockers),
		Surplus:  h.Surplus,
		Late:     h.Late || other.Late,
	}
	if other.Earlier.Runs > h.Earlier.Runs {
		joined.Earlier = other.Earlier
	}
	if other.Surplus.At > h.Surplus.At {
		joined.Surplus = other.Surplus
	}
	joined.Recent = joinRuns(h.Recent, other.Recent, joined.Earlier.Until)
	for len(joined.Recent) > recentRuns {
		joined.Earlier = joined.Earlier.after(joined.Recent[0])
		joined.Recent = joined.Recent[1:]
	}
	return joined
}

func joinBills(a, b []string) (joined []string) {
	for _, origin := range slices.Concat(a, b) {
		if bill := text.Start(origin, shortID); !slices.Contains(joined, bill) {
			joined = newest(append(joined, bill), recentBills)
		}
	}
	return joined
}

// joinRuns returns the runs that ended after talliedUntil, oldest first.
// Of two accounts of a run the first counts, unless it is of a failure after the report.
func joinRuns(a, b []Run, talliedUntil int64) (joined []Run) {
	for _, r := range slices.Concat(a, b) {
		switch i := slices.IndexFunc(joined, r.sameAs); {
		case i < 0 && r.At > talliedUntil:
			joined = append(joined, r)
		case i >= 0 && joined[i].Head == "" && !joined[i].spent():
			joined[i] = r
		}
	}
	slices.SortStableFunc(joined, func(a, b Run) int { return cmp.Compare(a.At, b.At) })
	return joined
}

// beyond returns what h adds to an older state of itself.
func (h History) beyond(older History) History {
	if h.Earlier.Runs == older.Earlier.Runs {
		h.Earlier = Tally{}
	}
	h.Recent = slices.DeleteFunc(slices.Clone(h.Recent), func(r Run) bool { return slices.ContainsFunc(older.Recent, r.sameAs) })
	h.Bills = slices.DeleteFunc(slices.Clone(h.Bills), older.Billed)
	h.Blockers = slices.DeleteFunc(slices.Clone(h.Blockers), func(b Blocker) bool { return slices.Contains(older.Blockers, b) })
	return h
}

// bounded holds a history that anyone may have written to the size of one of ours, and to values that can be added up.
func (h History) bounded() History {
	if !h.Earlier.valid() {
		h.Earlier, h.Late = Tally{}, true
	}
	h.Earlier = h.Earlier.bounded()
	h.Recent = slices.DeleteFunc(newest(h.Recent, recentRuns), func(r Run) bool { return !r.valid() })
	for i, r := range h.Recent {
		known := slices.DeleteFunc(r.Gaps, unknownClass)
		h.Recent[i].Gaps = slices.Compact(slices.Sorted(slices.Values(known)))
	}
	h.Bills = newest(h.Bills, recentBills)
	h.Blockers = slices.DeleteFunc(h.Blockers, func(b Blocker) bool { return !b.valid() })
	if s := h.Surplus; !plausible(s.Fixed, s.Refuted, s.Waived, s.Open) {
		h.Surplus = Surplus{}
	}
	return h.Join(History{})
}

func (t Tally) bounded() Tally {
	maps.DeleteFunc(t.Gaps, func(class scorecard.Class, n int) bool { return unknownClass(class) || !plausible(n) })
	t.LastAccepted = text.Start(t.LastAccepted, shortID)
	t.LastHeads = newest(t.LastHeads, recentHeads)
	for i, head := range t.LastHeads {
		t.LastHeads[i] = text.Start(head, shortID)
	}
	return t
}

func (t Tally) valid() bool {
	return plausible(t.Runs, t.Tokens, t.Unpriced, t.Heads, t.Accepted, t.Blocks) && plausible(t.Dollars) && plausible(t.BlockedFor, t.BlockedSince, t.Until)
}

func (r Run) valid() bool {
	const longestVerdict = len(scorecard.Incomplete)
	return max(len(r.ID), len(r.Head)) <= shortID && len(r.Verdict) <= longestVerdict && plausible(r.Tokens) && plausible(r.Dollars) && plausible(r.At)
}

func unknownClass(class scorecard.Class) bool { return class.Remedy() == "" }

func plausible[N int | int64 | float64](numbers ...N) bool {
	return !slices.ContainsFunc(numbers, func(n N) bool { return n < 0 || float64(n) > 1e14 })
}
