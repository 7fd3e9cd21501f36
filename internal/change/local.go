package change

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Selection picks a change in a local checkout. The zero Selection is the
// working tree against its merge base with the default branch.
type Selection struct {
	// Base and Head are refs.
	Base, Head string
	Scan       bool
	// Uncommitted makes HEAD the base, which needs no history.
	Uncommitted bool
	// Staged is the index against HEAD.
	Staged bool
	// PullRequest is the number of one at origin.
	PullRequest int
}

// Selected is the commits of a Selection.
type Selected struct {
	Commits
	// Note explains them, if they may not be what the user expects.
	Note string
	// Warnings say why a pass would mean less than it seems to.
	Warnings []string
}

// Select finds the commits of a selection.
func (r *Repo) Select(ctx context.Context, s Selection) (Selected, error) {
	switch {
	case s.Staged:
		return r.selectStaged(ctx)
	case s.PullRequest > 0:
		return r.selectPull(ctx, s.PullRequest, s.Base)
	}
	branch := r.Default(ctx)
	c, err := r.selectHead(ctx, s.Head)
	c.Policy = branch.Tip
	switch {
	case err != nil || s.Scan || c.Head == "" && s.Base == "":
		return Selected{Commits: c}, err
	case s.Uncommitted:
		c.Base = c.Head
		return Selected{Commits: c}, nil
	case s.Base != "":
		c.Base, err = r.baseFrom(ctx, s.Base, c.Head)
		return Selected{Commits: c}, err
	}

	c.Base, err = r.MergeBase(ctx, branch.Tip, c.Head)
	if err != nil {
		return Selected{}, err
	}
	what, note := c.String(), ""
	if r.same(ctx, c.Base, c.Tree) {
		what, note = "the last commit", "Nothing differs from the default branch, so the change is the last commit. Use --base to go further back."
		c.Base, err = r.firstParent(ctx, c.Head)
		if err != nil {
			return Selected{}, err
		}
	} else if c.Base == c.Head {
		what = "what is not yet committed"
	}
	if branch.Name == "" {
		return Selected{Commits: c, Warnings: []string{"No default branch was found, so the review covers only " + what +
			". Name the branch to compare with in `--base`, or run `git remote set-head origin --auto`."}}, nil
	}
	return Selected{Commits: c, Note: note}, nil
}

// selectHead returns the Head and Tree of ref, or of the working tree if ref is empty.
func (r *Repo) selectHead(ctx context.Context, ref string) (c Commits, err error) {
	if ref != "" {
		c.Head, err = r.Commit(ctx, ref)
		c.Tree = c.Head
		return c, err
	}
	c.Head, _ = r.Commit(ctx, "HEAD") // there is none before the first commit
	c.Tree, err = r.workingTree(ctx)
	if err == nil && c.Head != "" && r.same(ctx, c.Head, c.Tree) {
		c.Tree = c.Head
	}
	return c, err
}

func (r *Repo) baseFrom(ctx context.Context, ref, head string) (string, error) {
	base, err := r.Commit(ctx, ref)
	if err != nil {
		return "", err
	}
	return r.MergeBase(ctx, base, head)
}

// firstParent returns "" for the first commit.
func (r *Repo) firstParent(ctx context.Context, commit string) (string, error) {
	parents := r.Parents(ctx, commit)
	if len(parents) == 0 {
		return "", nil
	}
	if _, err := r.Commit(ctx, parents[0]); err != nil {
		return "", errors.New("this shallow checkout lacks the last commit's parent: run `git fetch --deepen=1`, or use --scan")
	}
	return parents[0], nil
}

func (r *Repo) selectStaged(ctx context.Context) (Selected, error) {
	if err := r.copyIndex(ctx, "staged"); err != nil {
		return Selected{}, err
	}
	tree, err := output(r.indexed(ctx, "staged", "write-tree"))
	if err != nil {
		return Selected{}, fmt.Errorf("the index cannot be read (%w): resolve any conflict, and `git add` its file", err)
	}
	head, _ := r.Commit(ctx, "HEAD") // there is none before the first commit
	s := Selected{Commits: Commits{Base: head, Head: head, Tree: tree, Policy: r.DefaultBranch(ctx), Staged: true}}
	files, err := r.Diff(ctx, head, tree)
	if len(files) == 0 {
		s.Warnings = []string{"Nothing is staged, so nothing was reviewed. Run `git add` first, or leave out `--staged`."}
	}
	return s, err
}

// Branch is a branch as the checkout knows it.
type Branch struct {
	// Name is as a user would type it, such as origin/main.
	Name, Tip string
}

// Default returns the default branch. If there is none, its Name is empty and its Tip is HEAD, or "" before the first commit.
func (r *Repo) Default(ctx context.Context) Branch {
	likeliest := strings.Fields("remotes/origin/HEAD remotes/origin/main remotes/origin/master heads/main heads/master heads/trunk heads/develop remotes/upstream/HEAD")
	for _, ref := range likeliest {
		if tip, err := r.Commit(ctx, "refs/"+ref); err == nil {
			name, _ := r.git(ctx, "rev-parse", "--symbolic-full-name", "refs/"+ref) // it has just been found
			return Branch{strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "refs/remotes/"), tip}
		}
	}
	head, _ := r.Commit(ctx, "HEAD")
	return Branch{Tip: head}
}

// DefaultBranch returns the Tip of Default.
func (r *Repo) DefaultBranch(ctx context.Context) string { return r.Default(ctx).Tip }

type globList interface {
	~[]string
	Match(path string) bool
}

// Unmatched warns of those globs of `paths` that match no file, as a typo does.
func Unmatched[G globList](c *Change, globs G) (warnings []string) {
	var unmatched []string
	for _, glob := range globs {
		matches := G{glob}.Match
		if !slices.ContainsFunc(Paths(c.Files), matches) && !slices.ContainsFunc(c.Head.Paths(), matches) {
			unmatched = append(unmatched, "`"+glob+"`")
		}
	}
	if len(unmatched) == 0 {
		return nil
	}
	reviewed := "only what the other globs match"
	if len(unmatched) == len(globs) {
		reviewed = "nothing"
	}
	return []string{fmt.Sprintf("No tracked file matches %s in `--paths`, so %s was reviewed. Globs start at the repository's root.",
		strings.Join(unmatched, " or "), reviewed)}
}

// Folder returns the path from the root of the checkout to the current folder.
func (r *Repo) Folder() string {
	here, _ := os.Getwd() // git has just worked in it
	here, _ = filepath.EvalSymlinks(here)
	if folder, inside := r.relative(here); inside {
		return folder
	}
	return "."
}

// FirstLink returns the first part of path that is a symbolic link below root, or "".
func FirstLink(root *os.Root, path string) string {
	part := ""
	for name := range strings.SplitSeq(path, "/") {
		part = filepath.Join(part, name)
		if info, err := root.Lstat(part); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return part
		}
	}
	return ""
}
