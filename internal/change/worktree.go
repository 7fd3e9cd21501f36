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

	"github.com/council-action/council-action/internal/text"
)

// localHead is a commit, or the working tree on top of one.
type localHead struct {
	// commit is empty before the first one.
	commit, tree string
	// merging holds the commits that an unfinished merge brings.
	merging []string
	// editedSubmodules hold edits that they have not committed, which tree cannot record.
	editedSubmodules []string
}

// parents returns the commits whose history the tree builds on.
func (h localHead) parents() []string { return append([]string{h.commit}, h.merging...) }

func (h localHead) warnings() (warnings []string) {
	for _, path := range h.editedSubmodules {
		warnings = append(warnings, fmt.Sprintf("The edits inside the submodule `%s` were not reviewed. Run the review in that folder.", text.QuoteName(path)))
	}
	return warnings
}

// selectHead returns ref, or the working tree if ref is empty.
func (r *Repo) selectHead(ctx context.Context, ref string) (h localHead, err error) {
	if ref != "" {
		h.commit, err = r.Commit(ctx, ref)
		h.tree = h.commit
		return h, err
	}
	h.commit, _ = r.Commit(ctx, "HEAD") // there is none before the first commit
	h.tree, err = r.workingTree(ctx)
	if err != nil {
		return h, err
	}
	if h.commit != "" && r.same(ctx, h.commit, h.tree) {
		h.tree = h.commit
	}
	h.merging, err = r.merging(ctx)
	if err != nil {
		return h, err
	}
	h.editedSubmodules, err = r.editedSubmodules(ctx)
	return h, err
}

// workingTree records the working tree, untracked files too, as a git tree.
// The user's index is left as it is.
func (r *Repo) workingTree(ctx context.Context) (string, error) {
	if err := r.copyIndex(ctx, "worktree"); err != nil {
		return "", err
	}
	add := []string{"add", "--all"}
	if sparse, _ := r.git(ctx, "config", "--type=bool", "core.sparseCheckout"); sparse == "true" {
		add = append(add, "--sparse") // else git refuses a file outside the cone
	}
	if _, err := output(r.indexed(ctx, "worktree", add...)); err != nil {
		return "", fmt.Errorf("the working tree cannot be read: have git ignore the path at fault, or review a commit with --head\n%w", err)
	}
	return output(r.indexed(ctx, "worktree", "write-tree"))
}

// editedSubmodules lists the submodules that still differ from the index that workingTree made.
func (r *Repo) editedSubmodules(ctx context.Context) (paths []string, err error) {
	cmd := r.indexed(ctx, "worktree", "diff-files", "-z", "--raw", "--no-renames", "--ignore-submodules=none")
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0") // else git refreshes each submodule's own index
	out, err := output(cmd)
	for entry := range slices.Chunk(fields(out), 2) { // the modes and ids, and the path
		if strings.HasPrefix(entry[0], ":"+modeSubmodule+" "+modeSubmodule) {
			paths = append(paths, entry[1])
		}
	}
	return paths, err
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
