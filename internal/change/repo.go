// Package change reads a change from git: the commits, the files that differ,
// their text and their hunks. It uses plumbing commands with explicit options,
// so neither a user's git configuration nor a change's attributes alter what it sees.
package change

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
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
	// promisor is the remote that has what a partial clone lacks.
	promisor string
	// trusted is the default branch's tree as last listed, which many changes share.
	trusted atomic.Pointer[Tree]
	// listings holds, by commit, each listing that ListAhead began and Tree has not yet taken.
	listings sync.Map

	// commits holds the ids that git has confirmed. A run asks about the same few a dozen times.
	commits sync.Map

	// fetching guards FETCH_HEAD, and fetched: the last few commits that we got, which no ref names.
	fetching sync.Mutex
	fetched  []string
}

// Open finds the checkout that holds dir.
func Open(ctx context.Context, dir string, settings ...Setting) (*Repo, error) {
	r := &Repo{Root: dir, env: environment(settings)}
	out, err := r.git(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-path", "objects")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on PATH: install git 2.31 or later")
	} else if err != nil {
		return nil, fmt.Errorf("no git checkout here: run inside one, or in a workflow after actions/checkout\n%w", err)
	}
	root, objects, _ := strings.Cut(out, "\n")
	r.scratch, err = os.MkdirTemp("", "council-git-")
	if err != nil {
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
	r.blobs, r.promisor = newBlobReader(ctx, r), r.findPromisor(ctx)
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
		// No child process has the model's key, which can also be in an input's URL.
		holdsKey := name == "OPENAI_API_KEY" || name == "CODEX_API_KEY" || name == "OPENAI_BASE_URL" || strings.HasPrefix(name, "INPUT_")
		return holdsKey || name == "GIT_DIFF_OPTS" || strings.HasSuffix(name, "_PATHSPECS")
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
	cmd.Dir = r.Root
	cmd.Env = slices.Clone(r.env)
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // git then removes its lock files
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

// offline is git with no fetch of a missing object. For a commit, a partial clone would get its whole history.
func (r *Repo) offline(ctx context.Context, args ...string) (string, error) {
	cmd := r.command(ctx, args...)
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1")
	return output(cmd)
}

// output is rawOutput without the last line's end.
func output(cmd *exec.Cmd) (string, error) {
	out, err := rawOutput(cmd)
	return strings.TrimSuffix(string(out), "\n"), err
}

func rawOutput(cmd *exec.Cmd) ([]byte, error) {
	var stdout, stderr bytes.Buffer // a strings.Builder grows by a quarter at a time, and so copies a large listing five times over
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return nil, newFailure(cmd, stderr.String(), err)
	}
	return stdout.Bytes(), nil
}

// eachRecord runs a command whose output is too long to hold, and visits each record of it without its terminator.
func eachRecord(cmd *exec.Cmd, terminator byte, visit func(record string)) error {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	records := bufio.NewReader(out)
	for {
		record, err := records.ReadString(terminator)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return errors.Join(err, cmd.Wait())
		}
		visit(record[:len(record)-1])
	}
	if err := cmd.Wait(); err != nil {
		return newFailure(cmd, stderr.String(), err)
	}
	return nil
}

// fields splits the output of a command that was given -z.
func fields(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}
