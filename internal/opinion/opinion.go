// Package opinion says which findings get a second opinion, and what each answer does to them.
package opinion

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/evidence"
	"github.com/council-action/council-action/scorecard"
)

const shortestProof = 8

// Code finds quotes in the change and its head.
type Code interface {
	Find(target, quote string) (evidence.Match, bool)
}

// Wanted reports whether a model's finding gets a second opinion: it would fail the gate, were it open.
func Wanted(f scorecard.Checked, gate scorecard.Gate) bool {
	return f.Status != scorecard.Unverified && gate.Stops(f.Severity)
}

// Apply lets an opinion move or refute a finding only by what it quotes.
func Apply(f scorecard.Checked, o *scorecard.Opinion, code Code) scorecard.Checked {
	proof, found := code.Find(o.Target, o.Evidence)
	switch {
	case !found:
	case !o.Upheld && refutes(proof, o.Evidence, f, code):
		f.Status = scorecard.Refuted
	case o.Upheld && f.Status == scorecard.OutsideChange && proof.Changed:
		moved, personas := f.Finding, f.Personas
		moved.Claim += fmt.Sprintf(" It shows at `%s`, and this line causes it.", f.Ref())
		moved.Target, moved.Evidence, moved.Suggestion = o.Target, o.Evidence, ""
		f = proof.Place(moved)
		f.Personas = personas
	}
	f.Opinion = o
	return f
}

// refutes wants code of the head, other than the finding's own. A comment would let a change excuse itself.
func refutes(proof evidence.Match, quote string, f scorecard.Checked, code Code) bool {
	if proof.Removed || slices.Contains([]string{".md", ".rst", ".adoc", ".txt"}, strings.ToLower(path.Ext(proof.Path))) {
		return false
	}
	if !f.Removed && proof.Path == f.Path && proof.StartLine <= f.EndLine && proof.EndLine >= f.StartLine {
		return false
	}
	if before, _, _ := strings.Cut(strings.Replace(proof.Text[0], " # ", " //", 1), " //"); !proof.Whole && len(proof.Text) == 1 {
		if quote = strings.TrimSpace(quote); len(quote) < shortestProof || !strings.Contains(before, quote) {
			return false // a scrap of a line, or the comment at its end
		}
	}
	own, _ := code.Find(f.Target, f.Evidence)
	return slices.ContainsFunc(proof.Text, func(line string) bool { return isCode(line) && (f.Removed || !slices.Contains(own.Text, line)) })
}

func isCode(line string) bool {
	comment := slices.ContainsFunc([]string{"//", "#", "/*", "*", "--", "<!--", ";", `"""`}, func(mark string) bool { return strings.HasPrefix(line, mark) })
	return !comment && strings.ContainsFunc(line, unicode.IsLetter)
}
