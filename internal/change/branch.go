package change

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/text"
)

// upstream is the usual name for the remote that a fork was made from.
const upstream = "upstream"

// Branch is a branch as the checkout knows it.
type Branch struct {
	// Name is as a user would type it, such as origin/main.
	Name, Tip string
}

// Default returns the default branch. If there is none, its Name is empty and its Tip is HEAD, or "" before the first commit.
func (r *Repo) Default(ctx context.Context) Branch {
	likeliest := strings.Fields(`remotes/origin/HEAD remotes/origin/main remotes/origin/master heads/main heads/master heads/trunk heads/develop
		remotes/upstream/HEAD remotes/origin/trunk remotes/origin/develop remotes/upstream/main remotes/upstream/master remotes/upstream/trunk remotes/upstream/develop`)
	if branch := r.firstBranch(ctx, "refs/", likeliest); branch.Name != "" {
		return branch
	}
	head, _ := r.Commit(ctx, "HEAD")
	return Branch{Tip: head}
}

// DefaultBranch returns the tip of the default branch whose policy applies to the checkout's HEAD.
func (r *Repo) DefaultBranch(ctx context.Context) string {
	branch, _ := r.nearestDefault(ctx, "HEAD")
	return branch.Tip
}

// firstBranch returns the first of names that exists under prefix, or the zero Branch.
func (r *Repo) firstBranch(ctx context.Context, prefix string, names []string) Branch {
	for _, name := range names {
		if tip, err := r.Commit(ctx, prefix+name); err == nil {
			full, _ := r.git(ctx, "rev-parse", "--symbolic-full-name", prefix+name) // it has just been found
			return Branch{strings.TrimPrefix(strings.TrimPrefix(full, "refs/heads/"), "refs/remotes/"), tip}
		}
	}
	return Branch{}
}

// nearestDefault chooses between Default and upstream's default branch, by the merge base that is nearest to heads.
// A pull request would go to that branch, so its policy applies too. passedOver is zero if there was no choice.
func (r *Repo) nearestDefault(ctx context.Context, heads ...string) (nearest, passedOver Branch) {
	own := r.Default(ctx)
	// `git remote add` records no HEAD. A fork starts with the default branch of its source.
	names := []string{"HEAD", strings.TrimPrefix(own.Name, origin+"/"), "main", "master", "trunk", "develop"}
	if own.Name == "" || !r.hasRemote(ctx, upstream) {
		return own, Branch{}
	}
	source := r.firstBranch(ctx, "refs/remotes/"+upstream+"/", names)
	if source.Name == "" || source.Name == own.Name {
		return own, Branch{}
	}
	if r.countCommits(ctx, source.Tip, heads...) < r.countCommits(ctx, own.Tip, heads...) {
		return source, own
	}
	return own, source
}

func (r *Repo) hasRemote(ctx context.Context, remote string) bool {
	ref, _ := r.git(ctx, "for-each-ref", "--count=1", "refs/remotes/"+remote+"/")
	return ref != ""
}

// policyNote says whose policy applies, if it is not the usual branch's.
func policyNote(nearest, passedOver Branch) []string {
	if passedOver.Name == "" || !strings.HasPrefix(nearest.Name, upstream+"/") {
		return nil
	}
	return []string{fmt.Sprintf("The policy is that of %s, which has a nearer merge base than %s.", nearest.Name, passedOver.Name)}
}

// staleBase warns if base names a local branch that is behind its remote.
func (r *Repo) staleBase(ctx context.Context, base string) (warnings []string) {
	name := strings.TrimPrefix(strings.TrimPrefix(base, "refs/"), "heads/")
	if name == "" || !r.has(ctx, "refs/heads/"+name) {
		return nil
	}
	remotes := []string{origin, upstream}
	if tracked, err := r.git(ctx, "config", "branch."+name+".remote"); err == nil && !slices.Contains(remotes, tracked) {
		remotes = append(remotes, tracked)
	}
	for _, remote := range remotes {
		theirs := remote + "/" + name
		if behind := r.countCommits(ctx, "refs/heads/"+name, "refs/remotes/"+theirs); behind > 0 {
			warnings = append(warnings, fmt.Sprintf("The local `%s` is %s behind `%s`, so the review may cover other people's work. Use `--base %[3]s`.",
				name, text.Count(behind, "commit"), theirs))
		}
	}
	return warnings
}
