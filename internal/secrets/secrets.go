// Package secrets finds credentials with gitleaks, tells them from their look-alikes, and masks them.
package secrets

import (
	"cmp"
	"slices"
	"strings"
)

// maxDepth is how many times a text is decoded, as for a key in escaped JSON in base64.
const maxDepth = 3

// Leak is a credential in a text.
type Leak struct {
	Rule string
	Kind Kind
	// Value is the same however the credential is encoded, escaped or indented.
	Value string
	// StartLine and EndLine count from 1, and hold all that the rule matched.
	StartLine, EndLine int
	// Outer is the weaker match of the same characters that this one replaces, if there is one.
	Outer *Leak

	// spellings are the strings to mask.
	spellings []string
	// match and secret are places in the text, and parts are the stretches of secret that must not be seen.
	match, secret span
	parts         []span
	// decoder counts from 1, and is 0 for a leak that is plain in the text.
	decoder int
}

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

func (s span) overlaps(o span) bool { return s.start < o.end && o.start < s.end }

// Find returns the credentials in text, plain or encoded, in order. Rules and
// allowlists that name paths are matched against path, which may be empty.
func (r *Rules) Find(path, text string) []Leak {
	leaks := r.search(path, text, 0)
	if len(leaks) == 0 {
		return nil
	}
	starts := lineStarts(text)
	number := func(l *Leak) {
		l.StartLine, _ = slices.BinarySearch(starts, l.match.start+1)
		l.EndLine, _ = slices.BinarySearch(starts, l.match.end)
	}
	for i := range leaks {
		number(&leaks[i])
		if leaks[i].Outer != nil {
			number(leaks[i].Outer)
		}
	}
	return leaks
}

// search returns the leaks in text and in its decodings, placed in text.
func (r *Rules) search(path, text string, depth int) (leaks []Leak) {
	for _, match := range r.engine().matches(path, text) {
		if l, ok := r.engine().judge(match, path, text); ok {
			leaks = append(leaks, l.spelledIn(text))
		}
	}
	for n, decode := range []func(string) []edit{unescape, decodeRuns} {
		if depth == maxDepth {
			break
		}
		v := newView(text, decode(text))
		if v.text == "" {
			continue
		}
		for _, l := range v.restore(r.search(path, v.text, depth+1)) {
			l.Outer, l.decoder = nil, n+1
			leaks = append(leaks, l.spelledIn(text))
		}
	}
	return merge(leaks)
}

func (l Leak) spelledIn(text string) Leak {
	for _, part := range l.parts {
		l.spellings = append(l.spellings, part.of(text))
	}
	return l
}

// merge leaves one leak for each credential, the surest. It still masks all that the others would.
func merge(leaks []Leak) (merged []Leak) {
	slices.SortStableFunc(leaks, func(a, b Leak) int { return a.secret.start - b.secret.start })
	for len(leaks) > 0 {
		n, end := 1, leaks[0].secret.end
		for ; n < len(leaks) && leaks[n].secret.start < end; n++ {
			end = max(end, leaks[n].secret.end)
		}
		merged, leaks = append(merged, surest(leaks[:n])...), leaks[n:]
	}
	return merged
}

// surest is merge for leaks that overlap.
func surest(leaks []Leak) (kept []Leak) {
	slices.SortStableFunc(leaks, func(a, b Leak) int {
		return cmp.Or(int(a.Kind-b.Kind), cmp.Compare(a.Rule, b.Rule), a.decoder-b.decoder)
	})
	for _, l := range leaks {
		i := slices.IndexFunc(kept, func(k Leak) bool {
			// One stretch of base64 can hold several credentials, of which only some are new.
			same := strings.Contains(l.Value, k.Value) || strings.Contains(k.Value, l.Value) || k.Rule == l.Rule && k.decoder != l.decoder
			return k.secret.overlaps(l.secret) && (same && (k.Rule == l.Rule || l.Kind != Issued) || k.Kind < l.Kind && l.match != k.match)
		})
		if i < 0 {
			kept = append(kept, l)
			continue
		}
		k := &kept[i]
		k.spellings = append(k.spellings, l.spellings...)
		k.parts = append(k.parts, l.parts...)
		if l.Rule != k.Rule && k.Outer == nil {
			k.Outer = &l
		}
	}
	return kept
}

// lineStarts returns the offset of each line.
func lineStarts(text string) []int {
	starts, at := []int{0}, 0
	for line := range strings.Lines(text) {
		at += len(line)
		starts = append(starts, at)
	}
	return starts
}
