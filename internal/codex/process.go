package codex

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// passedOn is all that Codex gets of our environment.
var passedOn = strings.Fields(`PATH LANG
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	SSL_CERT_FILE SSL_CERT_DIR CODEX_CA_CERTIFICATE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE`)

func (i *Install) command(ctx context.Context, home, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, i.program, args...)
	cmd.Dir = dir
	// With its home below TMPDIR, Codex makes no helper links, and what it spills to disk goes with the home.
	cmd.Env = []string{"CODEX_HOME=" + home, "HOME=" + home, "TMPDIR=" + filepath.Dir(home)}
	if i.wrapped {
		cmd.Env = append(cmd.Env, "HOME="+os.Getenv("HOME"))
	}
	for _, name := range passedOn {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = processGroup()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// run waits for cmd, then ends whatever it left behind.
func run(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = cmd.Cancel() // the group is usually empty by now
	return err
}

// diagnostics is Codex's stderr without the warning that our temporary home always causes.
func diagnostics(stderr string) string {
	var kept strings.Builder
	for line := range strings.Lines(stderr) {
		if !strings.Contains(line, "could not create PATH aliases") {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}
