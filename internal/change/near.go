package change

import (
	"context"
	"slices"
	"strings"
)

// tellingBytes is how much text some lines need, to be known again in another file.
const tellingBytes = 16

// ChangedNear reports, for each span of a commit, whether a later commit changed its lines, give or take slack.
// The lines may have been moved or edited in between, and their file renamed.
func (r *Repo) ChangedNear(ctx context.Context, commit string, spans []Span, later Landed, slack int) ([]bool, error) {
	near := make([]bool, len(spans))
	if len(spans) == 0 {
		return near, nil
	}
	between, err := r.Diff(ctx, commit, later.Parent)
	if err != nil {
		return nil, err
	}
	between = slices.DeleteFunc(between, func(f *File) bool { return !slices.ContainsFunc(spans, f.held) })
	changed, err := r.Diff(ctx, later.Parent, later.Commit)
	if err != nil {
		return nil, err
	}
	files := slices.Concat(between, changed)
	for _, f := range files {
		f.whole = false
	}
	if err := r.Load(ctx, files); err != nil {
		return nil, err
	}
	for i, s := range spans {
		if n := slices.IndexFunc(between, func(f *File) bool { return f.held(s) }); n >= 0 {
			s = between[n].trace(s, changed)
		}
		near[i] = s != Span{} && slices.ContainsFunc(changed, func(f *File) bool { return f.held(s) && f.changesNear(s, slack) })
	}
	return near, nil
}

// trace returns where s is after f: the same lines in f, or in the old side of one of others, or else what replaced them.
func (f *File) trace(s Span, others []*File) Span {
	if same := f.follow(s); same != (Span{}) {
		return same
	}
	if s.First > len(f.Old.Lines) {
		return Span{}
	}
	if moved := onlyPlace(f.Old.Lines[s.First-1:min(s.Last, len(f.Old.Lines))], others); moved != (Span{}) {
		return moved
	}
	var heirs []int
	for _, l := range f.heirs() {
		if s.First <= int(l.Old) && int(l.Old) <= s.Last {
			heirs = append(heirs, int(l.New))
		}
	}
	if len(heirs) == 0 {
		return Span{}
	}
	return Span{Path: f.Path, First: heirs[0], Last: heirs[len(heirs)-1]}
}

// heirs pairs each old line of the hunks with the new line that it became. One that was only removed has none.
func (f *File) heirs() (pairs []Line) {
	var removed []int32
	for _, l := range slices.Concat(f.Hunks...) {
		switch {
		case l.Op == Removed:
			removed = append(removed, l.Old)
		case l.Op == Kept:
			pairs, removed = append(pairs, l), nil
		case len(removed) > 0:
			pairs, removed = append(pairs, Line{Old: removed[0], New: l.New}), removed[1:]
		}
	}
	return pairs
}

// onlyPlace finds lines, but for their indentation, in the old sides of files. It is the zero Span unless they are there once.
func onlyPlace(lines []string, files []*File) Span {
	if len(strings.Join(strings.Fields(strings.Join(lines, " ")), "")) < tellingBytes {
		return Span{}
	}
	alike := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	var places []Span
	for _, f := range files {
		for at := 0; at+len(lines) <= len(f.Old.Lines); at++ {
			if slices.EqualFunc(lines, f.Old.Lines[at:at+len(lines)], alike) {
				places = append(places, Span{Path: f.Old.Path, First: at + 1, Last: at + len(lines)})
			}
		}
	}
	if len(places) != 1 {
		return Span{}
	}
	return places[0]
}

// changesNear reports whether a line that f removes or inserts is at most slack lines from s.
func (f *File) changesNear(s Span, slack int) bool {
	replacing := false
	for _, l := range slices.Concat(f.Hunks...) {
		replacing = l.Op == Removed || replacing && l.Op == Added
		switch at := max(int(l.Old), 1); { // an added line goes before this one
		case at > s.Last+slack:
			return false
		case l.Op == Removed && at >= s.First-slack, l.Op == Added && !replacing && at > s.First-slack:
			return true
		}
	}
	return false
}
