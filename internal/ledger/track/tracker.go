// Package track relates the change under review to the earlier commits of its pull request:
// what changed since a finding was last checked, and where its quote is now.
package track

import (
	"context"
	"slices"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// shortestMoved is the size below which a quote is too common to be followed into another file.
const shortestMoved = 20

// Scope is what the settings have a run look at.
type Scope struct {
	Excludes func(path string) bool
	// Checks reports whether the checks that need no model are made for a persona.
	Checks func(persona string) bool
	// FollowRule is as Tracker.FollowRule.
	FollowRule func(file, target, quote string) (scorecard.Location, bool)
	// Seen is the files of the last scan. A pull request has none.
	Seen ledger.Versions
}

// View is some changed files beside the head, as a model may see them.
type View interface {
	Find(target, quote string) (evidence.Match, bool)
	Relocate(path, quote string, removed bool) []evidence.Match
	Mask(text string) string
}

// Present is the change under review.
type Present struct {
	Change *change.Change
	// Loaded are the changed files that were read, and View is of those.
	Loaded []*change.File
	View   View
	// ViewOf returns the view of other files that were read.
	ViewOf func(files []*change.File) (View, error)
}

// Tracker answers questions about one run's change. It fetches an earlier commit only when an answer needs it.
type Tracker struct {
	View
	present Present
	scope   Scope
	// byPath holds the changed files that were read, under their old names too.
	byPath map[string]*change.File
	// changed are those of them that the last scan did not see as they are.
	changed []*change.File
	// last is the commit that the ledger's paths are of.
	last    string
	since   map[string]*Since
	compare func(commit string) *Since
}

// New returns the tracker of a change whose ledger is of the commit last.
func New(ctx context.Context, present Present, scope Scope, last string) *Tracker {
	t := &Tracker{View: present.View, present: present, scope: scope, byPath: map[string]*change.File{}, last: last, since: map[string]*Since{}}
	t.compare = func(commit string) *Since { return t.read(ctx, commit) }
	for _, f := range present.Loaded {
		if f.Moved() {
			t.byPath[f.Old.Path] = f
		}
	}
	for _, f := range present.Loaded {
		t.byPath[string([]rune(f.Path))] = f // as JSON stores a name that is not UTF-8
	}
	for _, f := range present.Loaded {
		t.byPath[f.Path] = f
		if len(scope.Seen) == 0 || !scope.Seen.Has(f.Path, f.New.Blob) {
			t.changed = append(t.changed, f)
		}
	}
	return t
}

// Since returns what changed between an earlier commit and the head.
func (t *Tracker) Since(commit string) *Since {
	if t.since[commit] == nil {
		t.since[commit] = t.compare(commit)
	}
	return t.since[commit]
}

// rename returns the present name of a file that the ledger knows as path.
func (t *Tracker) rename(path string) string {
	if t.present.Change.Head.Blob(path) != "" {
		return path
	}
	if f := t.byPath[path]; f != nil && f.New.Exists() {
		return f.Path
	}
	if to, moved := t.Since(t.last).moves[path]; moved {
		return to
	}
	return path
}

// Follow says what became of a finding's file. For a model's finding it then looks for the quote there,
// and failing that among what was added to other files since the last run.
func (t *Tracker) Follow(f ledger.Finding) ledger.Trail {
	trail := ledger.Trail{Path: t.rename(f.Path)}
	for _, source := range f.From {
		trail.From = append(trail.From, t.rename(source))
	}
	file := t.byPath[trail.Path]
	trail.Excluded = file == nil && t.scope.Excludes(trail.Path) || f.Static && !t.scope.Checks(f.Persona())
	trail.Unreadable = file != nil && file.New.Exists() && (file.Unreadable != "" || file.Binary || file.Opaque != 0)
	if trail.Excluded || trail.Unreadable {
		return trail
	}
	if !f.Static {
		causeInChange := file != nil || slices.ContainsFunc(trail.From, func(source string) bool { return t.byPath[source] != nil })
		trail.Places = t.places(trail.Path, f, f.Anywhere && causeInChange)
	}
	if len(trail.Places) > 0 {
		return trail
	}
	trail.InBase = t.inBase(trail.Path, f)
	trail.Deleted = t.present.Change.Head.Blob(trail.Path) == ""
	trail.Left = trail.InBase || file == nil && (!trail.Deleted || f.Removed)
	if f.Static || trail.InBase {
		return trail
	}
	// Removed lines belong to a file of the base. They are elsewhere only if git no longer pairs this file with that one.
	unpaired := file == nil && trail.Deleted || file != nil && !file.Old.Exists()
	if f.Removed && !unpaired || len(evidence.Squeeze(f.SearchQuote())) < shortestMoved {
		return trail
	}
	for _, other := range t.changed {
		if places := t.places(other.Path, f, false); len(places) > 0 && (f.Removed || t.gained(other.Path, f, trail.Path)) {
			return ledger.Trail{Path: other.Path, From: trail.From, Places: places}
		}
	}
	return trail
}

// inBase reports whether a finding's very lines are still in the head, though the change no longer touches them.
// A copy of them elsewhere in a changed file does not count.
func (t *Tracker) inBase(path string, f ledger.Finding) bool {
	inChange := t.byPath[path] != nil
	if f.Removed || f.Status == scorecard.Fixed && f.Fix == nil || f.Static && inChange {
		return false
	}
	places := t.Relocate(path, f.SearchQuote(), false)
	if len(places) == 0 || !inChange || f.Dormant {
		return len(places) > 0
	}
	now, kept := t.Kept(f.Path, f.StartLine)
	return kept && slices.ContainsFunc(places, func(m evidence.Match) bool { return m.StartLine == now.StartLine })
}

func (t *Tracker) places(path string, f ledger.Finding, anywhere bool) []evidence.Match {
	return slices.DeleteFunc(t.Relocate(path, f.SearchQuote(), f.Removed), func(m evidence.Match) bool { return !m.Touches && !anywhere })
}

// Kept returns where a line of the ledger's commit is now, unless it has been changed or that cannot be told.
func (t *Tracker) Kept(path string, line int) (scorecard.Location, bool) {
	since, now := t.Since(t.last), scorecard.Location{Path: t.rename(path), StartLine: line}
	if i := slices.IndexFunc(since.Files, func(f *change.File) bool { return f.Path == now.Path }); i >= 0 {
		above, deleted := slices.BinarySearch(since.Files[i].Marked(change.Removed), line)
		now.StartLine -= above
		if deleted {
			return now, false
		}
		for _, added := range since.Files[i].Marked(change.Added) {
			if added <= now.StartLine {
				now.StartLine++
			}
		}
	}
	return now, !since.Whole
}

// gained reports whether a file got a finding's quote since the last run. If that cannot be told, a file that is gone was probably renamed.
func (t *Tracker) gained(path string, f ledger.Finding, own string) bool {
	since := t.Since(t.last)
	if since.Whole {
		return t.present.Change.Head.Blob(own) == ""
	}
	return slices.ContainsFunc(since.view.Relocate(path, f.SearchQuote(), false), func(m evidence.Match) bool { return m.Changed })
}

// Stands reports whether a fix is still in place, and returns it under its file's present name.
func (t *Tracker) Stands(fix ledger.Fix) (ledger.Fix, bool) {
	fix.Path = t.rename(fix.Path)
	content, _ := t.present.Change.Head.Read(fix.Path) // a file that is gone has no lines
	return fix, fix.Stands(text.Lines(content))
}

// FollowRule looks for a quote among the rules that the default branch has for a file, first in the one that target names.
func (t *Tracker) FollowRule(file, target, quote string) (scorecard.Location, bool) {
	return t.scope.FollowRule(file, target, quote)
}

// Watch returns some lines of the head in the form in which Stands can tell whether they are still there.
func (t *Tracker) Watch(place scorecard.Location) (ledger.Fix, bool) {
	content, _ := t.present.Change.Head.Read(place.Path)
	lines := text.Lines(text.Escape(content))
	if place.StartLine < 1 || place.EndLine > len(lines) {
		return ledger.Fix{}, false
	}
	watched := ledger.NewFix(place.Path, place.StartLine, place.EndLine, false, nil, lines)
	if watched == nil {
		return ledger.Fix{}, false
	}
	return *watched, true
}
