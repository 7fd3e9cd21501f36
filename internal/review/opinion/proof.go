package opinion

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/scorecard"
)

const shortestProof = 8

// refute returns a finding as its opinion refutes it, if that quotes a proof of a sort that its kind may.
// again says that another claim on the line is settled.
func (j Judge) refute(f ledger.Finding, kind delegate.Kind, again bool) (_ ledger.Finding, proved bool) {
	o, may := *f.Opinion, kind.Powers()
	if o.Upheld || f.Status == scorecard.Unverified {
		return f, false
	}
	if rule, found := j.Rules.FindRule(f.Path, o.Target, o.Evidence); found && may.RefuteByRule {
		o.Target = rule.Ref()
		f.Opinion = &o
		return f.RefutedByRule(rule, o.Evidence), true
	}
	proof, found := j.Code.Find(o.Target, o.Evidence)
	if !found || !may.RefuteByCode || !j.refutes(proof, f) {
		return f, false
	}
	lines, watched := j.Code.Watch(proof.Location)
	o.Target = proof.Ref()
	f.Opinion = &o
	return f.RefutedByCode(lines, kind == delegate.Dispute || again), watched
}

// refutes wants code of the head, other than the finding's own.
func (j Judge) refutes(proof evidence.Match, f ledger.Finding) bool {
	if proof.Removed || !j.quotesCode(proof, "") || !f.Removed && overlaps(proof, f) {
		return false
	}
	own, _ := j.Code.Find(f.Target, f.SearchQuote())
	return slices.ContainsFunc(proof.Text, func(line string) bool {
		return isCode(proof.Path, line) && (f.Removed || !slices.Contains(own.Text, line))
	})
}

func overlaps(proof evidence.Match, f ledger.Finding) bool {
	return proof.Removed == f.Removed && proof.Path == f.Path && proof.StartLine <= f.EndLine && proof.EndLine >= f.StartLine
}

// quotesCode refuses prose and rules, but for the file that the finding is about, and a scrap of a line or the comment at its end. With those, a change could excuse itself.
func (j Judge) quotesCode(proof evidence.Match, about string) bool {
	if proof.Path != about && j.Rules.HoldsRules(proof.Path) {
		return false
	}
	if proof.Path != about && (filetype.Prose(proof.Path) || strings.EqualFold(path.Ext(proof.Path), ".txt") && !buildText.MatchString(proof.Path)) {
		return false
	}
	if proof.Whole || len(proof.Text) > 1 {
		return true
	}
	return len(proof.Quote) >= shortestProof && strings.Contains(withoutRemark(proof.Path, proof.Text[0]), proof.Quote)
}

var (
	buildText = regexp.MustCompile(`(?i)(^|/)(CMakeLists|requirements[^/]*|constraints)\.txt$`)
	comment   = regexp.MustCompile(`^(//|/\*|\*+( |/|$)|#|--( |$)|<!--|;|""")`)
	// directive is code that starts with a #, in the languages that have no such comments.
	directive = regexp.MustCompile(`^#\s*(\[|!\[|(include|define|undef|if|ifdef|ifndef|elif|pragma|error)\b)`)
)

// isCode tells a line of code from a comment. `*limit = 1;` and `--count;` are code.
func isCode(file, line string) bool {
	line = strings.TrimSpace(line)
	is := func(endings string) bool {
		return slices.Contains(strings.Fields(endings), strings.ToLower(path.Ext(file)))
	}
	switch {
	case !strings.ContainsFunc(line, unicode.IsLetter), strings.HasPrefix(line, "--") && is(".sql .lua .hs .elm"):
		return false
	case is(".c .cc .cpp .cs .cxx .h .hpp .m .mm .rs .swift") && directive.MatchString(line):
		return true
	default:
		return !comment.MatchString(line)
	}
}
