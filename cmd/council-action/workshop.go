package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/conductor"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/runfolder"
	"github.com/council-action/council-action/scorecard"
)

// summaryBytes is the size of summary.md and of --format markdown.
const summaryBytes = 1_000_000

// workshop is where a run does its work: its folder, and its Codex.
type workshop struct {
	folder runfolder.Folder
	conductor.Options
}

// openWorkshop makes the run's folder. The caller must close the workshop.
func openWorkshop(ctx context.Context, repo *change.Repo, s policy.Settings, cfg delegate.Config, progress func(string)) (*workshop, error) {
	folder, err := createFolder(ctx, repo, s.OutDir)
	if err != nil {
		return nil, fmt.Errorf("the run folder cannot be made: %w. Remove what is in the way, or set `out-dir` to another folder", err)
	}
	cfg.BaseURL, cfg.LogPath, cfg.Private = s.BaseURL, folder.Path(runfolder.Log), []string{repo.Root}
	runner, err := newRunner(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return &workshop{folder, conductor.Options{
		Runner: runner, Version: version(), Secrets: []string{cfg.APIKey}, ShardDir: folder.Path(runfolder.Responses), Progress: progress,
	}}, nil
}

func createFolder(ctx context.Context, repo *change.Repo, outDir string) (runfolder.Folder, error) {
	if _, _, err := repo.Planted(ctx, outDir); err != nil {
		return "", err
	}
	return runfolder.Create(filepath.Clean(outDir))
}

func newRunner(ctx context.Context, cfg delegate.Config) (runner *delegate.Runner, err error) {
	if cfg.Program, err = os.Executable(); err != nil {
		return nil, err
	}
	cfg.APIKey = strings.TrimSpace(cfg.APIKey)
	return delegate.NewRunner(ctx, cfg)
}

func (w *workshop) close() { _ = w.Runner.Close() } // it is below the temporary folder

// save writes the run's files.
func (w *workshop) save(r *scorecard.Report, decisions []json.RawMessage, page annotate.Page) (err error) {
	if r.Decisions, err = w.folder.WriteDecisions(decisions); err == nil {
		err = errors.Join(
			w.folder.WriteReport(r),
			w.folder.Write(runfolder.SARIF, annotate.SARIF(r, page.Name, version())),
			w.folder.Write(runfolder.Summary, []byte(annotate.Markdown(r, page, summaryBytes))))
	}
	if err != nil {
		return fmt.Errorf("the report cannot be written: %w", err)
	}
	return nil
}

// finishShard saves no report, since a share of the plan has no verdict.
func (w *workshop) finishShard(s policy.Settings, r *scorecard.Report) {
	w.Progress(fmt.Sprintf("Shard %d/%d saved %d responses in %s. The run that collects them gives the verdict.",
		s.Shard, s.Shards, r.Usage.Delegations, w.folder))
}

func describe(c conductor.Commits) string {
	what := fmt.Sprintf("%.7s", c.Head)
	if c.Files != c.Head {
		what = "the working tree"
	}
	if c.Base == "" {
		return "every file of " + what
	}
	return fmt.Sprintf("%s against %.7s", what, c.Base)
}
