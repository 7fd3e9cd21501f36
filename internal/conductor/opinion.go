package conductor

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/evidence"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const shortestProof = 8

// finding is a model's finding, with the review that made it.
type finding struct {
	scorecard.Checked
	from *call
}

// opinions are the second opinions of a run. Personas that make the very same claim share a call.
type opinions struct {
	calls []*call
	about map[*call][]*finding
}

// secondOpinions makes a call for each claim that would fail the gate, were it open.
func (p *Plan) secondOpinions(findings []*finding, h *head, waived func(id string) bool) opinions {
	o, shared := opinions{about: map[*call][]*finding{}}, map[string]*call{}
	for _, f := range findings {
		if !p.Settings.SecondOpinion || f.Status == scorecard.Unverified || !p.gate().Stops(f.Severity) || waived(f.ID) {
			continue
		}
		c := p.secondOpinion(f, h)
		digest := c.task.Digest()
		if shared[digest] == nil {
			shared[digest], o.calls = c, append(o.calls, c)
		}
		o.about[shared[digest]] = append(o.about[shared[digest]], f)
	}
	return o
}

func (p *Plan) secondOpinion(f *finding, h *head) *call {
	question, parts := "Is the claim true?", f.from.parts
	if f.Status == scorecard.OutsideChange {
		question += " Its lines are outside the change. If this change causes the failure, uphold the claim and quote the changed line " +
			"that causes it. If the failure was there before, uphold it and leave the quote empty."
	} else if i := slices.IndexFunc(p.parts[f.Path], func(part *part) bool { return part.lastLine() >= f.StartLine }); i >= 0 {
		parts = p.parts[f.Path][i : i+1]
	}
	files := append([]string{f.Path}, slices.DeleteFunc(paths(parts), func(file string) bool { return file == f.Path })...)
	claim := fmt.Sprintf("Claim: %q\nAt: %s\nQuoting: %q\n\n", text.Clip(f.Claim, 4000), displayName(f.Ref()), text.Clip(f.Evidence, 8000))
	return &call{parts: parts, files: files, task: delegate.Task{
		Request: delegate.Request{
			Persona: f.from.task.Persona, Target: f.Ref(), ContextFiles: files[1:],
			Question: question + p.instructions(files), TimeoutSeconds: p.Settings.Timeout,
		},
		Material: claim + h.known.Mask(material(parts)), SecondOpinion: true,
	}}
}

// weigh lets an opinion move or refute a finding only by what it quotes.
func (f *finding) weigh(o *scorecard.Opinion, h *head) {
	f.Opinion = o
	proof, found := h.Find(o.Target, o.Evidence)
	switch {
	case !found:
	case !o.Upheld && f.refutedBy(proof, o.Evidence, h):
		f.Status = scorecard.Refuted
	case o.Upheld && f.Status == scorecard.OutsideChange && proof.Changed:
		moved := f.Finding
		moved.Claim += fmt.Sprintf(" It shows at `%s`, and this line causes it.", f.Ref())
		moved.Target, moved.Evidence, moved.Suggestion = o.Target, o.Evidence, ""
		f.Checked = proof.Place(moved)
		f.Opinion = o
	}
}

// refutedBy wants code of the head, other than the finding's own. A comment would let a change excuse itself.
func (f *finding) refutedBy(proof evidence.Match, quote string, h *head) bool {
	if proof.Removed || slices.Contains([]string{".md", ".rst", ".adoc", ".txt"}, strings.ToLower(path.Ext(proof.Path))) {
		return false
	}
	if !f.Removed && proof.Path == f.Path && proof.StartLine <= f.EndLine && proof.EndLine >= f.StartLine {
		return false
	}
	if code, _, _ := strings.Cut(strings.Replace(proof.Text[0], " # ", " //", 1), " //"); !proof.Whole && len(proof.Text) == 1 {
		if quote = strings.TrimSpace(quote); len(quote) < shortestProof || !strings.Contains(code, quote) {
			return false // a scrap of a line, or the comment at its end
		}
	}
	own, _ := h.Find(f.Target, f.Evidence)
	return slices.ContainsFunc(proof.Text, func(line string) bool { return isCode(line) && (f.Removed || !slices.Contains(own.Text, line)) })
}

func isCode(line string) bool {
	comment := slices.ContainsFunc([]string{"//", "#", "/*", "*", "--", "<!--", ";", `"""`}, func(mark string) bool { return strings.HasPrefix(line, mark) })
	return !comment && strings.ContainsFunc(line, unicode.IsLetter)
}
