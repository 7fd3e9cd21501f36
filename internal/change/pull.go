package change

import (
	"context"
	"fmt"
	"strings"
)

// selectPull gets a pull request from origin with git alone. base, if not empty, is a ref that replaces its own base.
func (r *Repo) selectPull(ctx context.Context, number int, base string) (s Selected, err error) {
	refs := fmt.Sprintf("refs/pull/%d/", number)
	s.Head, err = r.Fetch(ctx, refs+"head")
	if err != nil {
		return s, fmt.Errorf("pull request %d cannot be fetched: check its number, and that origin is the repository that it was opened in\n%w", number, err)
	}
	s.Tree = s.Head
	s.Policy, err = r.fetchDefault(ctx)
	if err != nil {
		return s, fmt.Errorf("origin's default branch cannot be fetched: %w", err)
	}

	target, err := r.pullTarget(ctx, base, refs+"merge", s.Commits)
	if err != nil {
		return s, err
	}
	if target == "" {
		target = s.Policy
		s.Notes = []string{fmt.Sprintf("Origin does not tell the base of pull request %d, so the default branch is taken. Use --base for another.", number)}
	} else if base == "" {
		s.Notes = []string{fmt.Sprintf("The base of pull request %d is taken from GitHub's test merge: %s. If its base was changed since, name the new one in --base.",
			number, r.describeTarget(ctx, target, s.Policy))}
	}

	s.Base, err = r.MergeBase(ctx, target, s.Head)
	if err != nil && r.Shallow(ctx) {
		if err = r.Unshallow(ctx, target, s.Head); err == nil {
			s.Base, err = r.MergeBase(ctx, target, s.Head)
		}
	}
	if err == nil && s.Base == s.Head && base == "" {
		s.Base, err = r.MergeBase(ctx, r.beforeMerge(ctx, s.Head, target), s.Head)
	}
	if s.Base == s.Head {
		s.Warnings = []string{fmt.Sprintf("The base already holds all of pull request %d, so nothing was reviewed. Name the commit before it in `--base`.", number)}
	}
	return s, err
}

// fetchDefault gets today's tip: against a stale one, the pull request would seem to hold other people's commits.
func (r *Repo) fetchDefault(ctx context.Context) (string, error) {
	if name, known := strings.CutPrefix(r.Default(ctx).Name, "origin/"); known {
		if tip, err := r.Fetch(ctx, "refs/heads/"+name); err == nil {
			return tip, nil
		}
	}
	return r.Fetch(ctx, "HEAD")
}

// pullTarget returns the tip of the branch that a pull request is for: base if given, else the first parent
// of GitHub's test merge. It is "" if there is no test merge, as for a pull request that is closed.
func (r *Repo) pullTarget(ctx context.Context, base, mergeRef string, pull Commits) (string, error) {
	if base != "" {
		return r.Commit(ctx, base)
	}
	merge, _ := r.Fetch(ctx, mergeRef)
	parents := r.Parents(ctx, merge)
	if len(parents) != 2 {
		return "", nil
	}
	target := parents[0]
	if _, err := r.Commit(ctx, target); err != nil { // a shallow checkout gets no parents
		return r.Fetch(ctx, target)
	}
	// A test merge is left as it was while there are conflicts, and the head may have taken in more of the branch since.
	if common, _ := r.MergeBase(ctx, target, pull.Policy); parents[1] != pull.Head && common == target {
		return pull.Policy, nil
	}
	return target, nil
}

// describeTarget names a commit with the branch of origin that it is on, as far as the checkout knows.
func (r *Repo) describeTarget(ctx context.Context, target, defaultTip string) string {
	if common, _ := r.MergeBase(ctx, target, defaultTip); common == target {
		if name := r.Default(ctx).Name; strings.HasPrefix(name, origin+"/") {
			return fmt.Sprintf("%.7s of %s", target, name)
		}
		return fmt.Sprintf("%.7s of the default branch", target)
	}
	if names, _ := r.git(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--points-at="+target, "refs/remotes/"+origin+"/"); names != "" {
		return fmt.Sprintf("%.7s of %s", target, strings.ReplaceAll(names, "\n", " and "))
	}
	return fmt.Sprintf("%.7s", target)
}

// beforeMerge returns a branch as it was before head was merged into it, or its tip if no merge commit says.
func (r *Repo) beforeMerge(ctx context.Context, head, tip string) string {
	merges, _ := r.git(ctx, "rev-list", "--first-parent", "--merges", "--parents", head+".."+tip)
	for line := range strings.Lines(merges) {
		if commits := strings.Fields(line); commits[2] == head {
			return commits[1]
		}
	}
	return tip
}
