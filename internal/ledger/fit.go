package ledger

import (
	"cmp"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// How many bytes of each of a finding's texts are kept, as room gets shorter.
const (
	roomy = 1500
	tight = 200
	bare  = 80
)

// worth ranks a finding for when room is short. The least goes first.
type worth int

const (
	fixedAndDone worth = iota
	doesNotCount
	lesser
	// fixedButWatched is open again if the code that fixed or refuted it goes, or has a thread that does not say so yet.
	fixedButWatched
	// foundAgain fails the gate, but needs no model.
	foundAgain
	dormant
	blocker
)

// fitter shrinks a ledger until its text fits in half a comment.
type fitter struct {
	key  seal.Key
	gate scorecard.Gate
	// openThreads are the ids of the findings whose inline thread is not marked as fixed.
	openThreads []string

	ledger Ledger
	text   string
	// over is how many times over a limit the text is.
	over float64
	// forgotten counts the model's blockers that had to go.
	forgotten int
}

// fit returns the ledger's text, and how many blockers it has no room for.
func (t fitter) fit(l Ledger) (text string, forgotten int) {
	t.ledger = l
	t.ledger.Findings = slices.Clone(l.Findings)
	t.cutWording(roomy)
	t.encode()
	steps := []func() (changed bool){
		t.dropFixed,
		t.cutOutcome,
		func() bool { return t.cutWording(tight) },
		t.dropCredit,
		func() bool { return t.dropUpTo(foundAgain) },
		t.dropReplaced,
		func() bool { return t.cutWording(bare) },
		func() bool { return t.dropUpTo(blocker) },
		t.dropAll,
	}
	for _, step := range steps {
		if t.over > 1 && step() {
			t.encode()
		}
	}
	return t.text, t.forgotten
}

func (t *fitter) encode() {
	t.text, t.over = t.ledger.encode(t.key)
	t.over = max(t.over, float64(len(t.text))/(maxText-spareText))
}

func (t *fitter) worth(f Finding) worth {
	switch {
	case f.blocks(t.gate) && f.Static:
		return foundAgain
	case f.blocks(t.gate):
		return blocker
	case f.Dormant, f.Proof != nil && f.Proof.Settles:
		return dormant
	case f.alive():
		return lesser
	case f.Proof != nil:
		return fixedButWatched
	case f.Status != scorecard.Fixed:
		return doesNotCount
	case f.Fix != nil, slices.Contains(t.openThreads, f.ID):
		return fixedButWatched
	default:
		return fixedAndDone
	}
}

func (t *fitter) dropFixed() bool {
	before := len(t.ledger.Findings)
	t.ledger.Findings = slices.DeleteFunc(t.ledger.Findings, func(f Finding) bool { return t.worth(f) == fixedAndDone })
	return len(t.ledger.Findings) < before
}

func (t *fitter) dropCredit() bool {
	had := t.ledger.Credit != nil
	t.ledger.Credit = nil
	return had
}

func (t *fitter) dropReplaced() bool {
	for _, severity := range t.ledger.Replaced {
		t.unlist(severity)
	}
	had := len(t.ledger.Replaced) > 0
	t.ledger.Replaced = nil
	return had
}

// dropUpTo drops no more findings than it must, and none that is worth more than most. It leaves the text up to date.
func (t *fitter) dropUpTo(most worth) (changed bool) {
	findings := t.ledger.Findings
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(t.worth(b), t.worth(a)), severityRank(a.Severity)-severityRank(b.Severity))
	})
	least := slices.IndexFunc(findings, func(f Finding) bool { return t.worth(f) <= most })
	for least >= 0 && t.over > 1 && len(findings) > least {
		keep := max(int(float64(len(findings))/t.over*0.95), least)
		for _, f := range findings[keep:] {
			t.forget(f)
		}
		findings = findings[:keep]
		t.ledger.Findings = findings
		t.encode()
	}
	return false
}

func severityRank(s scorecard.Severity) int { return slices.Index(scorecard.Severities(), s) }

func (t *fitter) forget(f Finding) {
	if f.Status != scorecard.Fixed {
		t.unlist(f.Severity)
	}
	if t.worth(f) == blocker {
		t.forgotten++
		t.ledger.Lost = full
	}
}

func (t *fitter) unlist(s scorecard.Severity) {
	if t.ledger.Unlisted == "" || s.Above(t.ledger.Unlisted) {
		t.ledger.Unlisted = s
	}
}

// dropAll is for a ledger that someone filled with something other than findings.
func (t *fitter) dropAll() bool {
	t.ledger = Ledger{Head: t.ledger.Head, Lost: full, History: t.ledger.History}
	return true
}

func (t *fitter) cutWording(limit int) (changed bool) {
	if limit < roomy && len(t.ledger.Disputes) > 0 {
		t.ledger.Disputes, changed = t.ledger.Disputes.clipped(limit), true
	}
	for i, f := range t.ledger.Findings {
		t.ledger.Findings[i] = f.clipped(limit)
		changed = changed || t.ledger.Findings[i].wordingBytes() < f.wordingBytes()
	}
	return changed
}

func (f Finding) wordingBytes() int {
	size := len(f.Quote) + len(f.Evidence) + len(f.Claim) + len(f.Ask) + len(f.Category) + len(f.Suggestion)
	if w := f.Reported.Waiver; w != nil {
		size += len(w.Reason)
	}
	if o := f.Opinion; o != nil {
		size += len(o.Reason) + len(o.Target) + len(o.Evidence)
	}
	return size
}

func (f Finding) clipped(limit int) Finding {
	if needle := f.SearchQuote(); len(f.Evidence) > limit || len(needle) > limit {
		f.Quote, f.Lead = shorten(needle, f.Lead, max(limit, tight))
	}
	f.Target = ""
	f.Reported.Waiver = clippedWaiver(f.Reported.Waiver, min(limit, sentenceBytes))
	f.Evidence = text.Clip(f.Evidence, limit)
	f.Claim = text.Clip(f.Claim, limit)
	f.Ask = text.Clip(f.Ask, limit)
	f.Category = text.Clip(f.Category, min(limit, tight))
	if len(f.Suggestion) > limit {
		f.Suggestion = ""
	}
	if limit == bare {
		f.Ask, f.Opinion = "", nil
	}
	if f.Opinion != nil {
		f.Opinion = new(clippedOpinion(*f.Opinion, limit))
	}
	return f
}

func clippedOpinion(o scorecard.Opinion, limit int) scorecard.Opinion {
	o.Reason = text.Clip(o.Reason, limit)
	o.Target = text.Clip(o.Target, limit)
	o.Evidence = text.Clip(o.Evidence, limit)
	return o
}

// shorten cuts a quote so that it is still found, and still touches the change. lead is as in Finding.
func shorten(quote string, lead, limit int) (_ string, newLead int) {
	for lead > 0 && len(quote) > limit {
		line, _, _ := strings.Cut(quote[:lead], "\n")
		n := min(len(line)+1, lead)
		quote, lead = quote[n:], lead-n
	}
	end := min(len(quote), limit)
	if mask := strings.LastIndex(quote[:min(len(quote), end+len(secrets.Masked)-1)], secrets.Masked); mask >= 0 {
		end = max(end, mask+len(secrets.Masked)) // half a mask matches nothing
	}
	return text.Start(quote, end), lead
}
