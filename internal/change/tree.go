package change

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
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
	links map[string]bool
}

// Tree lists the files of a commit or tree. The empty rev has none.
func (r *Repo) Tree(ctx context.Context, rev string) (*Tree, error) {
	if begun, ok := r.listings.LoadAndDelete(rev); ok {
		return begun.(listing)()
	}
	return r.list(ctx, rev)
}

// listing waits for a tree that is being listed.
type listing func() (*Tree, error)

// ListAhead begins what Tree does for those of commits that the checkout has, so that it goes on while others are fetched.
func (r *Repo) ListAhead(ctx context.Context, commits ...string) {
	if r.promisor != "" { // listing could fetch too, and two fetches at once can fail on each other's locks
		return
	}
	for _, commit := range commits {
		if !objectID.MatchString(commit) || !r.has(ctx, commit) {
			continue
		}
		var wait listing = sync.OnceValues(func() (*Tree, error) { return r.list(ctx, commit) })
		if _, begun := r.listings.LoadOrStore(commit, wait); !begun {
			go wait() //nolint:errcheck // Tree asks again
		}
	}
}

func (r *Repo) list(ctx context.Context, rev string) (*Tree, error) {
	t := &Tree{repo: r, rev: rev, links: map[string]bool{}}
	if rev == "" {
		return t, nil
	}
	out, err := r.git(ctx, "ls-tree", "-r", "-z", "--full-tree", rev)
	if err != nil {
		return nil, err
	}
	count := strings.Count(out, "\x00")
	t.paths, t.blobs = make([]string, 0, count), make(map[string]string, count)
	for entry := range strings.SplitSeq(out, "\x00") {
		if path, id, isFile := parseEntry(entry); isFile {
			t.paths, t.blobs[path] = append(t.paths, path), id
			if strings.HasPrefix(entry, modeLink) {
				t.links[path] = true
			}
		}
	}
	return t, nil
}

// parseEntry reads a line of ls-tree: mode, type, id, a tab and the path.
func parseEntry(entry string) (path, id string, isFile bool) {
	meta, path, _ := strings.Cut(entry, "\t")
	_, id, isFile = strings.Cut(meta, " blob ")
	return path, id, isFile
}

// Link reports whether a file is a symbolic link.
func (t *Tree) Link(path string) bool { return t.links[path] }

// Paths returns every file's path, in order.
func (t *Tree) Paths() []string { return t.paths }

// Blob returns the id of a file's content, or "" if there is no such file.
func (t *Tree) Blob(path string) string { return t.blobs[path] }

// Read returns a file's text. For a binary or oversized file, that is a line which says so.
// Bytes that are not UTF-8 stay as they are.
func (t *Tree) Read(path string) (string, error) {
	id, ok := t.blobs[path]
	if !ok {
		return "", fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	data, size, err := t.repo.blobs.read(id)
	if err != nil {
		return "", err
	}
	return rawText(path, data, size), nil
}

// pathsPerCommand keeps a command line within the system's limit.
const pathsPerCommand = 200

// indexAttributes makes index hold those of rev's .gitattributes files that can apply to paths, and nothing else.
func (r *Repo) indexAttributes(ctx context.Context, index, rev string, paths []string) error {
	wanted := map[string]bool{".gitattributes": true}
	for _, file := range paths {
		for dir := path.Dir(file); filepath.IsLocal(dir) && dir != "." && !wanted[dir+"/.gitattributes"]; dir = path.Dir(dir) {
			wanted[dir+"/.gitattributes"] = true
		}
	}
	var entries strings.Builder
	var ids []string
	for some := range slices.Chunk(slices.Sorted(maps.Keys(wanted)), pathsPerCommand) {
		out, err := r.git(ctx, append([]string{"ls-tree", "-z", "--full-tree", rev, "--"}, some...)...)
		if err != nil {
			return err
		}
		for _, entry := range fields(out) {
			if file, id, isFile := parseEntry(entry); isFile && wanted[file] {
				entries.WriteString(entry + "\x00")
				ids = append(ids, id)
			}
		}
	}
	if err := os.RemoveAll(filepath.Join(r.scratch, index)); err != nil || len(ids) == 0 {
		return err
	}
	if err := r.prefetch(ctx, ids); err != nil {
		return err
	}
	cmd := r.indexed(ctx, index, "update-index", "-z", "--index-info")
	cmd.Stdin = strings.NewReader(entries.String())
	_, err := output(cmd)
	return err
}

func (r *Repo) mktree(ctx context.Context, entries string) (string, error) {
	cmd := r.command(ctx, "mktree")
	cmd.Stdin = strings.NewReader(entries)
	return output(cmd)
}
