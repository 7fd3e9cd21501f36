package track

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/scorecard"
)

// Scan tracks findings through a scan of every file. Each push to a pull request may be a fix of its blockers,
// but most changes to a repository have nothing to do with a given finding, so each is shown only its own.
type Scan struct {
	tracker *Tracker
	// modules holds the name of every file's module, and named those of them that a text mentions, by its blob.
	modules map[string]bool
	named   map[string]map[string]bool
	// touched and since hold earlier answers. Findings share a question only if they share a Since.
	touched map[subject]bool
	since   map[check]*Since
}

// subject is the file of a finding, and the one that its opinion quotes.
type subject struct{ path, quoted string }

// check is when a subject was last checked.
type check struct {
	subject
	commit, blob string
	due          bool
}

func subjectOf(f ledger.Finding) subject {
	if f.Opinion == nil {
		return subject{path: f.Path}
	}
	return subject{f.Path, scorecard.ParseTarget(f.Opinion.Target).Path}
}

// NewScan returns t as a scan needs it.
func NewScan(t *Tracker) *Scan {
	s := &Scan{tracker: t, modules: map[string]bool{}, named: map[string]map[string]bool{}, touched: map[subject]bool{}, since: map[check]*Since{}}
	for _, f := range t.present.Loaded {
		s.modules[module(f.Path)] = true
	}
	return s
}

// Touched reports whether a finding's file differs from the one that was checked, or a related file changed since the last scan.
func (s *Scan) Touched(f ledger.Finding) bool {
	if f.Blob != s.tracker.present.Change.Head.Blob(f.Path) {
		return true
	}
	about := subjectOf(f)
	if _, known := s.touched[about]; !known {
		s.touched[about] = slices.ContainsFunc(s.tracker.changed, func(other *change.File) bool { return s.related(about, other) })
	}
	return s.touched[about]
}

// Since returns what changed in a finding's file, and in related ones, since it was last checked.
func (s *Scan) Since(f ledger.Finding) *Since {
	last := check{subjectOf(f), f.CheckedAt, f.Blob, f.Due}
	if s.since[last] == nil {
		s.since[last] = s.compare(last)
	}
	return s.since[last]
}

// compare shows the files whole if no commit has what was checked, as when that was work in progress.
func (s *Scan) compare(last check) *Since {
	t := s.tracker
	bears := func(other *change.File) bool { return other.Path == last.path || s.related(last.subject, other) }
	if all := t.Since(last.commit); !all.Whole {
		since := all.only(bears)
		committed := t.present.Change.Head.Blob(last.path)
		if i := slices.IndexFunc(since.Files, func(f *change.File) bool { return f.Path == last.path }); i >= 0 {
			committed = since.Files[i].Old.Blob
		}
		if committed == last.blob && (len(since.Files) > 0 || !last.due) {
			return since
		}
	}
	whole := *t.Since("")
	whole.Files = slices.DeleteFunc(slices.Clone(t.changed), func(other *change.File) bool { return !s.related(last.subject, other) })
	if own := t.byPath[last.path]; own != nil {
		whole.Files = append(whole.Files, own)
	}
	whole.all = t.present.Loaded
	return &whole
}

// related reports whether another file is code that the opinion quoted, or whether one of the two names the other, as an import does.
func (s *Scan) related(about subject, other *change.File) bool {
	if other.Path == about.path || filetype.Prose(other.Path) {
		return false
	}
	if other.Path == about.quoted {
		return true
	}
	ours, theirs := module(about.path), module(other.Path)
	if ours == theirs {
		return false // each may just be naming itself
	}
	own := s.tracker.byPath[about.path]
	if present := s.tracker.byPath[other.Path]; present != nil {
		other = present // it is read, however many files changed
	}
	return s.mentions(other.New)[ours] || own != nil && s.mentions(own.New)[theirs]
}

func (s *Scan) mentions(v change.Version) map[string]bool {
	if named, known := s.named[v.Blob]; known {
		return named
	}
	named := map[string]bool{}
	parts := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	for _, line := range v.Lines {
		for word := range strings.FieldsFuncSeq(strings.ToLower(line), parts) {
			if s.modules[word] {
				named[word] = true
			}
		}
	}
	s.named[v.Blob] = named
	return named
}

// module is the name by which other code knows a file. One that stands for its folder has the folder's.
func module(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if slices.Contains([]string{"index", "__init__", "mod"}, name) {
		name = path.Base(path.Dir(file))
	}
	return strings.ToLower(name)
}
