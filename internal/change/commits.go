package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const fetchTimeout = 10 * time.Minute

// Commit returns the commit that ref names in the checkout.
func (r *Repo) Commit(ctx context.Context, ref string) (string, error) {
	sha, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%q is not a commit in this checkout: check the spelling, or fetch it", ref)
	}
	return sha, nil
}

// Parents returns a commit's parents, also where a shallow checkout lacks them.
func (r *Repo) Parents(ctx context.Context, commit string) []string {
	out, _ := r.git(ctx, "cat-file", "commit", commit) // a missing commit has none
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

// Fetch gets refs or commits from origin, and returns the commit of the first.
// It moves no ref, and never makes a full checkout shallow.
func (r *Repo) Fetch(ctx context.Context, refs ...string) (string, error) {
	var options []string
	if r.Shallow(ctx) {
		// A smaller depth would cut the history that the caller checked out.
		depth, _ := r.git(ctx, "rev-list", "--count", "--first-parent", "HEAD")
		options = []string{"--depth=" + cmp.Or(depth, "1")}
	}
	if err := r.fetch(ctx, options, refs); err != nil {
		return "", err
	}
	return r.Commit(ctx, "FETCH_HEAD")
}

// Unshallow gets the whole history of commits.
func (r *Repo) Unshallow(ctx context.Context, commits ...string) error {
	return r.fetch(ctx, []string{"--unshallow"}, commits)
}

func (r *Repo) fetch(ctx context.Context, options, refs []string) error {
	for _, ref := range refs {
		if strings.ContainsAny(ref, ":*") { // as a refspec, it would write to a local ref
			return fmt.Errorf("%q is not a branch, tag or commit", ref)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	cmd := r.command(ctx, slices.Concat(
		[]string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-auto-gc", "--refmap="},
		options, []string{"--", "origin"}, refs)...)
	// A fetch records shallow commits in the checkout, so their objects must stay there too.
	cmd.Env = slices.DeleteFunc(cmd.Env, func(v string) bool { return strings.HasPrefix(v, "GIT_OBJECT_DIRECTORY=") })
	_, err := output(cmd)
	return err
}

// MergeBase returns the best common ancestor of two commits.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	sha, err := r.git(ctx, "merge-base", a, b)
	if err != nil {
		return "", fmt.Errorf("%.12s and %.12s share no history in this checkout: name another base, or run `git fetch --unshallow`", a, b)
	}
	return sha, nil
}

// WorkingTree records the working tree, untracked files too, as a git tree.
// The user's index is left as it is.
func (r *Repo) WorkingTree(ctx context.Context) (string, error) {
	path, err := r.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return "", err
	}
	if err := copyIndex(path, filepath.Join(r.scratch, "worktree")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if _, err := output(r.indexed(ctx, "worktree", "add", "--all")); err != nil {
		return "", fmt.Errorf("the working tree cannot be read (%w): have git ignore that path, or review a commit with --head", err)
	}
	return output(r.indexed(ctx, "worktree", "write-tree"))
}

// copyIndex keeps the file's time, by which git notices an edit made in the same instant.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// Same reports whether head differs from base in nothing but new, empty files. A shell
// makes one of those for `review > report.json` before we start.
func (r *Repo) Same(ctx context.Context, base, head string) bool {
	empty, _ := r.git(ctx, "hash-object", os.DevNull)
	files, err := r.Diff(ctx, base, head)
	return err == nil && !slices.ContainsFunc(files, func(f *File) bool { return f.Old.Exists() || f.New.Blob != empty })
}
