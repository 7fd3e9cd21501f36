package evidence

import (
	"slices"
	"sort"
	"strings"

	"github.com/council-action/council-action/internal/change"
)

// maxPlaces bounds the work for a quote that a file repeats thousands of times.
const maxPlaces = 200

// Squeeze removes all white space.
func Squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

// Relocate returns the places of a Match's Quote in a later version of its file: among the head's lines,
// or with removed among those that the change removes. It ignores all white space, line breaks too, so a formatter cannot hide the quote.
// Places that touch the change come first.
func (c *Checker) Relocate(path, quote string, removed bool) (matches []Match) {
	src, needle := c.source(path), Squeeze(quote)
	if src == nil || needle == "" {
		return nil
	}
	var found []candidate
	for all := range src.readings(quote) {
		found = all.side(removed).find(needle)
		if len(found) > 0 {
			break
		}
	}
	var touching, others []candidate
	for _, place := range found {
		if slices.ContainsFunc(place.lines, func(l line) bool { return l.hunk != 0 }) {
			touching = append(touching, place)
		} else {
			others = append(others, place)
		}
	}
	places := slices.Concat(touching, others)
	for _, place := range places[:min(len(places), maxPlaces)] {
		matches = append(matches, src.match(place))
	}
	return matches
}

// run is lines that are searched as one text.
type run []line

func (v views) side(removed bool) (lines run) {
	if !removed {
		return v[0]
	}
	for i := 1; i < len(v); i += 2 { // each hunk as the base has it
		for _, l := range v[i] {
			if l.Op == change.Removed {
				lines = append(lines, l)
			}
		}
	}
	return lines
}

func (r run) find(needle string) (places []candidate) {
	var b strings.Builder
	ends := make([]int, len(r))
	for i, l := range r {
		for word := range strings.FieldsSeq(l.text) {
			b.WriteString(word)
		}
		ends[i] = b.Len()
	}
	for from, all := 0, b.String(); ; {
		at := strings.Index(all[from:], needle)
		if at < 0 {
			return places
		}
		start, end := from+at, from+at+len(needle)
		first, last := sort.SearchInts(ends, start+1), sort.SearchInts(ends, end)
		places = append(places, candidate{lines: r[first : last+1], whole: end == ends[last] && (start == 0 || first > 0 && start == ends[first-1])})
		from = max(start+1, ends[first])
	}
}
