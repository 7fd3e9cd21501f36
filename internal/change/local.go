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
	// Notes explain them, if they may not be what the user expects.
	Notes []string
	// Warnings say why a pass would mean less than it seems to.
	Warnings []string
}

// Select finds the commits of a selection.
func (r *Repo) Select(ctx context.Context, s Selection) (selected Selected, err error) {
	switch {
	case s.Staged:
		selected, err = r.selectStaged(ctx)
	case s.PullRequest > 0:
		selected, err = r.selectPull(ctx, s.PullRequest, s.Base)
	default:
		selected, err = r.selectLocal(ctx, s)
	}
	selected.Warnings = append(selected.Warnings, r.staleBase(ctx, s.Base)...)
	return selected, err
}

func (r *Repo) selectLocal(ctx context.Context, s Selection) (Selected, error) {
	head, err := r.selectHead(ctx, s.Head)
	if err != nil {
		return Selected{}, err
	}
	branch, passedOver := r.nearestDefault(ctx, head.parents()...)
	selected := Selected{Commits: Commits{Head: head.commit, Tree: head.tree, Policy: branch.Tip}, Warnings: head.warnings()}
	switch {
	case s.Scan || head.commit == "" && s.Base == "":
	case s.Uncommitted:
		selected.Base = head.commit
	case s.Base != "":
		selected.Base, err = r.baseFrom(ctx, s.Base, head.parents())
	default:
		if passedOver.Name != "" {
			selected.Notes = []string{fmt.Sprintf("Compared with %s and under its policy, since %s has no nearer merge base. Use --base for another.", branch.Name, passedOver.Name)}
		}
		return r.againstDefault(ctx, selected, head, branch)
	}
	selected.Notes = policyNote(branch, passedOver)
	return selected, err
}

// againstDefault gives s its base, for a user who named none.
func (r *Repo) againstDefault(ctx context.Context, s Selected, head localHead, branch Branch) (_ Selected, err error) {
	s.Base, err = r.mergeBase(ctx, branch.Tip, head.parents())
	if err != nil {
		return Selected{}, err
	}
	what := s.String()
	// Whoever has edited a submodule, or is in a merge, did not come for the last commit.
	if len(head.editedSubmodules) == 0 && len(head.merging) == 0 && r.same(ctx, s.Base, s.Tree) {
		what = "the last commit"
		s.Base, err = r.firstParent(ctx, s.Head)
		if branch.Name != "" {
			s.Notes = append(s.Notes, "Nothing differs from the default branch, so the change is the last commit. Use --base to go further back.")
		}
	} else if s.Base == s.Head {
		what = "what is not yet committed"
	}
	if branch.Name == "" {
		s.Warnings = append(s.Warnings, "No default branch was found, so the review covers only "+what+
			". Name the branch to compare with in `--base`, or run `git remote set-head origin --auto`.")
	}
	return s, err
}

func (r *Repo) baseFrom(ctx context.Context, ref string, heads []string) (string, error) {
	base, err := r.Commit(ctx, ref)
	if err != nil {
		return "", err
	}
	return r.mergeBase(ctx, base, heads)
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
