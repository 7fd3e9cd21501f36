package local

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/runfolder"
)

// Doctor tests all that a review needs, and reports whether all is well.
func (t Terminal) Doctor(ctx context.Context, given policy.Values) (passed bool, _ error) {
	s, err := settingsHere(ctx, given)
	if err != nil {
		return false, err
	}
	dir, err := os.MkdirTemp("", "council-doctor-")
	if err != nil {
		return false, err
	}
	defer os.Remove(dir) // it stays if it holds a log
	cfg := access(s)
	cfg.LogPath = filepath.Join(dir, runfolder.Log)
	runner, err := review.NewRunner(ctx, cfg)
	if err != nil {
		return false, err
	}
	defer runner.Close()

	checks := diagnose(ctx, runner, s)
	for _, c := range checks {
		mark := "ok"
		if c.Failed {
			mark = "FAIL"
		}
		fmt.Fprintf(t.Out, "%-5s %-18s %s\n", mark, c.Name, annotate.Printable(strings.TrimSpace(c.Detail)))
	}
	if _, err := os.Stat(cfg.LogPath); err == nil {
		fmt.Fprintf(t.Out, "\nRaw output: %s\n", cfg.LogPath)
	}
	return !slices.ContainsFunc(checks, func(c delegate.Check) bool { return c.Failed }), nil
}

// settingsHere includes the policy's model and effort, if this is a checkout.
func settingsHere(ctx context.Context, given policy.Values) (policy.Settings, error) {
	repo, err := change.Open(ctx, ".")
	if err != nil {
		settings, err := policy.Resolve(given)
		return settings, policy.Usage(err)
	}
	defer repo.Close()
	subject, err := review.Read(ctx, repo, change.Commits{Policy: repo.DefaultBranch(ctx)}, policyRequest(given))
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
