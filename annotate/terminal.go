package annotate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// The ANSI styles in use.
const (
	bold   = "1"
	dim    = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

const (
	terminalWidth = 100
	terminalText  = 4000
)

type terminal struct {
	strings.Builder
	colour bool
}

// Text writes the report for a terminal or a log. The verdict comes last, where the eye ends up.
func Text(r *scorecard.Report, colour bool) string {
	o, t := newOutline(r), &terminal{colour: colour}
	for _, f := range o.urgent() {
		t.finding(f, red, o.age(r, f))
		t.wrap("  ", howToAnswer(r, f))
		t.WriteByte('\n')
	}
	for _, f := range o.Advisory {
		t.finding(f, yellow, o.age(r, f))
		t.WriteByte('\n')
	}
	for _, g := range o.Gaps {
		t.gap(g)
	}
	before := t.Len()
	for _, f := range o.Waived {
		t.wrap("", fmt.Sprintf("waived  %s by %s: %s", f.Ref(), f.Waiver.By, f.Waiver.Reason))
	}
	for _, f := range slices.Concat(o.Withdrawn, o.Fixed, o.Uncounted) {
		t.aside(f)
	}
	for _, g := range o.Skipped {
		t.wrap("", "skipped as "+g.Reason+": "+some(g.Files, 8, strings.TrimSpace))
	}
	if w := r.Gate.GapsAccepted; w != nil {
		t.wrap("", "gaps accepted by "+w.By+": "+w.Reason)
	}
	for _, notice := range r.Notices {
		t.wrap("", "note: "+notice)
	}
	if t.Len() > before {
		t.WriteByte('\n')
	}

	style := green
	if !r.Passed() {
		style = red
	} else if o.warns(r) {
		style = yellow
	}
	answer, step := o.nextStep(r)
	fmt.Fprintf(t, "%s\n%s\n%s\n", t.paint(style, o.title(r)+"."), strings.TrimSpace(answer+labelled(" ", step)+labelled(" ", o.progress(r))), t.paint(dim, o.cost(r)))
	return t.String()
}

func (t *terminal) finding(f scorecard.Checked, style, age string) {
	fmt.Fprintf(t, "%s  %s  %s\n", t.paint(style, string(f.Severity)), t.paint(bold, line(f.Ref(), terminalText)),
		t.paint(dim, strings.Join(f.Personas, ", ")+" · id "+f.ID+labelled(" · ", age)))
	texts := paragraphs(f, terminalText)
	if len(f.Claims) == 0 { // a lone claim stands above its quote
		t.wrap("  ", texts[0])
		texts = texts[1:]
	}
	for quoted := range strings.Lines(excerpt(f.Evidence, 1000)) {
		fmt.Fprintf(t, "  %s %s\n", t.paint(dim, "│"), strings.TrimSuffix(quoted, "\n"))
	}
	for _, text := range texts {
		t.wrap("  ", text)
	}
}

// aside writes a finding that does not count.
func (t *terminal) aside(f scorecard.Checked) {
	for _, c := range f.AllClaims() {
		t.wrap("", fmt.Sprintf("%s  %s (%s, id %s) %s", f.Status, f.Ref(), c.Severity, f.ID, c.Claim))
	}
	if won := f.WonDispute(); won != nil {
		t.wrap("  ", "Disputed by "+won.By+": "+won.Reason)
	}
	if f.Rule != nil {
		t.wrap("  ", "Set aside by "+f.Rule.Ref())
	}
	if s := stance(f); s != "" {
		t.wrap("  ", s+": "+f.Opinion.Reason)
	}
	if f.Status == scorecard.Fixed && mustRevoke(f) {
		t.wrap("  ", f.Ask)
	}
}

func (t *terminal) gap(g gapGroup) {
	kind := "gap"
	if g.Recovered {
		kind = "recovered"
	}
	fmt.Fprintf(t, "%s  %s  %s\n", t.paint(yellow, kind), t.paint(bold, string(g.Class)), t.paint(dim, strings.Join(g.Personas, ", ")))
	for _, cause := range g.Causes[:min(len(g.Causes), 3)] {
		t.wrap("  ", cause)
	}
	if len(g.Files) > 0 {
		t.wrap("  ", "Files: "+some(g.Files, 8, strings.TrimSpace))
	}
	t.wrap("  ", "Remedy: "+g.Remedy)
	t.WriteByte('\n')
}

func (t *terminal) paint(style, s string) string {
	if !t.colour {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

// wrap indents every line but a paragraph's first a little more.
func (t *terminal) wrap(indent, paragraph string) {
	current := indent
	for i, word := range strings.Fields(line(paragraph, terminalText)) {
		switch {
		case i == 0:
			current += word
		case len(current)+1+len(word) > terminalWidth:
			t.WriteString(current + "\n")
			current = indent + "  " + word
		default:
			current += " " + word
		}
	}
	t.WriteString(current + "\n")
}
