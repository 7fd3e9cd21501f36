package workspace

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/secrets"
)

// leaks holds the credentials on each side of each changed file.
type leaks map[*change.File]*sides

type sides struct{ head, base []secrets.Leak }

// search reads whole files, since a key can span lines, and a prompt also shows kept and removed ones.
func search(ctx context.Context, rules *secrets.Rules, files []*change.File) (leaks, error) {
	found := leaks{}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		in := &sides{}
		found[f] = in
		group.Go(func() error {
			if err := ctx.Err(); err != nil || len(f.Hunks) == 0 {
				return err
			}
			in.head = rules.Find(f.Path, strings.Join(f.New.Lines, "\n"))
			if slices.ContainsFunc(f.Hunks, removes) {
				in.base = rules.Find(f.Path, strings.Join(f.Old.Lines, "\n"))
			}
			return nil
		})
	}
	return found, group.Wait()
}

func removes(hunk change.Hunk) bool {
	return slices.ContainsFunc(hunk, func(l change.Line) bool { return l.Op == change.Removed })
}

func (l leaks) values() (values []string) {
	for _, in := range l {
		for _, leak := range slices.Concat(in.head, in.base) {
			values = append(values, leak.Secret)
		}
	}
	return values
}

// Leaks returns the credentials on the head's side of a loaded file.
func (w *Workspace) Leaks(f *change.File) []secrets.Leak { return w.leaks[f].head }
