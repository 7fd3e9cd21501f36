package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/runfolder"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/scorecard"
)

// summaryBytes is the size of summary.md and of --format markdown.
const summaryBytes = 1_000_000

// resources are what a run holds while it works: its folder, and its Codex.
type resources struct {
	folder runfolder.Folder
	review.Options
}

// openResources makes the run's folder. The caller must close the resources.
func openResources(ctx context.Context, repo *change.Repo, s policy.Settings, cfg delegate.Config, progress func(string)) (*resources, error) {
	folder, err := createFolder(ctx, repo, s.OutDir)
	if err != nil {
		return nil, noFolder(err)
	}
	cfg.BaseURL = s.BaseURL
	cfg.LogPath = folder.Path(runfolder.Log)
	cfg.Private = []string{repo.Root}
	runner, err := newRunner(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return &resources{folder, review.Options{
		Runner: runner, Version: version(), Secrets: []string{cfg.APIKey}, Key: sealKey(cfg.APIKey),
		ShardDir: folder.Path(runfolder.Responses), Progress: progress,
	}}, nil
}

func sealKey(apiKey string) seal.Key {
	return seal.NewKey(cmp.Or(strings.TrimSpace(apiKey), codex.StoredLogin().Key))
}

func createFolder(ctx context.Context, repo *change.Repo, outDir string) (runfolder.Folder, error) {
	if _, _, err := repo.TrackedIn(ctx, outDir); err != nil {
		return "", err
	}
	return runfolder.Create(filepath.Clean(outDir))
}

func noFolder(err error) error {
	return fmt.Errorf("the run folder cannot be made: %w. Remove what is in the way, or set `out-dir` to another folder", err)
}

func newRunner(ctx context.Context, cfg delegate.Config) (runner *delegate.Runner, err error) {
	cfg.Program, err = os.Executable()
	if err != nil {
		return nil, err
	}
	cfg.APIKey = strings.TrimSpace(cfg.APIKey)
	return delegate.NewRunner(ctx, cfg)
}

func (res *resources) close() { _ = res.Runner.Close() } // it is below the temporary folder

// save writes the run's files.
func (res *resources) save(result review.Result, page annotate.Page) error {
	r := result.Report
	err := errors.Join(
		res.folder.WriteDecisions(result.Decisions),
		res.folder.WriteReport(r),
		res.folder.Write(runfolder.SARIF, annotate.SARIF(r, page.Name, version())),
		res.folder.Write(runfolder.Summary, []byte(annotate.Markdown(r, page, summaryBytes))))
	if err != nil {
		return fmt.Errorf("the report cannot be written: %w", err)
	}
	return nil
}

// finishShard saves no report, since a share of the plan has no verdict.
func (res *resources) finishShard(s policy.Settings, r *scorecard.Report) {
	res.Progress(fmt.Sprintf("Shard %d/%d saved %d responses in %s. The run that collects them gives the verdict.",
		s.Shard, s.Shards, r.Usage.Delegations, res.folder))
}
