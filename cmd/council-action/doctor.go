package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/runfolder"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "Test Codex, the sign-in, the sandbox and the hooks", Args: cobra.NoArgs,
		Long: `Test everything that a review needs, then make one tiny real delegation with
the call that reviews make, for each model that the policy uses. Each costs a
few thousand tokens.`,
		Example: `  council-action doctor
  council-action doctor --base-url http://localhost:11434/v1 --model gpt-oss:20b`,
	}
	given := addSettings(cmd, "base-url model effort config extends")
	cmd.Run = a.does(func(ctx context.Context, _ []string) (exitCode, error) {
		settings, err := settingsHere(ctx, given)
		if err != nil {
			return 0, err
		}
		return a.doctor(ctx, settings)
	})
	return cmd
}

// settingsHere includes the policy's model and effort, if this is a checkout.
func settingsHere(ctx context.Context, given policy.Values) (policy.Settings, error) {
	repo, err := change.Open(ctx, ".")
	if err != nil {
		settings, err := policy.Resolve(given)
		return settings, policy.Usage(err)
	}
	defer repo.Close()
	subject, err := review.Read(ctx, repo, change.Commits{Policy: repo.DefaultBranch(ctx)}, localPolicy(given))
	if err != nil {
		return policy.Settings{}, err
	}
	return subject.Settings, nil
}

// diagnose tests each model and effort that a review would use. Only the delegation's line differs among them.
func diagnose(ctx context.Context, runner *delegate.Runner, s policy.Settings) (checks []delegate.Check) {
	tried := map[[2]string]bool{}
	for _, role := range s.Roles() {
		model, effort := s.ModelFor(role)
		if tried[[2]string{model, effort}] {
			continue
		}
		tried[[2]string{model, effort}] = true
		for _, c := range runner.Diagnose(ctx, model, effort) {
			if !slices.Contains(checks, c) {
				checks = append(checks, c)
			}
		}
	}
	return checks
}

func (a *app) doctor(ctx context.Context, s policy.Settings) (exitCode, error) {
	dir, err := os.MkdirTemp("", "council-doctor-")
	if err != nil {
		return 0, err
	}
	defer os.Remove(dir) // it stays if it holds a log
	cfg := localAccess()
	cfg.BaseURL, cfg.LogPath = s.BaseURL, filepath.Join(dir, runfolder.Log)
	runner, err := newRunner(ctx, cfg)
	if err != nil {
		return 0, err
	}
	defer runner.Close()

	checks := diagnose(ctx, runner, s)
	for _, c := range checks {
		mark := "ok"
		if c.Failed {
			mark = "FAIL"
		}
		fmt.Fprintf(a.out, "%-5s %-18s %s\n", mark, c.Name, annotate.Printable(strings.TrimSpace(c.Detail)))
	}
	if _, err := os.Stat(cfg.LogPath); err == nil {
		fmt.Fprintf(a.out, "\nRaw output: %s\n", cfg.LogPath)
	}
	return exitUnless(!slices.ContainsFunc(checks, func(c delegate.Check) bool { return c.Failed })), nil
}
