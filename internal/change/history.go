package change

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Landed is one step of a branch's first-parent history: a merge, a squash or a plain commit.
type Landed struct {
	Commit, Parent string
	// Date is the day on which it was committed, as in 2026-03-01.
	Date, Title string
}

const landedFormat = "--format=%cs %P%n%B%x00"

// pullMerge is GitHub's message for a merge commit, which has the pull request's title in its body.
var pullMerge = regexp.MustCompile(`^Merge pull request (#\d+) from \S+\n\n(.+)`)

// History returns the last steps that led to tip, newest first. There are fewer than
// count if it reaches a commit with no parent here, which is no change to anything.
func (r *Repo) History(ctx context.Context, tip string, count int) (steps []Landed, _ error) {
	out, err := r.git(ctx, "rev-list", "--first-parent", "--max-count="+strconv.Itoa(count), "--encoding=UTF-8", landedFormat, tip, "--")
	if err != nil {
		return nil, err
	}
	for _, record := range fields(out) {
		record = strings.TrimPrefix(record, "\n")
		if strings.Count(record, "\n") < 2 {
			return nil, fmt.Errorf("git rev-list: %q is no commit", record)
		}
		if step, parents, _ := parseLanded(record); len(parents) > 0 {
			step.Parent = parents[0]
			steps = append(steps, step)
		}
	}
	return steps, nil
}

// parseLanded reads a record in landedFormat: "commit" and an id, a line with the date and the parents, and the message. The caller chooses the step's Parent.
func parseLanded(record string) (step Landed, parents []string, message string) {
	id, rest, _ := strings.Cut(strings.TrimPrefix(record, "commit "), "\n")
	about, message, _ := strings.Cut(rest, "\n")
	date, listed, _ := strings.Cut(about, " ")
	title, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	if m := pullMerge.FindStringSubmatch(message); m != nil {
		title = fmt.Sprintf("%s (%s)", strings.TrimSpace(m[2]), m[1])
	}
	// The copies let a long message go.
	step = Landed{Commit: strings.Clone(id), Date: strings.Clone(date), Title: strings.Clone(title)}
	return step, strings.Fields(listed), message
}

// Span is some lines of a file, counted from 1.
type Span struct {
	Path        string
	First, Last int
	// Vacated says that the lines of interest were removed, and stood just before these.
	Vacated bool
}

// Follow returns where each span is after a step. It is the zero Span if the step changed its lines.
// To move them within their file, to indent them or to rename the file is no change.
func (r *Repo) Follow(ctx context.Context, step Landed, spans []Span) ([]Span, error) {
	files, err := r.Diff(ctx, step.Parent, step.Commit)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f *File) bool { return !slices.ContainsFunc(spans, f.held) })
	for _, f := range files {
		f.whole = false
	}
	if err := r.Load(ctx, files); err != nil {
		return nil, err
	}
	after := slices.Clone(spans)
	for i, s := range spans {
		if n := slices.IndexFunc(files, func(f *File) bool { return f.held(s) }); n >= 0 {
			after[i] = files[n].follow(s)
		}
	}
	return after, nil
}

// held reports whether s is in the file's old side, or in a deleted file that now comes back.
func (f *File) held(s Span) bool { return f.Old.Path == s.Path || !f.Old.Exists() && f.Path == s.Path }

func (f *File) follow(s Span) Span {
	if !f.Old.Exists() || !f.New.Exists() || len(f.Hunks) == 0 && !f.SameContent() {
		return Span{}
	}
	shift, touched := 0, false
	for _, l := range slices.Concat(f.Hunks...) {
		switch at := int(l.Old); { // an added line goes before this one
		case l.Op == Removed && at < s.First:
			shift--
		case l.Op == Removed && at <= s.Last, l.Op == Added && s.First < at && at <= s.Last:
			touched = true
		case l.Op == Added && s.Vacated && (at == s.First || at == s.Last+1 && s.Last >= len(f.Old.Lines)):
			return Span{}
		case l.Op == Added && at <= s.First:
			shift++
		}
	}
	if touched {
		first, found := f.rewritten(s)
		if !found {
			return Span{}
		}
		shift = first - s.First
	}
	return Span{f.Path, s.First + shift, s.Last + shift, s.Vacated}
}

// rewritten finds the lines of s again, but for their indentation, at a place where the change adds any of them.
func (f *File) rewritten(s Span) (first int, found bool) {
	was := f.Old.Lines[s.First-1 : min(s.Last, len(f.Old.Lines))]
	alike := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	for _, l := range slices.Concat(f.Hunks...) {
		for first = max(int(l.New)-len(was)+1, 1); l.Op == Added && first <= int(l.New) && first-1+len(was) <= len(f.New.Lines); first++ {
			if slices.EqualFunc(was, f.New.Lines[first-1:first-1+len(was)], alike) {
				return first, true
			}
		}
	}
	return 0, false
}
