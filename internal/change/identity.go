package change

import (
	"cmp"
	"context"
	"net/url"
	"strings"
)

// Identity is the same for every clone of a repository: origin's address, without a token that may change. With no origin, it is the checkout's folder.
func (r *Repo) Identity(ctx context.Context) string {
	address, _ := r.git(ctx, "config", "remote.origin.url")
	if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
		parsed.User = nil
		address = parsed.String()
	}
	if strings.HasPrefix(address, ".") { // it means something else in each checkout
		return r.Root
	}
	return cmp.Or(address, r.Root)
}

// BranchOf returns the branch or tag that ref names, or with no ref the branch that is checked out. It is empty for a bare commit.
func (r *Repo) BranchOf(ctx context.Context, ref string) string {
	if ref == "" {
		name, _ := r.git(ctx, "symbolic-ref", "--quiet", "HEAD") // it has a name before it has a commit
		return name
	}
	name, _ := r.offline(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", ref)
	if name == "HEAD" {
		return ""
	}
	return name
}
