package plan

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/text"
)

const (
	// BatchBytes is the most diff that one delegation gets, but for a single longer line.
	BatchBytes = 48 << 10
	// maxLineBytes keeps every prompt well under Codex's limit of 1,048,576 characters.
	maxLineBytes = 200 << 10
	// lineOverhead is about the size of a line's mark and number.
	lineOverhead = 8
)

// EscapedNote tells a model how it is shown a file that is not all UTF-8.
const EscapedNote = `with bytes that are not UTF-8, each written as \xNN here and in your copy: quote them so, and suggest no code that holds them`

// Part is a file's diff, or as much of it as fits in one delegation.
type Part struct {
	file  *change.File
	hunks []change.Hunk
	bytes int
	// index counts from 1 up to count.
	index, count int
}

// split cuts a file's diff into parts of about limit bytes. unsent says why some or all of it is in none.
func split(f *change.File, limit int) (parts []*Part, unsent string) {
	unsent = f.Unreadable
	var current *Part
	for _, hunk := range f.Hunks {
		start := -1 // of this hunk's share of the current part
		for i, line := range hunk {
			size := len(f.Text(line))
			if size > maxLineBytes {
				size = 0
				if line.Op != change.Kept {
					unsent = fmt.Sprintf("line %d is longer than the limit of %d KiB", line.New, maxLineBytes>>10)
				}
			}
			if current == nil || current.bytes+size+lineOverhead > limit {
				current, start = &Part{file: f, bytes: 2 * len(f.Path), index: len(parts) + 1}, -1
				parts = append(parts, current)
			}
			if start < 0 {
				start, current.hunks = i, append(current.hunks, nil)
			}
			current.hunks[len(current.hunks)-1] = hunk[start : i+1]
			current.bytes += size + lineOverhead
		}
	}
	for _, p := range parts {
		p.count = len(parts)
	}
	return parts, unsent
}

// write puts a mark before every line of the file, so that none can pass for a header or a fence.
func (p *Part) write(b *strings.Builder) {
	b.WriteString("File: " + text.QuoteName(p.file.Path))
	if notes := p.notes(); len(notes) > 0 {
		b.WriteString(" (" + strings.Join(notes, ", ") + ")")
	}
	for i, hunk := range p.hunks {
		if i > 0 {
			b.WriteString("\n...")
		}
		for _, line := range hunk {
			b.WriteByte('\n')
			b.WriteByte(byte(line.Op))
			if line.Op != change.Removed {
				b.WriteString(strconv.Itoa(int(line.New)))
			}
			b.WriteString(": ")
			if content := p.file.Text(line); len(content) <= maxLineBytes {
				b.WriteString(content)
			} else {
				b.WriteString("[a line too long to show]")
			}
		}
	}
}

func (p *Part) notes() (notes []string) {
	switch f := p.file; {
	case !f.New.Exists():
		notes = append(notes, "deleted")
	case !f.Old.Exists():
		notes = append(notes, "whole file")
	case f.Moved():
		notes = append(notes, "moved from "+text.QuoteName(f.Old.Path))
	}
	if p.file.New.Link() {
		notes = append(notes, "a symbolic link, shown as its target")
	}
	if p.file.ImagesLeftOut() {
		notes = append(notes, "a notebook, with its image data left out here and in your copy")
	}
	if p.file.Escaped() {
		notes = append(notes, EscapedNote)
	}
	if p.count > 1 {
		notes = append(notes, fmt.Sprintf("part %d of %d", p.index, p.count))
	}
	return notes
}

// lastLine is the head line at which the part ends.
func (p *Part) lastLine() int {
	hunk := p.hunks[len(p.hunks)-1]
	return int(hunk[len(hunk)-1].New)
}

// Diff writes parts as a prompt shows them. It masks nothing.
func Diff(parts []*Part) string {
	var b strings.Builder
	for i, p := range parts {
		if i > 0 {
			b.WriteString("\n\n")
		}
		p.write(&b)
	}
	return b.String()
}
