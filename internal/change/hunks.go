package change

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Op says what a change did to a line. Its value is the line's mark in a diff.
type Op byte

// The marks of a diff.
const (
	Kept    Op = ' '
	Added   Op = '+'
	Removed Op = '-'
)

// Line is one line of a hunk. Old and New count from 1. A removed line's New
// is the head line that now stands in its place.
type Line struct {
	Op       Op
	Old, New int32
}

// Hunk is a run of changed lines with three lines of context, as GitHub shows it.
type Hunk []Line

// Text returns the text of a line of one of the file's hunks, as a model sees it.
func (f *File) Text(l Line) string {
	if l.Op == Removed {
		return f.Old.Shown()[l.Old-1]
	}
	return f.New.Shown()[l.New-1]
}

// wholeFile is one hunk that adds every line of the head, with removed in their places.
func wholeFile(f *File, removed []Line) []Hunk {
	hunk := make(Hunk, 0, len(removed)+len(f.New.Lines))
	for n := range int32(len(f.New.Lines)) {
		for ; len(removed) > 0 && removed[0].New <= n+1; removed = removed[1:] {
			hunk = append(hunk, removed[0])
		}
		hunk = append(hunk, Line{Added, 0, n + 1})
	}
	hunk = append(hunk, removed...)
	if len(hunk) == 0 {
		return nil
	}
	return []Hunk{hunk}
}

func allRemoved(f *File) (lines []Line) {
	for n := range int32(len(f.Old.Lines)) {
		lines = append(lines, Line{Removed, n + 1, 1})
	}
	return lines
}

func removedLines(hunks []Hunk) []Line {
	return slices.DeleteFunc(slices.Concat(hunks...), func(l Line) bool { return l.Op != Removed })
}

// diffHunks compares two made-up trees in which each file is named by its index.
// One git call then serves any number of files, with no path to unquote and no
// name for an attribute to match.
func (r *Repo) diffHunks(ctx context.Context, files []*File) error {
	if len(files) == 0 {
		return nil
	}
	var old, now strings.Builder
	for i, f := range files {
		fmt.Fprintf(&old, "100644 blob %s\t%d\n", f.Old.Blob, i)
		fmt.Fprintf(&now, "100644 blob %s\t%d\n", f.New.Blob, i)
	}
	oldTree, err := r.mktree(ctx, old.String())
	if err != nil {
		return err
	}
	newTree, err := r.mktree(ctx, now.String())
	if err != nil {
		return err
	}
	patch, err := r.git(ctx, "diff-tree", "--patch", "--text", "--unified=3", "--inter-hunk-context=0", "--no-renames",
		"--no-ext-diff", "--no-textconv", "--diff-algorithm=myers", "--indent-heuristic", oldTree, newTree)
	if err != nil {
		return err
	}
	parsed, _, err := gitdiff.Parse(strings.NewReader(patch + "\n"))
	if err != nil {
		return fmt.Errorf("reading git's diff: %w", err)
	}
	for _, p := range parsed {
		i, err := strconv.Atoi(p.NewName)
		if err != nil {
			return fmt.Errorf("reading git's diff: %w", err)
		}
		for _, fragment := range p.TextFragments {
			if hunk := files[i].hunk(fragment); len(hunk) > 0 {
				files[i].Hunks = append(files[i].Hunks, hunk)
			}
		}
	}
	return nil
}

func (f *File) hunk(fragment *gitdiff.TextFragment) Hunk {
	old, now := int32(max(fragment.OldPosition, 1)), int32(max(fragment.NewPosition, 1))
	oldCount, newCount := int32(len(f.Old.Lines)), int32(len(f.New.Lines))
	var hunk Hunk
	for _, l := range fragment.Lines {
		line := Line{Kept, old, now}
		switch l.Op {
		case gitdiff.OpAdd:
			line.Op = Added
			now++
		case gitdiff.OpDelete:
			line = Line{Removed, old, max(min(now, newCount), 1)}
			old++
		default:
			old, now = old+1, now+1
		}
		// In UTF-16, git takes the second byte of the last line break for one more line.
		if line.Op == Removed && line.Old <= oldCount || line.Op != Removed && line.New <= newCount {
			hunk = append(hunk, line)
		}
	}
	return hunk
}
