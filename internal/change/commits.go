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

// Commit returns the commit that ref names in the checkout.
func (r *Repo) Commit(ctx context.Context, ref string) (string, error) {
	if _, seen := r.commits.Load(ref); seen {
		return ref, nil
	}
	sha, err := r.offline(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%q is not a commit in this checkout: check the spelling, or fetch it", ref)
	}
	r.commits.Store(sha, true)
	return sha, nil
}

// Parents returns a commit's parents, also where a shallow checkout lacks them.
func (r *Repo) Parents(ctx context.Context, commit string) []string {
	out, _ := r.offline(ctx, "cat-file", "commit", commit) // a missing commit has none
	header, _, _ := strings.Cut(out, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		if sha, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, sha)
		}
	}
	return parents
}

// Shallow reports whether the checkout lacks history.
func (r *Repo) Shallow(ctx context.Context) bool {
	out, _ := r.git(ctx, "rev-parse", "--is-shallow-repository")
	return out == "true"
}

// MergeBase returns the best common ancestor of two commits.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	sha, err := r.git(ctx, "merge-base", a, b)
	if err != nil {
		return "", fmt.Errorf("%.12s and %.12s share no history in this checkout: name another base, or run `git fetch --unshallow`", a, b)
	}
	return sha, nil
}

// workingTree records the working tree, untracked files too, as a git tree.
// The user's index is left as it is.
func (r *Repo) workingTree(ctx context.Context) (string, error) {
	if err := r.copyIndex(ctx, "worktree"); err != nil {
		return "", err
	}
	if _, err := output(r.indexed(ctx, "worktree", "add", "--all")); err != nil {
		return "", fmt.Errorf("the working tree cannot be read (%w): have git ignore that path, or review a commit with --head", err)
	}
	return output(r.indexed(ctx, "worktree", "write-tree"))
}

// copyIndex starts an index of our own from the user's. It keeps the file's time, by which git notices an edit made in the same instant.
func (r *Repo) copyIndex(ctx context.Context, index string) error {
	// Git answers with GIT_INDEX_FILE, which `git commit --all` points at an index of its own for the hook.
	from, err := r.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return err
	}
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) { // nothing was ever added
		return nil
	} else if err != nil {
		return err
	}
	to := filepath.Join(r.scratch, index)
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// same reports whether head differs from base in nothing but new, empty files. A shell
// makes one of those for `review > report.json` before we start.
func (r *Repo) same(ctx context.Context, base, head string) bool {
	empty, _ := r.git(ctx, "hash-object", os.DevNull)
	files, err := r.Diff(ctx, base, head)
	return err == nil && !slices.ContainsFunc(files, func(f *File) bool { return f.Old.Exists() || f.New.Blob != empty })
}
