package fix

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const byteOrderMark = "\ufeff"

// choose rules out the suggestions that cannot be applied whatever the file holds. findings are of one file.
func choose(findings []scorecard.Checked) []Outcome {
	suggests := func(f scorecard.Checked) bool { return strings.TrimSpace(f.Suggestion) != "" && !f.Removed }
	outcomes := make([]Outcome, len(findings))
	for i, f := range findings {
		rival := func(g scorecard.Checked) bool {
			same := g.Location == f.Location && g.Suggestion == f.Suggestion
			return suggests(g) && !same && g.StartLine <= f.EndLine && f.StartLine <= g.EndLine
		}
		outcomes[i].Checked = f
		switch {
		case !suggests(f):
			outcomes[i].Left = errors.New("it has no suggestion")
		case slices.ContainsFunc(findings, rival):
			outcomes[i].Left = errors.New("its suggestion overlaps another")
		case fenced(f.Suggestion) && !fenced(f.Evidence) && !filetype.Prose(f.Path):
			outcomes[i].Left = errors.New("its suggestion is wrapped in a Markdown fence")
		case strings.ContainsFunc(strings.ReplaceAll(f.Suggestion, "\r\n", "\n"), unseen):
			outcomes[i].Left = errors.New("its suggestion holds control characters")
		}
	}
	return outcomes
}

func fenced(s string) bool { return strings.HasPrefix(strings.TrimSpace(s), "```") }

func unseen(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// edit applies the chosen suggestions, which are in the order of their lines. Every other byte stays.
func edit(content []byte, chosen []Outcome) ([]byte, []Outcome) {
	body := strings.TrimPrefix(string(content), byteOrderMark)
	f := file{slices.Collect(strings.Lines(body)), utf8.ValidString(body)}
	out, copied := bytes.NewBuffer(slices.Clone(content[:len(content)-len(body)])), 0
	outcomes := slices.Clone(chosen)
	for i, o := range outcomes {
		if o.Left != nil {
			continue
		}
		lines, err := f.replacement(o.Checked)
		outcomes[i].Left = err
		if err == nil && o.StartLine > copied { // else its twin was applied
			out.WriteString(strings.Join(f.lines[copied:o.StartLine-1], "") + lines)
			copied = o.EndLine
		}
	}
	out.WriteString(strings.Join(f.lines[copied:], ""))
	return out.Bytes(), outcomes
}

type file struct {
	// lines have their ends.
	lines []string
	utf8  bool
}

// replacement is the text that takes the place of a finding's lines, with their ends.
func (f file) replacement(finding scorecard.Checked) (string, error) {
	if finding.StartLine < 1 || finding.EndLine < finding.StartLine || finding.EndLine > len(f.lines) {
		return "", errChanged
	}
	old := f.lines[finding.StartLine-1 : finding.EndLine]
	beyondASCII := func(s string) bool { return strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII }) }
	if !f.utf8 && (slices.ContainsFunc(old, beyondASCII) || beyondASCII(finding.Suggestion)) {
		return "", errors.New("the file is not UTF-8, and these lines or the suggestion are not plain ASCII")
	}
	lines, err := indent(text.Lines(strings.TrimPrefix(finding.Suggestion, byteOrderMark)), finding.Evidence, old[0])
	if err != nil {
		return "", err
	}
	for i := range lines {
		if like := old[min(i, len(old)-1)]; i < len(lines)-1 {
			lines[i] += cmp.Or(ending(like), ending(f.lines[max(len(f.lines)-2, 0)]), "\n")
		} else {
			lines[i] += ending(old[len(old)-1])
		}
	}
	if slices.Equal(lines, old) {
		return "", errors.New("its suggestion changes nothing")
	}
	return strings.Join(lines, ""), nil
}

func ending(line string) string { return line[len(strings.TrimRight(line, "\r\n")):] }

func margin(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// indent gives a suggestion back the margin of the line that it replaces, if the model dropped it from the quote too.
func indent(lines []string, quote, first string) ([]string, error) {
	lost := margin(first)
	if lost == "" || strings.Contains(quote, strings.TrimRight(first, " \t\r\n")) || margin(lines[0]) != "" || lines[0] == "" {
		return lines, nil
	}
	if len(lines) > 1 && !slices.ContainsFunc(lines[1:], func(line string) bool { return line != "" && !strings.HasPrefix(line, lost) }) {
		return nil, errors.New("its suggestion lacks the indentation of its first line, and perhaps of the others")
	}
	indented := slices.Clone(lines)
	for i, line := range lines {
		if line != "" {
			indented[i] = lost + line
		}
	}
	return indented, nil
}
