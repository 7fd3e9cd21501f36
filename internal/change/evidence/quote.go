package evidence

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/scorecard"
)

// quoted is one line of a quote, first as written and then with each prefix
// taken off that a diff or a numbered listing could have put there. Code can
// start with the same characters, so every reading is kept.
type quoted []string

var prefixes = []*regexp.Regexp{
	regexp.MustCompile(`^[+-]`),
	regexp.MustCompile(`^-:`),
	regexp.MustCompile(`^[+-]?\s*\d+\s*[:|\t]`),
	regexp.MustCompile(`^\d+\s*[:|\t]\s*[+-]`),
}

var onlyPrefix = regexp.MustCompile(`^[+-]?\s*(\d*:)?\s*[+-]?$`)

// blank reports whether a trimmed line is empty but for a prefix. Such lines count on neither side.
func blank(s string) bool { return s == "" || len(s) < 12 && onlyPrefix.MatchString(s) }

func parseQuote(quote string) []quoted {
	var lines []quoted
	for s := range strings.Lines(quote) {
		s = strings.TrimSpace(s)
		if blank(s) {
			continue
		}
		readings := quoted{s}
		for _, prefix := range prefixes {
			if rest := strings.TrimSpace(s[len(prefix.FindString(s)):]); rest != "" && !slices.Contains(readings, rest) {
				readings = append(readings, rest)
			}
		}
		lines = append(lines, readings)
	}
	return lines
}

// candidate is one place where a quote fits.
type candidate struct {
	lines []line
	whole bool
	// quoted is what the quote holds of each line, if that is not the whole of each.
	quoted []string
}

func (v views) find(quote []quoted, cited scorecard.Location) (best candidate, found bool) {
	if len(quote) == 0 {
		return candidate{}, false
	}
	places := map[change.Line]bool{}
	for n, view := range v {
		for i := 0; i+len(quote) <= len(view); i++ {
			c, ok := fit(quote, view[i:i+len(quote)])
			ok = ok && (n == 0 || c.has(change.Removed)) // only the first view is the head
			if ok {
				places[c.lines[0].Line] = true
			}
			if ok && (!found || slices.Compare(c.cost(cited), best.cost(cited)) < 0) {
				best, found = c, true
			}
		}
	}
	return best, found && best.identifies(len(places))
}

// identifies reports whether a quote that fits in so many places says which code is meant. A letter or a brace never does, and a scrap of a line only if it is the only one.
func (c candidate) identifies(places int) bool {
	const shortest, shortestScrap = 3, 8
	code := Squeeze(strings.Join(c.texts(), ""))
	return len(code) >= shortest && strings.ContainsFunc(code, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) &&
		(c.whole || len(code) >= shortestScrap || places == 1)
}

// texts returns what the quote holds of each line.
func (c candidate) texts() []string {
	texts := make([]string, len(c.lines))
	for i, l := range c.lines {
		texts[i] = l.text
		if c.quoted != nil && c.quoted[i] != "" {
			texts[i] = c.quoted[i]
		}
	}
	return texts
}

// fit lets a quote start and end in the middle of a line, but skip nothing between.
func fit(quote []quoted, lines []line) (candidate, bool) {
	c := candidate{lines: lines, whole: true}
	for i, readings := range quote {
		content := lines[i].text
		if slices.Contains(readings, content) {
			continue
		}
		var part func(s, part string) bool
		switch {
		case len(quote) == 1:
			part = strings.Contains
		case i == 0:
			part = strings.HasSuffix
		case i == len(quote)-1:
			part = strings.HasPrefix
		default:
			return c, false
		}
		reading := slices.IndexFunc(readings, func(r string) bool { return part(content, r) })
		if reading < 0 {
			return c, false
		}
		if c.whole {
			c.whole, c.quoted = false, make([]string, len(quote))
		}
		c.quoted[i] = readings[reading]
	}
	return c, true
}

// cost orders candidates: the cited place, then whole lines, then the nearest, then changed lines.
func (c candidate) cost(cited scorecard.Location) []int {
	distance := 0
	if cited.StartLine > 0 {
		distance = max(int(c.lines[0].New)-cited.EndLine, cited.StartLine-int(c.lines[len(c.lines)-1].New), 0)
	}
	return []int{min(distance, 1), unless(c.whole), distance, unless(c.has(change.Added)), unless(c.has(change.Removed))}
}

func (c candidate) has(op change.Op) bool {
	return slices.ContainsFunc(c.lines, func(l line) bool { return l.Op == op })
}

func unless(good bool) int {
	if good {
		return 0
	}
	return 1
}
