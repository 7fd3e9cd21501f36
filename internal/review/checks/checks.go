// Package checks makes the findings that need no model: credentials, conflict markers and an invalid policy.
package checks

import (
	"slices"
	"strconv"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/workspace"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const (
	maxEvidence = 300
	// maxNamed is how many places a notice names.
	maxNamed = 10
)

// Result is what the checks found. Each finding names its one persona.
type Result struct {
	Findings []ledger.Finding
	Notices  []string
}

// Run makes the personas' checks of the changed files that were read. invalidPolicy is the fault in the policy that the change proposes, or nil.
func Run(files []*change.File, w *workspace.Workspace, personas []string, invalidPolicy *policy.Error) (r Result) {
	if slices.Contains(personas, policy.SecurityReviewer) {
		for _, f := range files {
			r.Findings = append(r.Findings, credentials(f, w)...)
		}
	} else {
		r.Notices = ungated(files, w)
	}
	if slices.Contains(personas, policy.CodeReviewer) {
		for _, f := range files {
			for _, place := range conflicts(f) {
				r.Findings = append(r.Findings, open(w, policy.CodeReviewer, place, scorecard.Finding{
					Severity: scorecard.Blocker, Category: "merge-conflict",
					Claim: "An unresolved merge conflict is committed.", Ask: "Resolve the conflict, and remove its markers.",
				}))
			}
		}
	}
	if e := invalidPolicy; e != nil {
		r.Findings = append(r.Findings, open(w, policy.Validator, scorecard.Location{Path: e.File, StartLine: e.Line, EndLine: e.Line}, scorecard.Finding{
			Severity: scorecard.Blocker, Category: "invalid-policy",
			Claim: "This policy is invalid, and once merged would stop every review: " + w.Mask(e.Message) + ".",
			Ask:   "Mend it, and check it with `council-action plan --config FILE`.",
		}))
	}
	r.Findings = numbered(r.Findings)
	r.Notices = append(r.Notices, notShownAsStored(files, w)...)
	return r
}

// open gives a finding its id and, as evidence, the first line of place.
func open(w *workspace.Workspace, persona string, place scorecard.Location, f scorecard.Finding) ledger.Finding {
	m := w.At(place)
	f.Target = place.Ref()
	if len(m.Text) > 0 {
		// A minified file is one line, which is too much to search again for each finding.
		f.Evidence = text.Clip(w.Mask(text.Clip(w.MaskDiff(m.Text[0]), 16*maxEvidence)), maxEvidence)
	}
	checked := m.Place(f)
	checked.Status, checked.Personas = scorecard.Open, []string{persona} // a policy can break on a line that the change did not touch
	return ledger.Finding{Checked: checked, Static: true, LinesDigest: text.Digest(m.Text...)}
}

// numbered tells apart the findings on copies of the same lines, and makes each mark short.
func numbered(findings []ledger.Finding) []ledger.Finding {
	type lines struct{ path, digest, claim string }
	seen := map[lines]int{}
	for i, f := range findings {
		same := lines{f.Path, f.LinesDigest, f.Claim}
		seen[same]++
		findings[i].LinesDigest = text.Digest(f.LinesDigest, f.Claim, strconv.Itoa(seen[same]))[:len(f.ID)]
	}
	return findings
}
