package scorecard

import "slices"

// ReportVersion is the format of report.json.
const ReportVersion = 1

// Verdict is the Chair's word on a change.
type Verdict string

// The verdicts.
const (
	// Blocked means an open finding at or above the gate's severity.
	Blocked Verdict = "blocked"
	// Incomplete means no such finding, but a gap that lost coverage.
	Incomplete Verdict = "incomplete"
	// Pass means neither.
	Pass Verdict = "pass"
)

// Never is the Gate.FailOn at which no finding fails the gate.
const Never Severity = "never"

// Gate holds the rules that turn findings and gaps into a verdict and an exit code.
type Gate struct {
	FailOn    Severity `json:"fail_on"`
	FailOnGap bool     `json:"fail_on_gap"`
	// WhoMayWaive is a noun phrase for those whose comments can waive a finding or accept gaps, if there is a pull request.
	WhoMayWaive string `json:"who_may_waive,omitempty"`
	// GapsAccepted lets this one commit pass FailOnGap.
	GapsAccepted *Waiver `json:"gaps_accepted,omitempty"`
}

// Stops reports whether an open finding of this severity fails the gate.
func (g Gate) Stops(s Severity) bool { return g.FailOn != Never && s.rank() <= g.FailOn.rank() }

// FileStatus says what became of a changed file.
type FileStatus string

// Every changed file ends as one of these.
const (
	FileReviewed FileStatus = "reviewed"
	FileSkipped  FileStatus = "skipped"
	FileGap      FileStatus = "gap"
)

// File is one changed file. Reason is the rule that skipped it, or the class of its gap.
type File struct {
	Path   string     `json:"path"`
	Status FileStatus `json:"status"`
	Reason string     `json:"reason"`
}

// PullRequest names a pull request at one commit. In a merge queue, that is not the report's Head.
type PullRequest struct {
	Number int    `json:"number"`
	Head   string `json:"head"`
}

// Report is the whole result of a review, and all that a publisher sees.
type Report struct {
	Version int     `json:"version"`
	Verdict Verdict `json:"verdict"`
	Gate    Gate    `json:"gate"`
	// Base is empty for a scan.
	Base string `json:"base"`
	Head string `json:"head"`
	// PullRequest is the pull request whose comments can waive findings, if there is one.
	PullRequest *PullRequest `json:"pull_request,omitempty"`
	Scorecards  []Scorecard  `json:"scorecards"`
	// Findings are merged across personas, worst first.
	Findings []Checked `json:"findings"`
	Gaps     []Gap     `json:"gaps"`
	Files    []File    `json:"files"`
	Usage    Usage     `json:"usage"`
	// Run is zero in a report that is read from a ledger.
	Run Run `json:"run,omitzero"`
	// Spending is zero unless the run is counted in a pull request's history.
	Spending Spending `json:"-"`
	// Unlisted counts the changed files that Files leaves out. Only a report that is read from a ledger has any.
	Unlisted FileCounts `json:"-"`
	// Withheld says that it has a gap from Withhold, which no comment can accept.
	Withheld bool `json:"-"`
	// EarlierScan is set for a scan of every file.
	EarlierScan EarlierScan `json:"earlier_scan,omitempty"`
	// Notices are things a reader should know that are neither findings nor gaps.
	Notices []string `json:"notices,omitempty"`
	// Decisions is the digest of the run's decisions.jsonl.
	Decisions string `json:"decisions_digest,omitempty"`
}

// Scan reports whether the report is of every file as it stands, and not of a change.
func (r *Report) Scan() bool { return r.Base == "" && r.PullRequest == nil }

// Passed reports whether the change gets through the gate.
func (r *Report) Passed() bool {
	return r.Verdict == Pass || r.Verdict == Incomplete && (!r.Gate.FailOnGap || r.Gate.GapsAccepted != nil)
}

// Withhold adds a gap that keeps the report from passing, whatever its gate lets through.
func (r *Report) Withhold(gap Gap) {
	r.Gaps, r.Withheld = append(r.Gaps, gap), true
	if r.Verdict != Blocked {
		r.Verdict = Incomplete
		r.Gate.FailOnGap, r.Gate.GapsAccepted = true, nil
	}
}

// LostCoverage reports whether there is a gap that was not recovered.
func (r *Report) LostCoverage() bool {
	return slices.ContainsFunc(r.Gaps, func(g Gap) bool { return !g.Recovered })
}

// Open returns the open findings, worst first.
func (r *Report) Open() []Checked {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Checked) bool { return f.Status != Open })
}

// GapClasses returns every class that occurred, sorted.
func (r *Report) GapClasses() []Class {
	var classes []Class
	for _, g := range r.Gaps {
		classes = append(classes, g.Class)
	}
	slices.Sort(classes)
	return slices.Compact(classes)
}
