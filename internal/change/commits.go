package change

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Commit returns the commit that ref names in the checkout.
func (r *Repo) Commit(ctx context.Context, ref string) (string, error) {
	if _, seen := r.commits.Load(ref); seen {
		return ref, nil
	}
	sha, err := r.offline(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", explain(err, "%q is not a commit in this checkout: check the spelling, or fetch it", ref)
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
	return r.mergeBase(ctx, a, []string{b})
}

// mergeBase returns the best common ancestor of base and the merge of heads.
func (r *Repo) mergeBase(ctx context.Context, base string, heads []string) (string, error) {
	sha, err := r.git(ctx, append([]string{"merge-base", base}, heads...)...)
	if err != nil {
		return "", explain(err, "%.12s and %.12s share no history in this checkout: name another base, or run `git fetch --unshallow`", base, heads[0])
	}
	return sha, nil
}

// countCommits returns how many commits heads have that base lacks, or 0 if one of them is no commit.
func (r *Repo) countCommits(ctx context.Context, base string, heads ...string) int {
	out, _ := r.offline(ctx, slices.Concat([]string{"rev-list", "--count", "^" + base}, heads, []string{"--"})...)
	count, _ := strconv.Atoi(out)
	return count
}

// same reports whether head differs from base in nothing but new, empty files. A shell
// makes one of those for `review > report.json` before we start.
func (r *Repo) same(ctx context.Context, base, head string) bool {
	empty, _ := r.git(ctx, "hash-object", os.DevNull)
	files, err := r.Diff(ctx, base, head)
	return err == nil && !slices.ContainsFunc(files, func(f *File) bool { return f.Old.Exists() || f.New.Blob != empty })
}
