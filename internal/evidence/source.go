package evidence

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// source is one file, prepared for searching.
type source struct {
	file *change.File
	head []line
	// plain holds the file's own text, and masked the text that the model saw.
	plain  views
	masked func() views
}

// line is a line of the head, or a removed one.
type line struct {
	change.Line
	// hunk counts from 1, and is 0 outside the change.
	hunk int
	text string
}

func newSource(f *change.File, mask func(string) string) *source {
	s := &source{file: f, head: headLines(f)}
	s.plain = newViews(f, s.head)
	s.masked = sync.OnceValue(func() views {
		hidden := *f
		hidden.Old.Lines = text.Lines(mask(strings.Join(f.Old.Lines, "\n") + "\n"))
		hidden.New.Lines = text.Lines(mask(strings.Join(f.New.Lines, "\n") + "\n"))
		return newViews(&hidden, headLines(&hidden))
	})
	return s
}

func headLines(f *change.File) []line {
	lines := make([]line, len(f.New.Lines))
	for i, content := range f.New.Lines {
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

func newViews(f *change.File, head []line) views {
	all := views{slices.Clone(head)}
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
			if quote = append(quote, text); i < tie {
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
	lines, at, side := s.file.New.Stored(), l.New-1, ""
	if l.Op == change.Removed {
		lines, at, side = s.file.Old.Stored(), l.Old-1, "removed "
	}
	content, occurrence := strings.TrimSpace(lines[at]), 1
	for _, other := range lines[:at] {
		if strings.TrimSpace(other) == content {
			occurrence++
		}
	}
	return id(s.file.Path, content, side+strconv.Itoa(occurrence))
}
