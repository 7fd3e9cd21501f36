// Package codex runs the Codex CLI in a locked-down setup, and reads what it prints.
package codex

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

//go:embed VERSION
var pinnedFile string

// Pinned is the version that the tests run. The action and the Makefile read the same file.
var Pinned = strings.TrimSpace(pinnedFile)

// probeTimeout bounds each call to Codex that involves no model.
const probeTimeout = 30 * time.Second

// ErrNotInstalled means that there is no codex on PATH.
var ErrNotInstalled = errors.New("no `codex` on PATH")

// Install is a Codex on this machine.
type Install struct {
	Version string
	// program is what we start. wrapped says that it is a script, which may need the user's HOME.
	program string
	wrapped bool
	// files is the folder or file that the sandbox must be able to read to start Codex's helper.
	files string
}

// Find returns the codex on PATH. scratch is a folder that it may write to.
func Find(ctx context.Context, scratch string) (*Install, error) {
	program, err := exec.LookPath("codex")
	if err != nil {
		return nil, ErrNotInstalled
	}
	program, err = filepath.Abs(program)
	if err != nil {
		return nil, err
	}
	i := &Install{program: program, wrapped: true}
	resolved, err := filepath.EvalSymlinks(program)
	if err != nil {
		return nil, err
	}
	i.files = resolved
	if folder := packageFolder(resolved); folder != "" {
		// Starting the native program spares each call the start of Node.
		i.program = filepath.Join(folder, "bin", "codex")
		i.files = folder
		i.wrapped = false
	}
	out, err := i.probe(ctx, scratch, scratch, "--version")
	words := strings.Fields(out)
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("`%s --version` failed: %w", program, errors.Join(err, errors.New("reinstall Codex")))
	}
	i.Version = words[len(words)-1]
	if i.wrapped {
		i.findWrapped(ctx, scratch)
	}
	return i, nil
}

// packageFolder returns the folder of Codex's own package, given its native program or npm's launcher.
func packageFolder(program string) string {
	root := filepath.Dir(filepath.Dir(program))
	candidates := []string{root}
	if filepath.Base(program) == "codex.js" {
		name := "codex-" + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
		target := strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH) +
			map[string]string{"linux": "-unknown-linux-musl", "darwin": "-apple-darwin"}[runtime.GOOS]
		candidates = []string{
			filepath.Join(root, "node_modules", "@openai", name, "vendor", target),
			filepath.Join(root, "..", name, "vendor", target),
			filepath.Join(root, "vendor", target),
		}
	}
	for _, folder := range candidates {
		if _, err := os.Stat(filepath.Join(folder, "codex-package.json")); err == nil {
			folder, _ = filepath.EvalSymlinks(folder)
			return folder
		}
	}
	return ""
}

// findWrapped learns where a version manager's shim leads: Codex puts a folder
// of its package on the PATH of every command that it runs.
func (i *Install) findWrapped(ctx context.Context, scratch string) {
	out, _ := i.probe(ctx, scratch, scratch, "sandbox", "--", "/bin/sh", "-c", `echo "$PATH"`) // Preflight reports any failure
	for _, dir := range filepath.SplitList(strings.TrimSpace(out)) {
		if filepath.Base(dir) == "codex-path" {
			i.files = filepath.Dir(dir)
			return
		}
	}
}

// probe runs a short Codex command, and returns its standard output.
func (i *Install) probe(ctx context.Context, home, dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := i.command(ctx, home, dir, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := run(cmd); err != nil {
		return stdout.String(), fmt.Errorf("%w: %s", err, diagnostics(stderr.String()))
	}
	return stdout.String(), nil
}
