package change

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/change/filetype"
)

const (
	// idsPerRequest bounds git's own work, which grows with its square. It also keeps
	// a request below the 1 MiB past which git sends it in chunks, which some servers refuse.
	idsPerRequest = 17_000
	// fewIDs is how many objects are quicker to look up than the whole checkout is to list.
	fewIDs = 2000
)

// findPromisor returns the remote that a partial clone gets its missing objects from, or "" for a whole clone.
func (r *Repo) findPromisor(ctx context.Context) string {
	out, _ := r.git(ctx, "config", "--type=bool", "--get-regexp", `^remote\..*\.promisor$`) // it fails if there is none
	var remote string
	for line := range strings.SplitSeq(out, "\n") {
		if key, ok := strings.CutSuffix(line, ".promisor true"); ok && remote != origin {
			remote = strings.TrimPrefix(key, "remote.")
		}
	}
	return remote
}

// prefetch gets those of the blobs that a partial clone lacks. Git would make a request for each as it is read.
func (r *Repo) prefetch(ctx context.Context, ids []string) error {
	if r.promisor == "" || len(ids) == 0 {
		return nil
	}
	missing, err := r.missing(ctx, ids)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(missing, idsPerRequest) {
		// If told of a commit that we have, origin would assume that we have its files.
		err := r.fetch(ctx, r.promisor, some, []string{"--filter=blob:none", "--no-write-fetch-head"}, Setting{"fetch.negotiationAlgorithm", "noop"})
		if err != nil {
			return fmt.Errorf("this partial clone lacks %d files, and they cannot be fetched: %w", len(missing), err)
		}
	}
	return nil
}

// missing returns the ids that the checkout lacks, each once. Neither of its commands fetches.
func (r *Repo) missing(ctx context.Context, ids []string) ([]string, error) {
	cmd := r.command(ctx, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
	if len(ids) <= fewIDs {
		cmd = r.command(ctx, "rev-list", "--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any", "--stdin")
		cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	}
	lacks := make(map[string]bool, len(ids))
	for _, id := range ids {
		lacks[id] = true
	}
	if err := eachRecord(cmd, '\n', func(present string) { delete(lacks, present) }); err != nil {
		return nil, err
	}
	var missing []string
	for _, id := range ids {
		if lacks[id] {
			missing, lacks[id] = append(missing, id), false
		}
	}
	return missing, nil
}

// prefetchRules gets the files that a review's rules usually come from. It only saves requests:
// any file that it leaves out or fails to get is fetched when it is read.
func (t *Tree) prefetchRules(ctx context.Context) {
	if t.repo.promisor == "" {
		return
	}
	names := strings.Fields("REVIEW.md AGENTS.md CLAUDE.md BUGBOT.md")
	prefixes := strings.Fields(".gitleaks .coderabbit .github/council .github/copilot-instructions .github/instructions/")
	var ids []string
	for _, file := range t.paths {
		starts := func(prefix string) bool { return strings.HasPrefix(file, prefix) }
		if slices.Contains(names, path.Base(file)) || slices.ContainsFunc(prefixes, starts) && !filetype.Media(file) {
			ids = append(ids, t.blobs[file])
		}
	}
	_ = t.repo.prefetch(ctx, ids)
}
