package secrets

import (
	"sort"
	"strings"
)

// omission stands in a view for text that was left out.
const omission = "\n\x00\n"

// reach is how much of a long line a view keeps on each side of an edit.
const reach = 512

// edit puts decoded text in the place of a stretch of its source.
type edit struct {
	source span
	text   string
}

// view is the lines of a text that have something to decode, decoded. Gitleaks can decode as it searches,
// but it then searches the whole text again, and does not say which characters to mask.
type view struct {
	text  string
	edits []placedEdit
}

type placedEdit struct{ source, view span }

// newView applies edits, which are in order.
func newView(source string, edits []edit) (v view) {
	var b strings.Builder
	done := 0
	apply := func(e edit) {
		b.WriteString(source[done:e.source.start])
		v.edits = append(v.edits, placedEdit{e.source, span{b.Len(), b.Len() + len(e.text)}})
		b.WriteString(e.text)
		done = e.source.end
	}
	kept := 0
	for _, e := range edits {
		from := max(e.source.start-reach, kept)
		if from < e.source.start {
			if from += strings.LastIndexByte(source[from:e.source.start], '\n') + 1; from > kept+1 {
				apply(edit{span{kept, from}, omission})
			}
		}
		apply(e)
		kept = min(done+reach, len(source))
		if i := strings.IndexByte(source[done:kept], '\n'); i >= 0 {
			kept = done + i
		}
	}
	b.WriteString(source[done:kept])
	v.text = b.String()
	return v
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
