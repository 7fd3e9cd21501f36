package secrets

import (
	"slices"
	"sort"
	"strings"
)

// omission stands in a view for text that was left out.
const omission = "\n\x00\n"

// reach is how much of a long line a view keeps on each side of an edit.
const reach = 512

// edit puts decoded text in the place of a stretch of its source, or only keeps that stretch in view.
type edit struct {
	source span
	text   string
	keep   bool
}

// view is some lines of a text, perhaps decoded, which knows where each byte came from. Gitleaks can decode
// as it searches, but it then searches the whole text again, and does not say which characters to mask.
type view struct {
	text  string
	edits []placedEdit
}

type placedEdit struct{ source, view span }

// newView applies edits, which are in order, and leaves out the lines that have none.
func newView(source string, edits []edit) (v view) {
	var b strings.Builder
	done, kept := 0, 0
	replace := func(s span, text string) {
		b.WriteString(source[done:s.start])
		v.edits = append(v.edits, placedEdit{s, span{b.Len(), b.Len() + len(text)}})
		b.WriteString(text)
		done = s.end
	}
	for _, e := range edits {
		if from := max(e.source.start-reach, kept); from < e.source.start {
			from += strings.LastIndexByte(source[from:e.source.start], '\n') + 1
			if from > kept+1 {
				replace(span{kept, from}, omission)
			}
		}
		if !e.keep {
			replace(e.source, e.text)
		}
		kept = max(kept, keptAfter(source, e.source.end, kept))
	}
	b.WriteString(source[done:kept])
	v.text = b.String()
	return v
}

// keptAfter returns the end of the line. It cuts a long one, but not within a value that starts after at, or right before it.
func keptAfter(source string, at, kept int) int {
	end := min(at+reach, len(source))
	if i := strings.IndexByte(source[at:end], '\n'); i >= 0 {
		return at + i
	}
	if end <= kept || any64.end(source[:end], max(at-keywordAfter, 0)) == end {
		return end
	}
	return paddedEnd(source, any64.end(source, end))
}

// restore places leaks of the view in its source. It drops a match whose two ends are no neighbours there.
func (v view) restore(leaks []Leak) (restored []Leak) {
	for _, l := range leaks {
		if strings.Contains(l.match.of(v.text), omission) {
			continue
		}
		l.match, l.secret = v.origin(l.match), v.origin(l.secret)
		for i, part := range l.parts {
			l.parts[i] = v.origin(part)
		}
		l.parts = slices.Compact(l.parts)
		restored = append(restored, l)
	}
	return restored
}

// origin returns the stretch of the source that a stretch of the view came from. It never splits an edit.
func (v view) origin(s span) span {
	return span{v.originOf(s.start).start, v.originOf(s.end - 1).end}
}

func (v view) originOf(at int) span {
	i := sort.Search(len(v.edits), func(i int) bool { return v.edits[i].view.start > at })
	if i > 0 {
		e := v.edits[i-1]
		if at < e.view.end {
			return e.source
		}
		at += e.source.end - e.view.end
	}
	return span{at, at + 1}
}
