package change

import (
	"context"
	"errors"
)

// Selection picks a change in a local checkout. The zero Selection is the
// working tree against its merge base with the default branch.
type Selection struct {
	// Base and Head are refs.
	Base, Head string
	Scan       bool
	// Uncommitted makes HEAD the base, which needs no history.
	Uncommitted bool
}

// Select returns the commits of a selection, and a note if they may not be what the user expects.
func (r *Repo) Select(ctx context.Context, s Selection) (c Commits, note string, err error) {
	c.Policy = r.DefaultBranch(ctx)
	if s.Head != "" {
		c.Head, err = r.Commit(ctx, s.Head)
		c.Tree = c.Head
	} else {
		c.Head, _ = r.Commit(ctx, "HEAD") // there is none before the first commit
		if c.Tree, err = r.WorkingTree(ctx); err == nil && c.Head != "" && r.Same(ctx, c.Head, c.Tree) {
			c.Tree = c.Head
		}
	}
	if err != nil || s.Scan || c.Head == "" && s.Base == "" {
		return c, "", err
	}
	if s.Uncommitted {
		c.Base = c.Head
		return c, "", nil
	}

	base := c.Policy
	if s.Base != "" {
		if base, err = r.Commit(ctx, s.Base); err != nil {
			return c, "", err
		}
	}
	if c.Base, err = r.MergeBase(ctx, base, c.Head); err != nil || s.Base != "" || !r.Same(ctx, c.Base, c.Tree) {
		return c, "", err
	}
	c.Base = ""
	if parents := r.Parents(ctx, c.Head); len(parents) > 0 {
		if c.Base, err = r.Commit(ctx, parents[0]); err != nil {
			return c, "", errors.New("this shallow checkout lacks the last commit's parent: run `git fetch --deepen=1`, or use --scan")
		}
	}
	return c, "Nothing differs from the default branch, so the change is the last commit. Use --base to go further back.", nil
}
