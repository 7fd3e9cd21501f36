package evidence

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// source is one file, prepared for searching.
type source struct {
	file *change.File
	head []line
	// shown holds the file's own text. replaced has U+FFFD for bytes that are not UTF-8, as a quote in a ledger may.
	shown, replaced reading
}

// reading is one spelling of a file, plain and with its credentials hidden.
type reading struct{ plain, masked func() views }

// line is a line of the head, or a removed one.
type line struct {
	change.Line
	// hunk counts from 1, and is 0 outside the change.
	hunk int
	text string
}

func newSource(f *change.File, maskFile func(path, content string) string) *source {
	mask := func(content string) string { return maskFile(f.Path, content) }
	return &source{
		file:     f,
		head:     headLines(f),
		shown:    newReading(f.Hunks, f.Old.Shown(), f.New.Shown(), mask),
		replaced: newReading(f.Hunks, f.Old.Lines, f.New.Lines, mask),
	}
}

func newReading(hunks []change.Hunk, old, now []string, mask func(string) string) reading {
	hide := func(lines []string) []string { return text.Lines(mask(strings.Join(lines, "\n") + "\n")) }
	of := func(old, now []string) views {
		return newViews(&change.File{Hunks: hunks, Old: change.Version{Lines: old}, New: change.Version{Lines: now}})
	}
	return reading{
		plain:  sync.OnceValue(func() views { return of(old, now) }),
		masked: sync.OnceValue(func() views { return of(hide(old), hide(now)) }),
	}
}

// readings yields the spellings of the file that quote could have been taken from, likeliest first.
func (s *source) readings(quote string) iter.Seq[views] {
	all := []reading{s.shown}
	if s.file.Escaped() && strings.ContainsRune(quote, utf8.RuneError) {
		all = append(all, s.replaced)
	}
	return func(yield func(views) bool) {
		for _, r := range all {
			if !yield(r.plain()) {
				return
			}
			if strings.Contains(quote, secrets.Masked) && !yield(r.masked()) {
				return
			}
		}
	}
}

func headLines(f *change.File) []line {
	lines := make([]line, len(f.New.Lines))
	for i, content := range f.New.Shown() {
		lines[i] = line{Line: change.Line{Op: change.Kept, New: int32(i + 1)}, text: strings.TrimSpace(content)}
	}
	for n, hunk := range f.Hunks {
		for _, l := range hunk {
			if l.Op != change.Removed {
				lines[l.New-1].Line, lines[l.New-1].hunk = l, n+1
			}
		}
	}
	return lines
}

// views are the orders in which a reader may have met the lines: as the head
// has them, and for each hunk that removes any, as the base and the diff have them.
type views [][]line

func newViews(f *change.File) views {
	all := views{headLines(f)}
	for n, hunk := range f.Hunks {
		if !slices.ContainsFunc(hunk, func(l change.Line) bool { return l.Op == change.Removed }) {
			continue
		}
		var base, diff []line
		for _, l := range hunk {
			diff = append(diff, line{l, n + 1, strings.TrimSpace(f.Text(l))})
			if l.Op != change.Added {
				base = append(base, diff[len(diff)-1])
			}
		}
		all = append(all, base, diff)
	}
	for i := range all {
		all[i] = slices.DeleteFunc(all[i], func(l line) bool { return blank(l.text) })
	}
	return all
}

func (s *source) match(c candidate) Match {
	first, last := c.lines[0], c.lines[len(c.lines)-1]
	m := Match{
		Location: scorecard.Location{Path: s.file.Path, StartLine: int(first.New), EndLine: int(last.New)},
		InDiff:   first.hunk != 0 && first.hunk == last.hunk && len(s.head) > 0,
		Whole:    c.whole,
		head:     &s.file.New,
	}
	key := first
	for _, l := range c.lines {
		if l.Op != change.Kept && !m.Changed {
			key, m.Changed = l, true
		}
		m.Removed = m.Removed || l.Op == change.Removed
		m.Touches = m.Touches || l.hunk != 0
		m.Text, m.Lines = append(m.Text, l.text), append(m.Lines, l.Line)
	}
	var quote []string
	tie := slices.IndexFunc(c.lines, func(l line) bool { return l.hunk != 0 && (!m.Changed || l.Op != change.Kept) })
	for i, text := range c.texts() {
		if !m.Removed || c.lines[i].Op == change.Removed {
			quote = append(quote, text)
			if i < tie {
				m.Lead += len(text) + len("\n")
			}
		}
	}
	m.Quote = strings.Join(quote, "\n")
	m.ID = s.id(key.Line)
	return m
}

// id counts which occurrence of its text a line is, so that it survives edits elsewhere.
func (s *source) id(l change.Line) string {
	if l.Op == change.Removed {
		content, occurrence := lastOf(s.file.Old.Stored()[:l.Old])
		return id(s.file.Path, content, "removed "+strconv.Itoa(occurrence))
	}
	content, occurrence := lastOf(s.file.New.Stored()[:l.New])
	return id(s.file.Path, content, strconv.Itoa(occurrence))
}

// lastOf returns the last of lines without its indentation, and how many of them read the same.
func lastOf(lines []string) (content string, occurrence int) {
	content = strings.TrimSpace(lines[len(lines)-1])
	for _, other := range lines {
		if strings.TrimSpace(other) == content {
			occurrence++
		}
	}
	return content, occurrence
}
