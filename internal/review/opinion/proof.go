package opinion

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/ledger"
)

const shortestProof = 8

// refutes wants code of the head, other than the finding's own.
func refutes(proof evidence.Match, f ledger.Finding, own evidence.Match) bool {
	if proof.Removed || !quotesCode(proof, "") || !f.Removed && overlaps(proof, f) {
		return false
	}
	return slices.ContainsFunc(proof.Text, func(line string) bool {
		return isCode(proof.Path, line) && (f.Removed || !slices.Contains(own.Text, line))
	})
}

func overlaps(proof evidence.Match, f ledger.Finding) bool {
	return proof.Removed == f.Removed && proof.Path == f.Path && proof.StartLine <= f.EndLine && proof.EndLine >= f.StartLine
}

// quotesCode refuses prose, but for the file that the finding is about, and a scrap of a line or the comment at its end. With those, a change could excuse itself.
func quotesCode(proof evidence.Match, about string) bool {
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
