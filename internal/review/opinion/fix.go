package opinion

import (
	"path"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/track"
	"github.com/council-action/council-action/scorecard"
)

// fix returns the code that an opinion quotes, if it was added, removed or re-indented since.
func (j Judge) fix(f ledger.Finding, o *scorecard.Opinion, since *track.Since) *ledger.Fix {
	proof, file, found := since.Find(o.Target, o.Evidence)
	if !found || file == nil || !j.quotesCode(proof, f.Path) {
		return nil
	}
	remarked := onlyRemarkedOn(file)
	var added, removed []int
	for _, l := range proof.Lines {
		line := file.Text(l)
		own := file.Path == f.Path && int(l.New) >= f.StartLine && int(l.New) <= f.EndLine &&
			((l.Op == change.Removed) == f.Removed || strings.Contains(f.Evidence, strings.TrimSpace(line)))
		switch {
		case l.Op == change.Kept, remarked[line]:
		case own && since.Whole && !rewritten(f, line): // in the whole change, the finding's own lines are new too
		case l.Op == change.Removed && isCode(file.Path, line):
			removed = append(removed, int(l.Old))
		case l.Op == change.Added && (isCode(file.Path, line) || own && rewritten(f, line) && isCode(file.Path, f.SearchQuote())): // or commented out
			added = append(added, int(l.New))
		}
	}
	if len(added) > 0 {
		return ledger.NewFix(file.Path, added[0], added[len(added)-1], false, file.Old.Shown(), file.New.Shown())
	}
	for _, n := range removed[:min(len(removed), maxTried)] {
		if fix := ledger.NewFix(file.Path, n, n, true, file.Old.Shown(), file.New.Shown()); fix != nil {
			return fix
		}
	}
	return nil
}

// maxTried bounds the work for a long quote of lines that were only spaced otherwise.
const maxTried = 20

// rewritten reports whether a line that holds a finding's quote has gained more than white space and a closing comment.
func rewritten(f ledger.Finding, line string) bool {
	return f.CurrentID != f.ID && !strings.Contains(evidence.Squeeze(f.SearchQuote()), evidence.Squeeze(withoutRemark(f.Path, line)))
}

// onlyRemarkedOn returns both versions of each line whose one change is a new comment at its end.
func onlyRemarkedOn(file *change.File) map[string]bool {
	removed, remarked := map[string]bool{}, map[string]bool{}
	for _, n := range file.Marked(change.Removed) {
		removed[file.Old.Shown()[n-1]] = true
	}
	for _, n := range file.Marked(change.Added) {
		line := file.New.Shown()[n-1]
		if code := withoutRemark(file.Path, line); code != line && removed[code] {
			remarked[line], remarked[code] = true, true
		}
	}
	return remarked
}

// withoutRemark cuts the comment from the end of a line of code.
func withoutRemark(file, line string) string {
	marks := []string{" # ", " //"}
	if slices.Contains([]string{".py", ".pyi"}, path.Ext(file)) {
		marks = marks[:1] // there, // divides
	}
	for _, mark := range marks {
		if code, _, cut := strings.Cut(line, mark); cut && strings.TrimSpace(code) != "" {
			line = strings.TrimRight(code, " \t")
		}
	}
	return line
}
