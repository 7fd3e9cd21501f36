package workspace

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/secrets"
)

// leaks holds the credentials of each changed file.
type leaks map[*change.File]*sides

type sides struct {
	head, base []secrets.Leak
	// added are those of head that the change brings into the repository.
	added []secrets.Leak
}

// search reads whole files, since a key can span lines, and a prompt also shows kept and removed ones.
func search(ctx context.Context, c Contents) (leaks, error) {
	found := leaks{}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range c.Loaded {
		in := &sides{}
		found[f] = in
		group.Go(func() error {
			if err := ctx.Err(); err != nil || len(f.Hunks) == 0 {
				return err
			}
			in.head = c.Rules.Find(f.Path, strings.Join(f.New.Lines, "\n"))
			in.added = onLines(in.head, f.Marked(change.Added))
			if len(in.added) > 0 || len(f.Marked(change.Removed)) > 0 {
				in.base = c.Rules.Find(f.Path, strings.Join(f.Old.Lines, "\n"))
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	removed := found.removed(func() []*change.File { return excluded(ctx, c) })
	for f, in := range found {
		if len(in.added) > 0 {
			before, accepted := newBaseSecrets(in.base, func() []string { return f.Old.Lines }), ignored(ctx, c, f.Path, in.added)
			in.added = slices.DeleteFunc(in.added, func(l secrets.Leak) bool { return before.has(l) || removed.has(l) || accepted(l) })
		}
	}
	return found, ctx.Err()
}

// onLines returns the leaks that hold any of lines, which are in order.
func onLines(all []secrets.Leak, lines []int) []secrets.Leak {
	return slices.DeleteFunc(slices.Clone(all), func(l secrets.Leak) bool {
		i, _ := slices.BinarySearch(lines, l.StartLine)
		return i == len(lines) || lines[i] > l.EndLine
	})
}

// baseSecrets is some of the base's text, with the credentials in it.
type baseSecrets struct {
	values map[string]bool
	text   func() string
}

func newBaseSecrets(found []secrets.Leak, lines func() []string) baseSecrets {
	e := baseSecrets{map[string]bool{}, sync.OnceValue(func() string { return strings.Join(lines(), "\n") })}
	for _, l := range found {
		e.values[l.Value] = true
	}
	return e
}

// has also looks for a token by its letters, since a rule may have passed it over where it stood.
func (e baseSecrets) has(l secrets.Leak) bool {
	return e.values[l.Value] || l.Kind == secrets.Issued && strings.Contains(e.text(), l.Value)
}

// removed is the lines that the change removes from any file. It asks for the excluded ones only if it must.
func (l leaks) removed(excluded func() []*change.File) baseSecrets {
	var found []secrets.Leak
	for f, in := range l {
		if len(in.base) > 0 {
			found = append(found, onLines(in.base, f.Marked(change.Removed))...)
		}
	}
	return newBaseSecrets(found, func() (lines []string) {
		for _, f := range slices.AppendSeq(excluded(), maps.Keys(l)) {
			for _, n := range f.Marked(change.Removed) {
				lines = append(lines, f.Old.Lines[n-1])
			}
		}
		return lines
	})
}

// maxExcluded is how many excluded files are read to learn whether a credential came from one.
const maxExcluded = 50

// excluded loads copies of the edited and deleted files that the review leaves out. If it cannot, a credential counts as new.
func excluded(ctx context.Context, c Contents) (files []*change.File) {
	loaded := map[string]bool{}
	for _, f := range c.Loaded {
		loaded[f.Path] = true
	}
	for _, f := range c.Change.Listed {
		if f.Old.Exists() && !f.SameContent() && !loaded[f.Path] && len(files) < maxExcluded {
			files = append(files, &f)
		}
	}
	if c.Change.Repo.Load(ctx, files) != nil {
		return nil
	}
	return files
}

// maxIgnoredCommits is how many commits are fetched for one file, from the end of .gitleaksignore.
const maxIgnoredCommits = 10

// ignored returns a test for the leaks of one file that .gitleaksignore accepts. An entry that names a commit accepts
// the value which that commit had there, and not the next one on the same line. A scan may lack the history, and goes by the line.
func ignored(ctx context.Context, c Contents, path string, added []secrets.Leak) func(secrets.Leak) bool {
	entries, values := c.Rules.Ignored(path), map[string]bool{}
	repo := c.Change.Repo
	scan := c.Change.Commits.Scan()
	history := map[string][]secrets.Leak{}
	for _, e := range slices.Backward(entries) {
		if _, read := history[e.Commit]; !read && e.Commit != "" && slices.ContainsFunc(added, e.HasRule) {
			if !scan && len(history) < maxIgnoredCommits && repo.Shallow(ctx) {
				_, _ = repo.Fetch(ctx, e.Commit)
			}
			text, _ := repo.TextAt(ctx, e.Commit, path) // a commit that is gone accepts nothing
			history[e.Commit] = c.Rules.Find(path, text)
		}
		for _, l := range history[e.Commit] {
			values[l.Value] = values[l.Value] || e.Names(l)
		}
	}
	return func(l secrets.Leak) bool {
		return values[l.Value] || slices.ContainsFunc(entries, func(e secrets.Ignored) bool {
			return e.Names(l) && (e.Commit == "" || scan && history[e.Commit] == nil)
		})
	}
}

func (l leaks) values() (values []string) {
	for f, in := range l {
		found := slices.Concat(in.head, in.base)
		values = append(values, secrets.Spellings(found)...)
		values = append(values, escapedSpellings(f, found)...)
	}
	return values
}

// Leaks returns the credentials that the change brings into the repository with a loaded file. The others are only masked.
func (w *Workspace) Leaks(f *change.File) []secrets.Leak { return w.leaks[f].added }
