package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// Record is what a run has to say to the next.
type Record struct {
	Prior Prior
	// Head is the pull request's commit, and Queued the merge group's, if the run is of one.
	Head, Queued string
	// Run is the workflow run, if it is the pull request's own job.
	Run   int64
	Push  Push
	Epoch Epoch
	// Accepted is zero if no comment accepts gaps, and the ledger then keeps its own.
	Accepted Acceptance
	// Keyless is as in Job.
	Keyless bool
	// Reviewed is nil for a run with no key. If Vouch holds, the run reviewed nothing, and the ledger keeps its own Reviewed and Credit.
	Reviewed *Reviewed
	Vouch    Vouch

	Credit   Credit
	Versions Versions
	Findings []Finding
	Waivers  Waivers
	// Heard are the disputes that this run heard.
	Heard Disputes
	// Partial says that the run cannot speak for the whole pull request, so it only adds the findings that fail the gate.
	Partial bool
	Gate    scorecard.Gate
	// Outcome is nil for a run that came to no report. That of a partial run is not recorded.
	Outcome *Outcome
	// This is the run for the history, and Bills are the origins of the shards' outputs that it read.
	This  Run
	Bills []string
}

// Current is a pull request just before its ledger is written.
type Current struct {
	// Comments are as in Sources.
	Comments []string
	// Head is its commit, if that is known.
	Head string
	// Waivers were commented while the run was under way.
	Waivers []Waiver
	// OpenThreads are the ids of the findings whose inline thread is not marked as fixed.
	OpenThreads []string
}

// Unchanged is the pull request as the run found it.
func (p Prior) Unchanged() Current { return Current{Comments: p.comments} }

// Next is the ledger that follows a run.
type Next struct {
	Text string
	// Unposted, if set, is for cache-dir in place of Text. It holds more, for the next run to take in.
	Unposted string
	// Joined are the blockers that other runs recorded while this one was under way, and that it did not find.
	Joined []Finding
	// Forgotten counts the blockers that Text has no room for.
	Forgotten int
	// History is the pull request's, with this run. It is zero if the run is not counted.
	History History
}

// Next returns the ledger that is to replace the current one.
func (r Record) Next(now Current) Next {
	overtaken := now.Head != "" && now.Head != r.Head
	partial := r.Partial || overtaken || r.Prior.unread != nil
	theirs, sealed := r.Prior.read(now.Comments)
	theirs.History = r.history(theirs.History, now, overtaken)
	ours := r.ledger()
	ours.History = theirs.History
	if !partial {
		ours.History = r.withFates(ours, partial)
	}
	untouched := slices.Equal(now.Comments, r.Prior.comments)
	if r.Vouch.Holds() && !r.Prior.key.Exists() && untouched {
		return r.keepText(now.Comments[0], ours.History) // it has nothing else to add, and could not seal the ledger again
	}
	if !partial && len(now.Waivers) == 0 && untouched {
		return r.write(ours, now)
	}
	trusted := sealed || strings.Join(now.Comments, "") == "" || r.Prior.ours != nil && untouched
	if !trusted { // our edit of the comment would make whatever it holds pass for ours
		theirs = theirs.unsettled()
	}
	switch {
	case overtaken && theirs.Head == now.Head:
		return r.standAside(theirs, now)
	case partial:
		return r.addTo(theirs, ours, now, trusted)
	default:
		return r.replace(theirs, ours, now)
	}
}

// ledger is what the run would write if it were alone.
func (r Record) ledger() Ledger {
	l := Ledger{
		Head: r.Head, Job: r.Prior.Job, Credit: r.Credit, Versions: r.Versions, Limits: r.Waivers.limits, Replaced: r.Waivers.replaced(r.Findings),
		Reviewed: r.Reviewed, Epoch: r.Epoch, Disputes: r.Prior.Disputes.With(r.Heard), Pushes: r.Prior.Pushes.After(r.Push),
	}
	l.Outcome = r.Outcome
	l.Accepted = cmp.Or(r.Accepted, r.Prior.Accepted)
	if r.Vouch.Holds() {
		l.Reviewed, l.Credit = r.Vouch.ledger.Reviewed, r.Vouch.ledger.Credit
		l.Epoch = r.Prior.Epoch
	}
	if r.Run != 0 {
		l.Job = Job{Run: r.Run, Head: r.Head, Keyless: r.Keyless}
	}
	if r.Gate.GapsAccepted == nil {
		l.Lost = r.Prior.Lost
	}
	for _, f := range r.Findings {
		f.WordedAt = cmp.Or(f.WordedAt, r.Head)
		f.Reported = Reported{Omitted: f.hidden, Waiver: r.Waivers.Of(f.Checked)}
		f.HasGated = f.HasGated || f.blocks(r.Gate)
		if f.Status != scorecard.Unverified { // or a misquote would read as code that has gone
			f.Since = cmp.Or(f.Since, r.Head)
		}
		if !f.carried {
			f.Queued = r.Queued
		}
		l.Findings = append(l.Findings, f)
	}
	return l
}

// replace keeps what another run added meanwhile. What this one read, and then dropped or fixed, stays so.
func (r Record) replace(theirs, ours Ledger, now Current) Next {
	joined := r.lacking(slices.Concat(r.Prior.Findings, ours.Findings), theirs.Findings)
	ours.Findings = slices.Concat(ours.Findings, joined)
	ours.Limits = union(theirs.Waivers(now.Waivers).limits, theirs.Limits, ours.Limits)
	ours.Disputes = ours.Disputes.With(theirs.Disputes)
	ours.Pushes.ByPerson = ours.Pushes.ByPerson || theirs.Pushes.ByPerson
	if theirs.Lost == full && r.Prior.Lost == "" {
		ours.Lost = full
	}
	next := r.write(ours, now)
	next.Joined = joined
	return next
}

// addTo leaves the current ledger as it is, but for the blockers that it lacks. mayStay says that its text need not be written anew.
func (r Record) addTo(theirs, ours Ledger, now Current, mayStay bool) Next {
	added := slices.DeleteFunc(r.lacking(theirs.Findings, ours.Findings), func(f Finding) bool { return f.reopened })
	merged := theirs
	merged.Findings = slices.Concat(theirs.Findings, added)
	merged.History = r.withFates(Ledger{Findings: added, History: theirs.History}, true)
	merged.Lost = cmp.Or(theirs.Lost, ours.Lost)
	merged.Disputes = theirs.Disputes.With(r.Prior.Disputes).With(r.Heard.lost()) // one that was won is heard again, since its proof is not added
	merged.Pushes = theirs.Pushes.After(r.Push)
	if len(now.Comments) > 0 || len(added) > 0 {
		merged.Limits = union(theirs.Waivers(now.Waivers).limits, theirs.Limits, ours.Limits)
	}
	same := len(added) == 0 && merged.Lost == theirs.Lost && merged.Pushes == theirs.Pushes &&
		maps.Equal(merged.Limits, theirs.Limits) && merged.Disputes.count() == theirs.Disputes.count()
	if text := strings.Join(now.Comments, ""); same && mayStay && len(now.Comments) <= 1 {
		if text != "" {
			return r.keepText(text, merged.History)
		}
		if !r.worthAComment() {
			return Next{}
		}
	}
	if len(added) > 0 {
		merged.Head = cmp.Or(theirs.Head, r.Head)
	}
	return r.write(merged, now)
}

func (r Record) write(l Ledger, now Current) (next Next) {
	if r.Prior.scan {
		return Next{Text: l.encodeScan(r.Prior.key)}
	}
	next.Text, next.Forgotten = fitter{key: r.Prior.key, gate: r.Gate, openThreads: now.OpenThreads}.fit(l)
	next.History = l.History
	return next
}

// lacking returns the blockers of from on lines where have has none.
func (r Record) lacking(have, from []Finding) []Finding {
	held := worst[string]{}
	for _, f := range have {
		if f.blocks(r.Gate) {
			held.note(f.ID, f.Severity)
		}
	}
	return slices.DeleteFunc(slices.Clone(from), func(f Finding) bool { return !f.blocks(r.Gate) || held.reaches(f.ID, f.Severity) })
}
