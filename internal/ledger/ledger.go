// Package ledger owns what a pull request's runs tell each other: its format and
// seal, the credit for files that were reviewed, and the carrying of findings. It does no I/O.
package ledger

import (
	"cmp"
	"maps"
	"slices"

	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/scorecard"
)

// Ledger is a pull request's findings, and which version of each file was reviewed. Its JSON is the stored format.
type Ledger struct {
	// Head is the commit that its paths and lines are of.
	Head string `json:"head,omitempty"`
	// Job is the last run of the pull request's own job, which a command can run again.
	Job    Job    `json:"job,omitzero"`
	Credit Credit `json:"credit,omitempty"`
	// Versions is set for a scan.
	Versions Versions `json:"versions,omitempty"`
	// Reviewed says what Head was reviewed against and under, for a run that has no key.
	Reviewed *Reviewed `json:"reviewed,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	Disputes Disputes  `json:"disputes,omitempty"`
	// Limits holds the worst severity that each waiver in a comment covers.
	Limits map[string]scorecard.Severity `json:"limits,omitempty"`
	// Replaced holds the last severity of each lesser finding that a later review left out. Its thread is still there to be waived.
	Replaced map[string]scorecard.Severity `json:"replaced,omitempty"`
	// Unlisted is the worst severity among the findings that were shown, and that there was no room for.
	Unlisted scorecard.Severity `json:"unlisted,omitempty"`
	// Lost says why blockers may have been forgotten. It stays until someone accepts the gap.
	Lost     Loss       `json:"lost,omitempty"`
	Epoch    Epoch      `json:"epoch,omitzero"`
	Pushes   Pushes     `json:"pushes,omitzero"`
	Accepted Acceptance `json:"accepted,omitzero"`
	History  History    `json:"history,omitzero"`
	// Outcome is nil until a run has finished, and in a ledger of the first release.
	Outcome *Outcome `json:"outcome,omitempty"`
}

// Job is a workflow run.
type Job struct {
	Run  int64  `json:"run"`
	Head string `json:"head"`
	// Keyless says that it could not review for want of a key.
	Keyless bool `json:"keyless,omitempty"`
}

// Finding is one persona's finding, with what a later run needs to follow it. Waivers are not applied to it.
type Finding struct {
	scorecard.Checked
	// Static says that it needs no model.
	Static bool `json:"own,omitempty"`
	// LinesDigest tells one that needs no model from the others in its file, whatever that file is called.
	LinesDigest string `json:"mark,omitempty"`
	// HasGated says that it has failed the gate. From then on only a recheck removes it, so loosening the gate for one run does not.
	HasGated bool `json:"held,omitempty"`
	// Dormant says that it does not count because its code left the change. It counts again if that code returns, as after a new base.
	Dormant bool `json:"dormant,omitempty"`
	// Quote is the code to look for, if that is not just Evidence.
	Quote string `json:"quote,omitempty"`
	// Lead is how much of the start of a long Quote may be cut, without losing the line that ties it to the change.
	Lead int `json:"lead,omitempty"`
	// From lists the files whose review reported it, if its own is not among them.
	From []string `json:"from,omitempty"`
	// WordedAt is the commit at which it was first put in these words, and CheckedAt the last at which a model said that it holds.
	WordedAt  string `json:"said,omitempty"`
	CheckedAt string `json:"checked_at,omitempty"`
	// Queued is the commit of the merge group that found it, if one did.
	Queued string `json:"queued,omitempty"`
	// Unsealed says that it was once read from a ledger with a bad seal, so anyone may have written it.
	Unsealed bool `json:"unsealed,omitempty"`
	// Judged says that a second opinion or a recheck has been answered.
	Judged bool `json:"judged,omitempty"`
	// Retracted says that it was a misquote which the model left out when it was sent back.
	Retracted bool `json:"retracted,omitempty"`
	// Gone says that its quote is no longer there, and no recheck has settled what that means.
	Gone bool `json:"gone,omitempty"`
	// Anywhere says that an opinion put it on lines outside the change, where it still counts.
	Anywhere bool `json:"anywhere,omitempty"`
	// Fix is the code that fixed it while its quote stayed.
	Fix *Fix `json:"fix,omitempty"`
	// Proof is what refuted it.
	Proof *Proof `json:"proof,omitempty"`
	// Rules digests the rules for its file when a model last said that it holds.
	Rules string `json:"rules,omitempty"`
	// Blob is its file as a scan last checked it, and Due says that something has changed since that calls for a recheck.
	Blob string `json:"blob,omitempty"`
	Due  bool   `json:"due,omitempty"`
	// Reported is written anew by each run.
	Reported Reported `json:"reported,omitzero"`

	// CurrentID is the id that a new finding on its lines would get now.
	CurrentID string `json:"-"`
	// Origin is the job that got it, where several share a review. Findings share a second opinion only within one.
	Origin string `json:"-"`
	// Batch is the place of the review that reported it among this run's.
	Batch int `json:"-"`
	// Left and InBase are as in Trail, for a finding that is Gone.
	Left   bool `json:"-"`
	InBase bool `json:"-"`
	// carried says that it came from an earlier run, and reopened that it was fixed there.
	carried, reopened bool
	// fileDeleted is as Trail.Deleted, for a finding that needs no model.
	fileDeleted bool
	// hidden says that it is only kept for a later run, and is no part of this one's report.
	hidden bool
}

// Shown returns the findings that belong in a report.
func Shown(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.hidden })
}

// Carried reports whether the finding came from an earlier run.
func (f Finding) Carried() bool { return f.carried }

// SearchQuote is the code whose presence keeps the finding alive.
func (f Finding) SearchQuote() string {
	if f.Quote != "" {
		return f.Quote
	}
	return f.Evidence
}

// Quoting returns the finding with the code of m as that to look for.
func (f Finding) Quoting(m evidence.Match) Finding {
	f.Quote = ""
	f.Lead = 0
	if len(m.Quote) > tight {
		f.Lead = m.Lead
	}
	if f.Lead > 0 || evidence.Squeeze(m.Quote) != evidence.Squeeze(f.Evidence) {
		f.Quote = m.Quote
	}
	return f
}

// Persona returns who reported it.
func (f Finding) Persona() string { return f.Personas[0] }

// alive reports whether the finding is carried for its own sake, and not just with its file's credit.
func (f Finding) alive() bool { return f.Status == scorecard.Open || f.Gone }

// NeedsRecheck reports whether it takes a recheck to remove the finding, and not just a review that leaves it out.
func (f Finding) NeedsRecheck(gate scorecard.Gate) bool { return f.HasGated || gate.Stops(f.Severity) }

// blocks reports whether the finding is alive, and must not be forgotten.
func (f Finding) blocks(gate scorecard.Gate) bool { return f.alive() && f.NeedsRecheck(gate) }

// Hidden reports whether the finding is only kept for a later run.
func (f Finding) Hidden() bool { return f.hidden }

// sources returns the files whose review reported it.
func (f Finding) sources() []string {
	if len(f.From) > 0 {
		return f.From
	}
	return []string{f.Path}
}

// Summary is what a command in a comment needs to know.
type Summary struct {
	// Run and Head are the last run of the pull request's own job, and its commit. Run is 0 if none is recorded.
	Run  int64
	Head string
	// Keyless says that that run could not review for want of a key.
	Keyless bool
	// Covered is as Ledger.Covered.
	Covered string
	IDs     []string
	// Undisputable says, by id, why a dispute would not be heard.
	Undisputable map[string]string
	// MoreIDs says that findings were shown whose ids are not recorded.
	MoreIDs bool
}

// Peek reads a ledger without checking its seal. One that cannot be read is empty.
func Peek(text string) Summary {
	l, _ := decode(text, seal.Key{})
	s := Summary{Run: l.Job.Run, Head: l.Job.Head, Keyless: l.Job.Keyless, IDs: slices.Collect(maps.Keys(l.Replaced)), MoreIDs: l.Unlisted != "" || l.Lost != ""}
	s.Covered = l.Covered()
	s.Undisputable = l.undisputable()
	for _, f := range l.Findings {
		s.IDs = append(s.IDs, f.ID, cmp.Or(f.FormerID, f.ID))
	}
	slices.Sort(s.IDs)
	s.IDs = slices.Compact(s.IDs)
	return s
}
