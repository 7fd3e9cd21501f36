package codex

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/council-action/council-action/internal/text"
)

// Call is one run of `codex exec`.
type Call struct {
	Setup
	Flags  Flags
	Prompt string
	// Schema is passed as --output-schema unless it is empty.
	Schema string
}

// Result is how a run ended. It holds no answer: the -o file keeps an earlier
// message when the last is empty, so the Stop hook is the only true source.
type Result struct {
	Stream
	ExitCode int
	Stderr   string
}

// Exec runs a call with home as its fresh Codex home. When ctx ends, so does the whole process group.
func (i *Install) Exec(ctx context.Context, home string, c Call) (Result, error) {
	if err := i.writeHome(home, c.Setup); err != nil {
		return Result{}, err
	}
	args := []string{"exec", "--json", "--skip-git-repo-check", "--ephemeral"}
	// Codex silently skips a hook that it has not been told to trust, and ours are the only ones in this home.
	for _, flag := range []string{"--dangerously-bypass-hook-trust", "--ignore-rules"} {
		if c.Flags.Offers(flag) {
			args = append(args, flag)
		}
	}
	if i.Version == Pinned {
		args = append(args, "--strict-config")
	}
	if c.Schema != "" {
		schema := filepath.Join(home, "schema.json")
		if err := os.WriteFile(schema, []byte(c.Schema), 0o600); err != nil {
			return Result{}, err
		}
		args = append(args, "--output-schema", schema)
	}
	events, err := os.Create(filepath.Join(home, "events.jsonl"))
	if err != nil {
		return Result{}, err
	}
	defer events.Close()

	var stderr strings.Builder
	cmd := i.command(ctx, home, c.Dir, append(args, "-o", filepath.Join(home, "last-message"), "-")...)
	cmd.Stdin = strings.NewReader(text.Escape(c.Prompt))
	cmd.Stdout = events
	cmd.Stderr = &stderr
	if c.Token != "" {
		cmd.Env = append(cmd.Env, "COUNCIL_RELAY_TOKEN="+c.Token)
	}
	var exit *exec.ExitError
	if err := run(cmd); err != nil && !errors.As(err, &exit) && !errors.Is(err, exec.ErrWaitDelay) {
		return Result{}, err
	}
	if _, err := events.Seek(0, 0); err != nil {
		return Result{}, err
	}
	return Result{Stream: readStream(events), ExitCode: cmd.ProcessState.ExitCode(), Stderr: diagnostics(stderr.String())}, nil
}
