package codex

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Flags is the text of `codex exec --help`. The general help does not list exec's flags.
type Flags string

// Offers reports whether `codex exec` takes a flag.
func (f Flags) Offers(flag string) bool { return strings.Contains(string(f), flag) }

// Flags asks Codex what `codex exec` takes.
func (i *Install) Flags(ctx context.Context, scratch string) (Flags, error) {
	help, err := i.probe(ctx, scratch, scratch, "exec", "--help")
	return Flags(help), err
}

// sandboxProbe tries to read inside the folder, read outside it, and write. Only the first may work.
const sandboxProbe = `read -r line <inside; echo "$line"; (read -r line <"$1" && echo "$line"; : >written) 2>/dev/null; true`

// Preflight proves the sandbox under the profile that reviews use, without a
// model. It is needed because a run whose sandbox cannot start still exits 0 with an answer.
func (i *Install) Preflight(ctx context.Context, scratch string, s Setup) error {
	s.Dir = filepath.Join(scratch, "work")
	home, outside := filepath.Join(scratch, "home"), filepath.Join(scratch, "outside")
	err := errors.Join(os.MkdirAll(s.Dir, 0o700), i.writeHome(home, s),
		os.WriteFile(filepath.Join(s.Dir, "inside"), []byte("inside\n"), 0o600), os.WriteFile(outside, []byte("outside\n"), 0o600))
	if err != nil {
		return err
	}
	out, err := i.probe(ctx, home, s.Dir, "sandbox", "--", "/bin/sh", "-c", sandboxProbe, "sh", outside)
	if err != nil {
		return fmt.Errorf("it cannot start (%w)", err)
	}
	if _, err := os.Stat(filepath.Join(s.Dir, "written")); err == nil {
		return errors.New("it let a command write")
	}
	if strings.TrimSpace(out) != "inside" {
		return fmt.Errorf("it should show a command one folder and nothing else, but the command read %q", out)
	}
	if !i.wrapped && i.Version == Pinned {
		if _, err := os.Stat(filepath.Join(i.files, "bin", "codex-code-mode-host")); err != nil {
			return fmt.Errorf("the model could run no command in it (%w)", err)
		}
	}
	return nil
}
