package change

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

func (r *Repo) selectStaged(ctx context.Context) (Selected, error) {
	if err := r.copyIndex(ctx, "staged"); err != nil {
		return Selected{}, err
	}
	tree, err := output(r.indexed(ctx, "staged", "write-tree"))
	if err != nil {
		return Selected{}, fmt.Errorf("the index cannot be read: resolve any conflict, and `git add` its file\n%w", err)
	}
	merging, err := r.merging(ctx)
	if err != nil {
		return Selected{}, err
	}
	head, _ := r.Commit(ctx, "HEAD") // there is none before the first commit
	branch, passedOver := r.nearestDefault(ctx, append([]string{head}, merging...)...)
	s := Selected{
		Commits: Commits{Base: head, Head: head, Tree: tree, Policy: branch.Tip, Staged: true, Merging: merging},
		Notes:   policyNote(branch, passedOver),
	}
	files, err := r.changedFiles(ctx, s.Commits)
	switch {
	case len(merging) > 0 && len(files) == 0:
		s.Warnings = []string{"A merge is being committed, and each file is as one of its parents has it, so nothing was reviewed."}
	case len(merging) > 0:
		s.Notes = append(s.Notes, "A merge is being committed, so the change is the files that differ from all its parents.")
	case len(files) == 0:
		s.Warnings = []string{"Nothing is staged, so nothing was reviewed. Run `git add` first, or leave out `--staged`."}
	}
	return s, err
}

// merging returns the parents, other than HEAD, of a merge that is being committed. A squash, a cherry-pick,
// a revert and a step of a rebase have none: what they bring becomes the branch's own, and its pull request will show it all.
func (r *Repo) merging(ctx context.Context) (commits []string, _ error) {
	file, err := r.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "MERGE_HEAD")
	if err != nil {
		return nil, err
	}
	listed, err := os.ReadFile(file) // as a ref, it would give only the first of an octopus
	if !errors.Is(err, fs.ErrNotExist) {
		return strings.Fields(string(listed)), err
	}
	// The hook pre-merge-commit runs before git writes that file. There, git names each commit in a variable.
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if commit, named := strings.CutPrefix(name, "GITHEAD_"); named && objectID.MatchString(commit) && r.has(ctx, commit) {
			commits = append(commits, commit)
		}
	}
	return commits, nil
}

// changedFiles lists the files that differ from the base, and from each commit that is being merged.
func (r *Repo) changedFiles(ctx context.Context, c Commits) ([]*File, error) {
	files, err := r.Diff(ctx, c.Base, c.Tree)
	if err != nil {
		return nil, err
	}
	for _, parent := range c.Merging {
		fromParent, err := r.Diff(ctx, parent, c.Tree)
		if err != nil {
			return nil, err
		}
		differs := map[string]bool{}
		for _, path := range Paths(fromParent) {
			differs[path] = true
		}
		files = slices.DeleteFunc(files, func(f *File) bool { return !differs[f.Path] && !differs[f.Old.Path] })
	}
	return files, nil
}
