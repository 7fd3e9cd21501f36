package change

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/council-action/council-action/internal/text"
)

const (
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// Tree is the files of one commit. A symbolic link reads as the text of its
// target, and is never followed.
type Tree struct {
	repo  *Repo
	rev   string
	paths []string
	blobs map[string]string
}

// Tree lists the files of a commit or tree. The empty rev has none.
func (r *Repo) Tree(ctx context.Context, rev string) (*Tree, error) {
	t := &Tree{repo: r, rev: rev, blobs: map[string]string{}}
	if rev == "" {
		return t, nil
	}
	out, err := r.git(ctx, "ls-tree", "-r", "-z", "--full-tree", rev)
	if err != nil {
		return nil, err
	}
	for _, entry := range fields(out) {
		meta, path, _ := strings.Cut(entry, "\t") // mode, type, id
		if !strings.HasPrefix(meta, modeSubmodule) {
			t.paths = append(t.paths, path)
			t.blobs[path] = meta[strings.LastIndexByte(meta, ' ')+1:]
		}
	}
	return t, nil
}

// Paths returns every file's path.
func (t *Tree) Paths() []string { return t.paths }

// Blob returns the id of a file's content, or "" if there is no such file.
func (t *Tree) Blob(path string) string { return t.blobs[path] }

// Read returns a file's text. For a binary or oversized file, that is a line which says so.
func (t *Tree) Read(path string) (string, error) {
	id, ok := t.blobs[path]
	if !ok {
		return "", fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return t.repo.Text(id)
}

// Text is Tree.Read for a blob.
func (r *Repo) Text(id string) (string, error) {
	data, size, err := r.blobs.read(id)
	if err != nil {
		return "", err
	}
	if content := text.Decode(data); size <= maxFileBytes && !binary(content) {
		return showNULs(content), nil
	}
	return fmt.Sprintf("[%d bytes, binary or too large to show]\n", size), nil
}

// Prefetch gets the tree's files, and those that differ in base, in two requests if
// the checkout is a partial clone, which would otherwise fetch each as it is read.
func (t *Tree) Prefetch(ctx context.Context, base string) error {
	if promisor, _ := t.repo.git(ctx, "config", "--type=bool", "remote.origin.promisor"); promisor != "true" {
		return nil
	}
	empty, err := t.repo.mktree(ctx, "")
	for _, from := range []string{empty, base} {
		if err == nil && from != "" {
			_, err = t.repo.git(ctx, "diff-tree", "-r", "--shortstat", from, t.rev)
		}
	}
	return err
}

func (r *Repo) mktree(ctx context.Context, entries string) (string, error) {
	cmd := r.command(ctx, "mktree")
	cmd.Stdin = strings.NewReader(entries)
	return output(cmd)
}
