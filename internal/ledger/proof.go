package ledger

import (
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// Proof is what refuted a finding. If it goes, the finding is open again.
type Proof struct {
	// Code is lines of the head. If it is nil, RuleQuote is words of the rule at the finding's Rule.
	Code      *Fix   `json:"code,omitempty"`
	RuleQuote string `json:"rule_quote,omitempty"`
	// Settles says that a person had a part in it, by a dispute or a rule. A new review of the line then does not reopen the matter.
	Settles bool `json:"settles,omitempty"`
}

// RefutedByCode returns the finding as some lines of the head refute it.
func (f Finding) RefutedByCode(lines Fix, settles bool) Finding {
	f.Status, f.Proof = scorecard.Refuted, &Proof{Code: &lines, Settles: settles}
	return f
}

// RefutedByRule returns the finding as a quote of the rule at place refutes it.
func (f Finding) RefutedByRule(place scorecard.Location, quote string) Finding {
	f.Status, f.Rule = scorecard.Refuted, &place
	f.Proof = &Proof{RuleQuote: text.Start(quote, roomy), Settles: true}
	return f
}

// withProof returns a refuted finding with its proof where that is now, and whether it is still there.
func (f Finding) withProof(code Code) (_ Finding, stands bool) {
	proof := *f.Proof
	f.Proof = &proof
	switch {
	case proof.Code != nil:
		var lines Fix
		lines, stands = code.Stands(*proof.Code)
		proof.Code = &lines
		f.Opinion = citing(f.Opinion, f.proofPlace(code))
	case f.Rule != nil:
		var place scorecard.Location
		place, stands = code.FollowRule(f.Path, f.Rule.Ref(), proof.RuleQuote)
		f.Rule = &place
		f.Opinion = citing(f.Opinion, place)
	}
	return f, stands
}

// proofPlace returns where the code that refuted the finding is now. It has no lines if the opinion's quote no longer tells them.
func (f Finding) proofPlace(code Code) scorecard.Location {
	file := scorecard.Location{Path: f.Proof.Code.Path}
	if f.Opinion == nil {
		return file
	}
	cited := scorecard.ParseTarget(f.Opinion.Target)
	cited.Path = file.Path
	if m, found := code.Find(cited.Ref(), f.Opinion.Evidence); found {
		return m.Location
	}
	return file
}

// citing returns an opinion with place as its target. A ledger that was short of room keeps no opinion, so o may be nil.
func citing(o *scorecard.Opinion, place scorecard.Location) *scorecard.Opinion {
	if o == nil {
		return nil
	}
	moved := *o
	moved.Target = place.Ref()
	return &moved
}

// settled reports whether the finding is refuted for as long as its proof lasts.
func (f Finding) settled() bool { return f.Proof != nil && f.Proof.Settles && !f.hidden }

// withoutSettled leaves out the findings that only say again what is settled. A review words a claim anew each time,
// so a claim of the same category counts as the same. One of another category on that line is a finding of its own.
func withoutSettled(all []Finding) []Finding {
	settled := map[string][]Finding{}
	for _, f := range all {
		if f.settled() {
			settled[f.ID] = append(settled[f.ID], f)
		}
	}
	return slices.DeleteFunc(all, func(f Finding) bool {
		repeats := func(s Finding) bool {
			same := strings.EqualFold(s.Category, f.Category) || s.claim().text == f.claim().text
			return same && !f.Severity.Above(s.Severity)
		}
		return !f.carried && !f.Static && f.Proof == nil && slices.ContainsFunc(settled[f.ID], repeats)
	})
}

// SettledOn returns the refutation that settled a claim on the same line as f, or nil.
func SettledOn(f Finding, all []Finding) *scorecard.Opinion {
	for _, other := range all {
		if other.ID == f.ID && other.settled() {
			return other.Opinion
		}
	}
	return nil
}

// unsettled is a ledger that we may not have written. A forged proof must not keep a new review's finding out.
func (l Ledger) unsettled() Ledger {
	l.Findings = slices.Clone(l.Findings)
	for i, f := range l.Findings {
		if f.Proof != nil {
			proof := *f.Proof
			proof.Settles = false
			l.Findings[i].Proof = &proof
		}
	}
	return l
}
