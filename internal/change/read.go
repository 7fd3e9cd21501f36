package change

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
)

// Commits says what to review, and whose policy is in force.
type Commits struct {
	// Base is empty for a scan.
	Base, Head string
	// Tree is what is reviewed: Head, or the working tree on top of it.
	Tree string
	// Policy is the default branch's tip.
	Policy string
	// Staged says that Tree is the index, not the working tree.
	Staged bool
	// Merging holds the other parents of a merge that is staged. A file that one of them has as it is in Tree is no part of the change.
	Merging []string
}

// Scan reports whether every file is reviewed as it stands, and not a change.
func (c Commits) Scan() bool { return c.Base == "" }

// String says in words what is reviewed.
func (c Commits) String() string {
	what := fmt.Sprintf("%.7s", c.Head)
	if c.Staged {
		what = "the index"
	} else if c.Tree != c.Head {
		what = "the working tree"
	}
	if c.Scan() {
		return "every file of " + what
	}
	return fmt.Sprintf("%s against %.7s", what, c.Base)
}

// Change is the files that differ between two commits. Their text is not read until Load.
type Change struct {
	Repo    *Repo
	Commits Commits
	Files   []*File
	// Listed is Files as git lists them. Unlike those, it stays as it is when they are loaded.
	Listed []File
	// Head is the reviewed tree, and Trusted the default branch's.
	Head, Trusted *Tree
}

// Read lists a change.
func (r *Repo) Read(ctx context.Context, commits Commits) (*Change, error) {
	c := &Change{Repo: r, Commits: commits}
	var group errgroup.Group
	group.Go(func() (err error) {
		c.Files, err = r.changedFiles(ctx, commits)
		return err
	})
	group.Go(func() (err error) {
		c.Trusted, err = r.trustedTree(ctx, commits.Policy)
		return err
	})
	if commits.Tree != commits.Policy {
		group.Go(func() (err error) {
			c.Head, err = r.Tree(ctx, commits.Tree)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c.Head = cmp.Or(c.Head, c.Trusted)
	for _, f := range c.Files {
		c.Listed = append(c.Listed, *f)
	}
	return c, nil
}

// trustedTree lists the default branch by itself: pieced together from the head's listing, it could be bent by a malformed tree.
func (r *Repo) trustedTree(ctx context.Context, rev string) (*Tree, error) {
	if last := r.trusted.Load(); last != nil && last.rev == rev && objectID.MatchString(rev) {
		return last, nil
	}
	t, err := r.Tree(ctx, rev)
	if err == nil {
		t.prefetchRules(ctx)
		r.trusted.Store(t)
	}
	return t, err
}

// Touched returns every path that the change edits, with both names of a moved file. A scan edits none.
func (c *Change) Touched() []string {
	if c.Commits.Scan() {
		return nil
	}
	return Paths(c.Files)
}

// Paths returns the paths of files, with both names of a moved one.
func Paths(files []*File) (paths []string) {
	for _, f := range files {
		paths = append(paths, f.Path)
		if f.Moved() {
			paths = append(paths, f.Old.Path)
		}
	}
	return paths
}

// OldBlobs returns the blob of each changed file as it was, by its old path.
func (c *Change) OldBlobs() map[string]string {
	blobs := map[string]string{}
	for _, f := range c.Listed {
		if f.Old.Exists() {
			blobs[f.Old.Path] = f.Old.Blob
		}
	}
	return blobs
}
