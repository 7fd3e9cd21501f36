package change

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	origin       = "origin"
	fetchTimeout = 10 * time.Minute
	// maxFetched is how many of our own fetches a later one builds on.
	maxFetched = 16
)

var objectID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Fetch gets refs or commits from origin, and returns the commit of the first. It asks for no commit
// that the checkout has, moves no ref, and never makes a full checkout shallow.
func (r *Repo) Fetch(ctx context.Context, refs ...string) (string, error) {
	r.fetching.Lock()
	defer r.fetching.Unlock()
	wanted := slices.DeleteFunc(slices.Clone(refs), func(ref string) bool { return objectID.MatchString(ref) && r.has(ctx, ref) })
	if len(wanted) > 0 {
		var options []string
		if r.Shallow(ctx) {
			// A smaller depth would cut the history that the caller checked out.
			depth, _ := r.git(ctx, "rev-list", "--count", "--first-parent", "HEAD")
			options = []string{"--depth=" + cmp.Or(depth, "1")}
		}
		if err := r.fetchCommits(ctx, wanted, options); err != nil {
			return "", err
		}
	}
	if len(refs) > 0 && objectID.MatchString(refs[0]) {
		return r.Commit(ctx, refs[0])
	}
	return r.Commit(ctx, "FETCH_HEAD")
}

// Unshallow gets the whole history of commits.
func (r *Repo) Unshallow(ctx context.Context, commits ...string) error {
	r.fetching.Lock()
	defer r.fetching.Unlock()
	return r.fetchCommits(ctx, commits, []string{"--unshallow"})
}

func (r *Repo) has(ctx context.Context, commit string) bool {
	_, err := r.Commit(ctx, commit)
	return err == nil
}

func (r *Repo) fetchCommits(ctx context.Context, refs, options []string) error {
	for _, ref := range refs {
		if strings.ContainsAny(ref, ":*\n") { // as a refspec, it would write to a local ref
			return fmt.Errorf("%q is not a branch, tag or commit", ref)
		}
	}
	// Git tells origin only of commits that have a ref, and gets again whatever lies under the others.
	tips := append([]string{"refs/*"}, r.fetched...)
	if r.has(ctx, "HEAD") {
		tips = append(tips, "HEAD")
	}
	for _, tip := range tips {
		options = append(options, "--negotiation-tip="+tip)
	}
	if r.promisor == origin {
		options = append(options, "--filter=blob:none") // under a filter of trees, each would come later, and whole
	}
	if err := r.fetch(ctx, origin, refs, options); err != nil {
		return err
	}
	if first, err := r.Commit(ctx, "FETCH_HEAD"); err == nil {
		r.fetched = append(r.fetched, first)
	}
	r.fetched = append(r.fetched, slices.DeleteFunc(slices.Clone(refs), func(ref string) bool { return !objectID.MatchString(ref) })...)
	r.fetched = r.fetched[max(len(r.fetched)-maxFetched, 0):]
	return nil
}

func (r *Repo) fetch(ctx context.Context, remote string, wanted, options []string, settings ...Setting) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var args []string
	for _, s := range settings {
		args = append(args, "-c", s.Key+"="+s.Value)
	}
	cmd := r.command(ctx, slices.Concat(args,
		[]string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-auto-gc", "--refmap=", "--stdin"},
		options, []string{"--", remote})...)
	cmd.Stdin = strings.NewReader(strings.Join(wanted, "\n") + "\n")
	// A fetch records shallow commits in the checkout, so their objects must stay there too.
	cmd.Env = slices.DeleteFunc(cmd.Env, func(v string) bool { return strings.HasPrefix(v, "GIT_OBJECT_DIRECTORY=") })
	_, err := output(cmd)
	return err
}
