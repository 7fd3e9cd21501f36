package conductor

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/evidence"
	"github.com/council-action/council-action/internal/secrets"
)

// head is the reviewed files as a model may see them. It is the delegations' Workspace.
type head struct {
	*evidence.Checker
	tree  *change.Tree
	rules *secrets.Rules
	// known hides our own credentials, and each one in a changed file.
	known secrets.Masker
	// leaks are the credentials on the head's side of each of the plan's loaded files.
	leaks [][]secrets.Leak
	// unsearched are files that were not loaded, but may hold a credential that the model must not see.
	unsearched map[string]bool
}

// newHead fails if ctx ends first: after half a search, finding no credential would mean nothing.
func newHead(ctx context.Context, p *Plan, own []string) (*head, error) {
	h := &head{tree: p.head, rules: p.rules, leaks: make([][]secrets.Leak, len(p.loaded)), unsearched: map[string]bool{}}
	removed := make([][]secrets.Leak, len(p.loaded))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range p.loaded {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			// Whole files are searched, since a key can span lines, and a prompt also shows kept and removed ones.
			if len(f.Hunks) > 0 {
				h.leaks[i] = p.rules.Find(f.Path, strings.Join(f.New.Lines, "\n"))
				if slices.ContainsFunc(f.Hunks, func(hunk change.Hunk) bool { return has(hunk, change.Removed) }) {
					removed[i] = p.rules.Find(f.Path, strings.Join(f.Old.Lines, "\n"))
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	values := secrets.Real(own...)
	for _, leak := range slices.Concat(slices.Concat(h.leaks...), slices.Concat(removed...)) {
		values = append(values, leak.Secret)
	}
	for _, f := range p.files {
		h.unsearched[f.Path] = len(f.Hunks) == 0 && !f.SameContent()
	}
	h.known = secrets.NewMasker(values...)
	h.Checker = evidence.NewChecker(p.loaded, p.head.Read, h.Mask)
	return h, nil
}

func has(hunk change.Hunk, op change.Op) bool {
	return slices.ContainsFunc(hunk, func(l change.Line) bool { return l.Op == op })
}

func (h *head) Mask(text string) string { return h.rules.Mask(h.known.Mask(text)) }

func (h *head) Holds(target, quote string) bool {
	_, ok := h.Find(target, quote)
	return ok
}

// CopyTo writes plain files only. With no link among them, no path can lead out of dir.
func (h *head) CopyTo(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, path := range h.tree.Paths() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !filepath.IsLocal(path) {
			continue // git would not check it out either
		}
		content, err := h.tree.Read(path)
		if err != nil {
			return err
		}
		if content = h.known.Mask(content); h.unsearched[path] {
			content = h.rules.MaskFile(path, content)
		}
		path = filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}
