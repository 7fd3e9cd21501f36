package policy

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// FindRule looks for quote, white space aside, in the rules that a prompt about file is given from the rule file that target names.
// A scrap or a bare heading is not found. The place has the name that the prompt shows, and the lines of the file that holds the text.
func (f InForce) FindRule(file, target, quote string) (place scorecard.Location, found bool) {
	cited := scorecard.ParseTarget(strings.TrimSpace(target))
	entries := f.prompt([]string{file})
	for _, name := range evidence.Spellings(cited.Path) {
		named := func(r *Rule) bool { return r.isNamed(name) }
		for _, e := range entries {
			if !named(e.rule) && !slices.ContainsFunc(e.copies, named) {
				continue
			}
			// An entry may only refer to an earlier one for its text.
			first := slices.IndexFunc(entries, func(other entry) bool { return other.rule.Text == e.rule.Text })
			if states(strings.TrimSuffix(entries[first].body, cutMark), quote) {
				return e.rule.place(quote, cited.StartLine), true
			}
		}
	}
	return scorecard.Location{}, false
}

// isNamed reports whether a model may mean the rule's file by name. It can leave out a parent's repository, or write that as a folder.
func (r *Rule) isNamed(name string) bool {
	_, inParent, _ := strings.Cut(r.file, ":")
	return name == r.file || inParent != "" && (name == inParent || name == strings.Replace(r.file, ":", "/", 1))
}

// FollowRule is FindRule for a quote that was found in target before. The rule may have been moved to another file since.
func (f InForce) FollowRule(file, target, quote string) (place scorecard.Location, found bool) {
	targets := []string{target}
	for _, e := range f.prompt([]string{file}) {
		targets = append(targets, e.rule.file)
	}
	for _, candidate := range slices.Compact(targets) {
		if place, found := f.FindRule(file, candidate, quote); found {
			return place, true
		}
	}
	return scorecard.Location{}, false
}

// RulesDigest identifies what the rules for a file say, wherever they stand and however they are wrapped. It is "" if there are none.
func (f InForce) RulesDigest(file string) string {
	own, guidelines := f.entries([]string{file})
	var texts []string
	for _, e := range slices.Concat(own, guidelines) {
		texts = append(texts, text.OneLine(e.rule.Text))
	}
	if len(texts) == 0 {
		return ""
	}
	slices.Sort(texts)
	return text.Digest(slices.Compact(texts)...)[:12]
}

// states reports whether a rule holds quote, and whether that says something apart from any heading in it.
func states(rule, quote string) bool {
	quote = squeeze(quote)
	if quote == "" || !strings.Contains(squeeze(rule), quote) {
		return false
	}
	lines := strings.Split(norm.NFC.String(rule), "\n")
	isHeading := make([]bool, len(lines))
	for _, h := range headings(lines) {
		for i := h.line; i < min(h.body, len(lines)); i++ {
			isHeading[i] = true
		}
	}
	for _, start := range occurrences(squeeze(rule), quote) {
		var quoted, all []string
		wholeLine := false
		offset := 0
		for i, line := range lines {
			part := words(within(line, start-offset, start+len(quote)-offset))
			offset += len(squeeze(line))
			if !isHeading[i] {
				quoted, all = append(quoted, part...), append(all, words(line)...)
				wholeLine = wholeLine || len(part) > 1 && slices.Equal(part, words(line)) && !strings.HasSuffix(squeeze(line), ":")
			}
		}
		if wholeLine || isPhrase(quoted) || len(all) > 0 && slices.Equal(quoted, all) {
			return true
		}
	}
	return false
}

// isPhrase reports whether words are enough to mean something out of their sentence. Some scripts put no space between words.
func isPhrase(words []string) bool {
	size := len(strings.Join(words, ""))
	return len(words) >= 3 && size >= 12 || size >= 24
}

func words(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) })
}

// within returns the part of a line between two offsets that do not count white space.
func within(line string, from, to int) string {
	var part strings.Builder
	offset := 0
	for _, word := range strings.Fields(line) {
		start, end := max(from-offset, 0), min(to-offset, len(word))
		if start < end {
			part.WriteString(word[start:end] + " ")
		}
		offset += len(word)
	}
	return part.String()
}

// occurrences returns where the first few copies of part start in s.
func occurrences(s, part string) (starts []int) {
	const few = 20
	for from := 0; part != "" && len(starts) < few; {
		i := strings.Index(s[from:], part)
		if i < 0 {
			break
		}
		starts = append(starts, from+i)
		from += i + len(part)
	}
	return starts
}

// place returns the lines that hold quote, nearest to the cited one. If masks or escapes hide it there, it returns all the rule's lines.
func (r *Rule) place(quote string, cited int) scorecard.Location {
	var source strings.Builder
	var numbers, ends []int
	for _, p := range r.written {
		for i, line := range p.lines {
			if piece := bare(line); piece != "" {
				source.WriteString(piece)
				numbers, ends = append(numbers, p.first+i), append(ends, source.Len())
			}
		}
	}
	if len(numbers) == 0 {
		return scorecard.Location{Path: r.file}
	}
	lineAt := func(offset int) int {
		i, _ := slices.BinarySearch(ends, offset+1)
		return numbers[i]
	}
	distance := func(line int) int { return max(line-cited, cited-line) }
	quote = bare(quote)
	starts := occurrences(source.String(), quote)
	if len(starts) == 0 {
		return scorecard.Location{Path: r.file, StartLine: numbers[0], EndLine: numbers[len(numbers)-1]}
	}
	start := slices.MinFunc(starts, func(a, b int) int { return distance(lineAt(a)) - distance(lineAt(b)) })
	return scorecard.Location{Path: r.file, StartLine: lineAt(start), EndLine: lineAt(start + len(quote) - 1)}
}
