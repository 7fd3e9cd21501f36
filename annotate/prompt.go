package annotate

import (
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// Prompt writes the open findings and the gaps for a coding agent. Every text that is not ours stands in a fence that it cannot close.
func Prompt(r *scorecard.Report) string {
	o := newOutline(r)
	return render("prompt.md.tmpl", promptView{Report: r, Title: o.title(r), Findings: r.Open(), Gaps: o.Gaps})
}

type promptView struct {
	Report   *scorecard.Report
	Title    string
	Findings []scorecard.Checked
	Gaps     []gapGroup
}

type promptFinding struct {
	scorecard.Checked
	Place, Replacement string
}

func (promptView) Data(f scorecard.Checked) promptFinding {
	place := f.Location
	place.Path = text.QuoteName(f.Path)
	return promptFinding{Checked: f, Place: place.Ref(), Replacement: suggested(f)}
}

func (promptView) Credential(f scorecard.Checked) bool { return f.Category == scorecard.Credential }

// Fenced writes a layout as a code block.
func (promptView) Fenced(layout string, data any) string {
	return block("text", strings.Map(visible, Printable(render(layout, data))))
}

// visible replaces the characters that a model reads and a person who looks the prompt over does not: tags, and other line breaks than "\n".
func visible(r rune) rune {
	if r >= 0xE0000 && r <= 0xE0FFF || unicode.In(r, unicode.Zl, unicode.Zp) {
		return unicode.ReplacementChar
	}
	return r
}

func oneLine(s string) string { return line(s, terminalText) }

// barred puts a bar before each line of code, so that none passes for one of the finding's fields.
func barred(code string) string {
	lines := strings.Trim(Printable(text.Clip(code, 10_000)), "\n")
	return "| " + strings.ReplaceAll(lines, "\n", "\n| ")
}

func paths(all []string) string { return some(all, 50, text.QuoteName) }
