// Package change reads a change from git: the commits, the files that differ,
// their text and their hunks. It uses plumbing commands with explicit options,
// so neither a user's git configuration nor a change's attributes alter what it sees.
package change

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Setting is a git configuration value for our own git commands.
type Setting struct{ Key, Value string }

// Repo is a git checkout. Objects that we create go to a scratch folder, not into it.
type Repo struct {
	// Root is the top of the working tree.
	Root    string
	env     []string
	scratch string
	blobs   *blobReader
}

// Open finds the checkout that holds dir.
func Open(ctx context.Context, dir string, settings ...Setting) (*Repo, error) {
	r := &Repo{Root: dir, env: environment(settings)}
	out, err := r.git(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-path", "objects")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on PATH: install git 2.31 or later")
	} else if err != nil {
		return nil, fmt.Errorf("no git checkout here (%w): run inside one, or in a workflow after actions/checkout", err)
	}
	root, objects, _ := strings.Cut(out, "\n")
	if r.scratch, err = os.MkdirTemp("", "council-git-"); err != nil {
		return nil, err
	}
	r.Root = root
	info := filepath.Join(r.scratch, "objects", "info")
	err = errors.Join(os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "alternates"), []byte(objects+"\n"), 0o600))
	if err != nil {
		r.Close()
		return nil, err
	}
	r.env = append(r.env, "GIT_OBJECT_DIRECTORY="+filepath.Dir(info))
	r.blobs = &blobReader{repo: r}
	return r, nil
}

// Close removes the scratch folder.
func (r *Repo) Close() {
	if r.blobs != nil {
		r.blobs.close()
	}
	_ = os.RemoveAll(r.scratch)
}

func environment(settings []Setting) []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return name == "GIT_DIFF_OPTS" || strings.HasSuffix(name, "_PATHSPECS")
	})
	settings = append(settings,
		Setting{"diff.suppressBlankEmpty", "false"}, Setting{"core.safecrlf", "false"},
		Setting{"core.splitIndex", "false"}, Setting{"core.hooksPath", os.DevNull})
	var n int
	_, _ = fmt.Sscan(os.Getenv("GIT_CONFIG_COUNT"), &n) // ours go after any that the user set this way
	for _, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, s.Key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, s.Value))
		n++
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", n),
		"GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.Root, slices.Clone(r.env), time.Second
	return cmd
}

// indexed is command with an index file of our own.
func (r *Repo) indexed(ctx context.Context, index string, args ...string) *exec.Cmd {
	cmd := r.command(ctx, args...)
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(r.scratch, index))
	return cmd
}

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return output(r.command(ctx, args...))
}

func output(cmd *exec.Cmd) (string, error) {
	var stdout strings.Builder
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if cause, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n"); cause != "" {
			return "", fmt.Errorf("git %s: %s", cmd.Args[1], cause)
		}
		return "", fmt.Errorf("git %s: %w", cmd.Args[1], err)
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

// fields splits the output of a command that was given -z.
func fields(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}
