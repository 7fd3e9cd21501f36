package rig

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/council-action/council-action/scorecard"
)

// Run is one process. Its fields but Cmd and Checkout are set by Wait.
type Run struct {
	Cmd      *exec.Cmd
	Checkout *Repo
	Code     int
	Took     time.Duration
	// Log is Stdout and then standard error.
	Stdout, Log string
	// Summary and Outputs are what it gave the runner.
	Summary string
	Outputs Vars

	t              T
	env            Vars
	started        time.Time
	stdout, stderr strings.Builder
}

// Stdin is the key in Spawn's env of what the process reads.
const Stdin = "RIG_STDIN"

// Spawn starts a program in a checkout.
func (w *World) Spawn(checkout *Repo, env Vars, program string, args ...string) *Run {
	w.t.Helper()
	r := &Run{Cmd: exec.Command(program, args...), Checkout: checkout, t: w.t, env: env, started: time.Now()}
	r.Cmd.Dir = checkout.Dir
	r.Cmd.Env = w.Environ(env)
	r.Cmd.Stdout = &r.stdout
	r.Cmd.Stderr = &r.stderr
	r.Cmd.Stdin = strings.NewReader(env[Stdin])
	Must(w.t, r.Cmd.Start())
	w.t.Cleanup(func() { _ = r.Cmd.Process.Kill() })
	return r
}

// Wait waits for the process to end.
func (r *Run) Wait() *Run {
	r.t.Helper()
	if err := r.Cmd.Wait(); !errors.As(err, new(*exec.ExitError)) {
		Must(r.t, err)
	}
	r.Took, r.Code = time.Since(r.started), r.Cmd.ProcessState.ExitCode()
	r.Stdout = r.stdout.String()
	r.Log = r.stdout.String() + r.stderr.String()
	r.Outputs = Vars{}
	summary, _ := os.ReadFile(r.env["GITHUB_STEP_SUMMARY"]) // outside a job there is neither
	outputs, _ := os.ReadFile(r.env["GITHUB_OUTPUT"])
	r.Summary = string(summary)
	for line := range strings.Lines(string(outputs)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		r.Outputs[name] = value
	}
	return r
}

// Report returns the report of a job, or of `review --format json`.
func (r *Run) Report() *scorecard.Report {
	r.t.Helper()
	data, err := os.ReadFile(r.Outputs["report"])
	if err != nil {
		data = []byte(r.Stdout)
	}
	report := &scorecard.Report{}
	if err := json.Unmarshal(data, report); err != nil {
		r.t.Fatalf("exit code %d and no report:\n%s", r.Code, r.Log)
	}
	return report
}
