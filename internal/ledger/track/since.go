package track

import (
	"context"
	"slices"
	"sync"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/evidence"
)

// maxLoaded bounds the files that are read at once. After a rebase, all that the base gained is among the changes.
const maxLoaded = 300

// Since is what changed between an earlier commit and the head, by the author or by the base.
type Since struct {
	// Whole says that the commit could not be had, so this is the whole change.
	Whole bool
	// Files are all that differ and are not excluded, the pull request's own first. Those past a limit have no hunks.
	Files []*change.File

	// all is set if Files are only a few of those that differ. A proof may lie in any.
	all   []*change.File
	moves map[string]string
	view  View
	// more reads one of the files that were left unread.
	more func(path string) (*change.File, View)
	// moreViews are of those of Files that more has read.
	moreViews []View
}

func (t *Tracker) read(ctx context.Context, commit string) *Since {
	since, err := t.compared(ctx, commit)
	if err != nil {
		return &Since{Whole: true, Files: t.present.Loaded, view: t.View}
	}
	return since
}

func (t *Tracker) compared(ctx context.Context, commit string) (*Since, error) {
	c := t.present.Change
	if _, err := c.Repo.Commit(ctx, commit); err != nil {
		if commit == "" {
			return nil, err
		}
		if _, err := c.Repo.Fetch(ctx, commit); err != nil {
			return nil, err
		}
	}
	files, err := c.Repo.Diff(ctx, commit, c.Commits.Tree)
	if err != nil {
		return nil, err
	}
	s := &Since{moves: map[string]string{}}
	var others []*change.File
	for _, f := range files {
		if f.Moved() {
			s.moves[f.Old.Path] = f.Path
		}
		switch {
		case f.Submodule || f.Old.Blob == f.New.Blob:
		case t.byPath[f.Path] != nil:
			s.Files = append(s.Files, f)
		case !t.scope.Excludes(f.Path):
			others = append(others, f)
		}
	}
	s.Files = append(s.Files, others...)

	load := func(files ...*change.File) (View, error) {
		if err := c.Repo.Load(ctx, files); err != nil {
			return nil, err
		}
		return t.present.ViewOf(files)
	}
	read := min(len(s.Files), maxLoaded)
	var mu sync.Mutex
	s.more = func(path string) (*change.File, View) {
		mu.Lock()
		defer mu.Unlock()
		i := slices.IndexFunc(s.Files[read:], func(f *change.File) bool { return f.Path == path })
		if i < 0 {
			return nil, nil
		}
		file := *s.Files[read+i]
		view, err := load(&file)
		if err != nil {
			return nil, nil // what cannot be read proves nothing
		}
		return &file, view
	}
	s.view, err = load(s.Files[:read]...)
	return s, err
}

// only returns the changes with just some of their files to show, each with its hunks.
func (s *Since) only(wanted func(*change.File) bool) *Since {
	few := &Since{all: s.Files, moves: s.moves, view: s.view, more: s.more}
	for _, f := range s.Files {
		if !wanted(f) {
			continue
		}
		if read, view := s.more(f.Path); view != nil {
			f = read
			few.moreViews = append(few.moreViews, view)
		}
		few.Files = append(few.Files, f)
	}
	return few
}

// Mask hides the credentials in these changes, which may be gone from the head.
func (s *Since) Mask(text string) string {
	for _, view := range s.moreViews {
		text = view.Mask(text)
	}
	return s.view.Mask(text)
}

// Find looks for a quote in the head, and among the lines that were removed since. The match says which lines changed since.
// It also returns the file's two versions, if it changed.
func (s *Since) Find(target, quote string) (m evidence.Match, file *change.File, found bool) {
	m, found = s.view.Find(target, quote)
	if !found {
		return m, nil, false
	}
	if s.more != nil {
		if file, view := s.more(m.Path); view != nil {
			m, found = view.Find(target, quote)
			return m, file, found
		}
	}
	files := slices.Concat(s.Files, s.all)
	if i := slices.IndexFunc(files, func(f *change.File) bool { return f.Path == m.Path }); i >= 0 {
		file = files[i]
	}
	return m, file, true
}
