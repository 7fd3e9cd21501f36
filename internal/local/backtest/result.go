package backtest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/scorecard"
)

// Result is what the gate would have done, and the form of `--format json`.
type Result struct {
	Version int `json:"version"`
	// Answer is the counts in a sentence, or says why they mean nothing.
	Answer     string         `json:"answer"`
	Branch     string         `json:"branch"`
	Gate       scorecard.Gate `json:"gate"`
	Blocked    int            `json:"blocked"`
	Incomplete int            `json:"incomplete"`
	Passed     int            `json:"passed"`
	Bugs       *Bugs          `json:"bugs,omitempty"`
	Cost       Costs          `json:"cost"`
	FailOn     []Threshold    `json:"fail_on"`
	// Changes are newest first.
	Changes []Change `json:"changes"`
	Notices []string `json:"notices,omitempty"`
}

// Change is the review of one past change.
type Change struct {
	Commit  string            `json:"commit"`
	Title   string            `json:"title"`
	Date    string            `json:"date"`
	Verdict scorecard.Verdict `json:"verdict"`
	// Bug is set only with `--bugs`.
	*Bug
	Findings []Finding       `json:"findings"`
	Gaps     []scorecard.Gap `json:"gaps"`
	// Usage is what this run spent on it, and Cost what its review took, reused responses included.
	Usage   scorecard.Usage `json:"usage"`
	Cost    Cost            `json:"cost"`
	Notices []string        `json:"notices,omitempty"`
	// Error says why it could not be read. It is then incomplete.
	Error string `json:"error,omitempty"`

	// seen says that a model's answer is behind the verdict.
	seen bool
}

// Finding is a finding with a hint of whether it was real.
type Finding struct {
	scorecard.Checked
	// LaterChangedBy is the first later change to the lines of an open finding. With `--bugs`, it is the first fix that it hints at.
	LaterChangedBy *string `json:"later_changed_by"`
	// lost says that a later change could not be read.
	lost bool
}

// Cost is an amount of a model's work.
type Cost struct {
	Tokens  int            `json:"tokens"`
	Dollars scorecard.Cost `json:"cost_usd,omitzero"`
}

// Costs says what a review costs. Typical and Worst are nil if no review shows it.
type Costs struct {
	// Typical is the median of the Measured reviews, which are those that a model finished.
	Typical  *Cost `json:"typical"`
	Measured int   `json:"measured"`
	// Worst counts unfinished reviews too.
	Worst       *Cost  `json:"worst"`
	WorstCommit string `json:"worst_commit,omitempty"`
	// Spent is by this run, so without reused responses.
	Spent Cost `json:"spent"`
}

// Threshold is one choice of `fail-on`.
type Threshold struct {
	Severity scorecard.Severity `json:"severity"`
	Blocked  int                `json:"blocked"`
	// SecondOpinion says whether the findings at this severity were put to one.
	SecondOpinion bool `json:"second_opinion"`
}

func unreadable(step change.Landed, err error) Change {
	return Change{
		Commit: step.Commit, Title: step.Title, Date: step.Date, Verdict: scorecard.Incomplete,
		Findings: []Finding{}, Gaps: []scorecard.Gap{}, Error: err.Error(),
	}
}

func reviewed(step change.Landed, result review.Result) Change {
	r := result.Report
	c := Change{
		Commit: step.Commit, Title: step.Title, Date: step.Date, Verdict: r.Verdict,
		Findings: []Finding{}, Gaps: r.Gaps, Usage: r.Usage, Cost: costOf(result.WithReused), Notices: r.Notices,
	}
	c.seen = c.Cost.Tokens > 0 || slices.ContainsFunc(r.Files, func(f scorecard.File) bool { return f.Status == scorecard.FileReviewed })
	for _, f := range r.Findings {
		// As a slice of a file's text, a quote would keep the whole file in memory.
		f.Path, f.Evidence = strings.Clone(f.Path), strings.Clone(f.Evidence)
		c.Findings = append(c.Findings, Finding{Checked: f})
	}
	return c
}

func costOf(u scorecard.Usage) Cost { return Cost{u.TokensIn + u.TokensOut, u.Cost} }

// sum knows the dollars only if it knows them for all that took tokens.
func sum(costs []Cost) (total Cost) {
	known := true
	for _, c := range costs {
		total.Tokens, total.Dollars.Dollars = total.Tokens+c.Tokens, total.Dollars.Dollars+c.Dollars.Dollars
		known = known && (c.Dollars.Known || c.Tokens == 0)
	}
	total.Dollars.Known = known && total.Tokens > 0
	if !total.Dollars.Known {
		total.Dollars.Dollars = 0
	}
	return total
}

// stopping returns the findings that fail a gate.
func (c Change) stopping(gate scorecard.Gate) []Finding {
	return slices.DeleteFunc(slices.Clone(c.Findings), func(f Finding) bool { return f.Status != scorecard.Open || !gate.Stops(f.Severity) })
}

// finished reports whether the review's cost is all that it would have been on a good day.
func (c Change) finished() bool {
	return !slices.ContainsFunc(c.Gaps, func(g scorecard.Gap) bool {
		return !g.Recovered && !slices.Contains([]scorecard.Class{scorecard.UnverifiedFinding, scorecard.TooLarge, scorecard.NotReviewed}, g.Class)
	})
}

func (b *Backtest) summarise(changes []Change) *Result {
	verdicts := map[scorecard.Verdict]int{}
	for _, c := range changes {
		verdicts[c.Verdict]++
	}
	r := &Result{
		Version: 1, Branch: b.branch, Gate: b.Settings.Gate(), Changes: changes, Cost: costs(changes), Notices: b.noticesOf(changes),
		Blocked: verdicts[scorecard.Blocked], Incomplete: verdicts[scorecard.Incomplete], Passed: verdicts[scorecard.Pass],
	}
	for _, severity := range scorecard.Severities() {
		t := Threshold{Severity: severity, SecondOpinion: b.Settings.SecondOpinion && r.Gate.Stops(severity)}
		for _, c := range changes {
			t.Blocked += min(len(c.stopping(scorecard.Gate{FailOn: severity})), 1)
		}
		r.FailOn = append(r.FailOn, t)
	}
	if b.bugs != nil {
		r.Bugs = &Bugs{Searched: b.bugs.Searched, Blamed: b.bugs.Blamed}
		for _, c := range changes {
			if c.Caught {
				r.Bugs.Caught++
			}
		}
	}
	r.Answer = view{r}.answer()
	return r
}

// noticesOf adds those that every review gave, since they are about the run and not a change.
func (b *Backtest) noticesOf(changes []Change) []string {
	notices := slices.Clone(b.notices)
	read := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Error != "" })
	for _, c := range read[:min(len(read), 1)] {
		for _, notice := range c.Notices {
			if !slices.Contains(notices, notice) && !slices.ContainsFunc(read, func(c Change) bool { return !slices.Contains(c.Notices, notice) }) {
				notices = append(notices, notice)
			}
		}
	}
	return notices
}

func costs(changes []Change) (all Costs) {
	var spent, taken []Cost
	for _, c := range changes {
		spent, taken = append(spent, costOf(c.Usage)), append(taken, c.Cost)
	}
	all.Spent = sum(spent)

	priced := sum(taken).Dollars.Known
	paid := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Cost.Tokens == 0 })
	slices.SortStableFunc(paid, func(a, b Change) int {
		if priced {
			return cmp.Compare(a.Cost.Dollars.Dollars, b.Cost.Dollars.Dollars)
		}
		return a.Cost.Tokens - b.Cost.Tokens
	})
	if len(paid) > 0 {
		worst := paid[len(paid)-1]
		all.Worst, all.WorstCommit = &worst.Cost, worst.Commit
	}
	if measured := slices.DeleteFunc(paid, func(c Change) bool { return !c.finished() }); len(measured) > 0 {
		middle := sum([]Cost{measured[(len(measured)-1)/2].Cost, measured[len(measured)/2].Cost})
		middle.Tokens, middle.Dollars.Dollars = middle.Tokens/2, middle.Dollars.Dollars/2
		all.Typical, all.Measured = &middle, len(measured)
	}
	return all
}
