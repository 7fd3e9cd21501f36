package codex

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// CertificateVariables name files or folders of certificates to trust.
var CertificateVariables = strings.Fields("CODEX_CA_CERTIFICATE SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE")

// passedOn, with NO_PROXY, is all that Codex gets of our environment.
var passedOn = append(strings.Fields("PATH LANG HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy"), CertificateVariables...)

func (i *Install) command(ctx context.Context, home, dir string, args ...string) *exec.Cmd {
	return i.process(ctx, home, dir, i.program, args...)
}

// process runs a program in the environment that Codex gets, and hands on to its hooks.
func (i *Install) process(ctx context.Context, home, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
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
	// Codex would otherwise ask a proxy for the relay.
	direct := strings.TrimPrefix(cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))+",127.0.0.1", ",")
	cmd.Env = append(cmd.Env, "NO_PROXY="+direct, "no_proxy="+direct)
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
