// Package rig sets the real binary, real git and real Codex between the
// stand-ins, for tests, the demo and the benchmarks.
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// T is the part of testing.TB that the rig needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Must stops at an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// TempDir makes a folder that is removed at the end. Its path is short and has no links.
func TempDir(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "rig-")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	dir, err = filepath.EvalSymlinks(dir)
	Must(t, err)
	return dir
}

// Files maps paths to their content, to Deleted, or to a Link.
type Files map[string]string

// Deleted removes a file.
const Deleted = "\x00deleted"

const linkMark = "\x00link to "

// Link is a symbolic link.
func Link(target string) string { return linkMark + target }

// Lines makes count distinct lines of code.
func Lines(name string, count int) string {
	var b strings.Builder
	for n := 1; n <= count; n++ {
		fmt.Fprintf(&b, "  const %s_%d = compute(%d);\n", name, n, n)
	}
	return b.String()
}

// Many makes count files, ten to a folder.
func Many(count, lines int) Files {
	files := Files{}
	for n := range count {
		files[fmt.Sprintf("pkg%d/unit%d.ts", n/10, n)] = Lines(fmt.Sprint("u", n), lines)
	}
	return files
}

// Repo is a git repository with a working tree.
type Repo struct {
	t   T
	Dir string
}

// NewRepo makes an empty repository on the branch main.
func NewRepo(t T) *Repo {
	r := &Repo{t, TempDir(t)}
	r.Git("init", "--quiet", "--initial-branch=main")
	return r
}

// date is that of every commit, so that the same steps give the same ids.
const date = "2026-03-02T09:00:00Z"

// Git runs git with no configuration but the repository's.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := r.command(args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, stderr.String())
	}
	return strings.TrimSpace(string(out))
}

func (r *Repo) command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"-c", "user.name=rig", "-c", "user.email=rig@example.com", "-c", "gc.auto=0"}, args...)...)
	cmd.Dir, cmd.Env = r.Dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
	return cmd
}

// Write changes the working tree.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for name, content := range files {
		path := filepath.Join(r.Dir, name)
		Must(r.t, os.RemoveAll(path))
		Must(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, linkMark); isLink {
			Must(r.t, os.Symlink(target, path))
		} else if content != Deleted {
			Must(r.t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// Commit commits files on the current branch, and returns the commit.
func (r *Repo) Commit(files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all", "--force")
	r.Git("commit", "--quiet", "--allow-empty", "--message", "Change")
	return r.Git("rev-parse", "HEAD")
}
