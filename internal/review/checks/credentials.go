package checks

import (
	"fmt"
	"strconv"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/workspace"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const (
	revoke       = "Revoke it, since it stays in git's history, and read its replacement from a secret store."
	revokeIfReal = "If it is real, revoke it, since it stays in git's history, and read its replacement from a secret store."
)

// byKind holds the finding for each kind of leak. Its claim still lacks the rule.
var byKind = map[secrets.Kind]scorecard.Finding{
	secrets.Issued:   {Severity: scorecard.Blocker, Claim: "A credential is committed", Ask: revoke},
	secrets.Vendored: {Severity: scorecard.Medium, Claim: "This looks like a test key in vendored code", Ask: "Check that it came with that code. If it is yours, revoke it."},
	secrets.Public: {
		Severity: scorecard.Medium, Claim: "A key is committed, of a kind that is often public by design",
		Ask: "If it is meant to be public, restrict what it can do. If it is not, revoke it.",
	},
	secrets.Password: {Severity: scorecard.Medium, Claim: "A URL holds a password", Ask: revokeIfReal},
	secrets.Suspect:  {Severity: scorecard.Medium, Claim: "This looks like a credential", Ask: revokeIfReal},
	secrets.Chance:   {Severity: scorecard.Low, Claim: "Letters in encoded data have the shape of a credential, most likely by chance", Ask: revokeIfReal},
}

func placeOf(f *change.File, l secrets.Leak) scorecard.Location {
	return scorecard.Location{Path: f.Path, StartLine: l.StartLine, EndLine: l.EndLine}
}

// credentials returns a finding for each credential that a file brings into the repository.
func credentials(f *change.File, w *workspace.Workspace) (findings []ledger.Finding) {
	occurrences, said := map[string]int{}, map[string]bool{}
	for _, l := range w.Leaks(f) {
		finding, place := byKind[l.Kind], placeOf(f, l)
		finding.Category, finding.Claim = scorecard.Credential, fmt.Sprintf("%s (gitleaks rule `%s`).", finding.Claim, l.Rule)
		if l.StartLine == l.EndLine && said[place.Ref()+finding.Claim] {
			continue
		}
		said[place.Ref()+finding.Claim] = true
		checked := open(w, policy.SecurityReviewer, place, finding)
		if l.StartLine < l.EndLine {
			// Every key starts with the same line, so an id made from that line would waive the next key too. Users store this recipe's ids.
			occurrences[l.Value]++
			checked.FormerID, checked.ID = checked.ID, text.Digest(f.Path, l.Value, "value "+strconv.Itoa(occurrences[l.Value]))[:len(checked.ID)]
		} else if l.Outer != nil && l.Outer.StartLine < l.Outer.EndLine {
			checked.FormerID = w.At(placeOf(f, *l.Outer)).ID
		}
		findings = append(findings, checked)
	}
	return findings
}

// ungated names the credentials that no persona is there to report, the surest first.
func ungated(files []*change.File, w *workspace.Workspace) (notices []string) {
	var names []string
	for _, kinds := range []func(secrets.Kind) bool{
		func(k secrets.Kind) bool { return k == secrets.Issued },
		func(k secrets.Kind) bool { return k != secrets.Issued && k != secrets.Chance },
	} {
		for _, f := range files {
			for _, l := range w.Leaks(f) {
				if kinds(l.Kind) {
					names = append(names, fmt.Sprintf("`%s:%d` (%s)", text.QuoteName(f.Path), l.StartLine, l.Rule))
				}
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("This change adds what looks like a credential: %s. It is masked, and does not gate, since `personas` leaves out `%s`. %s",
		w.MaskDiff(text.List(names, maxNamed)), policy.SecurityReviewer, revokeIfReal)}
}
