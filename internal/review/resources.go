package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/runfolder"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/scorecard"
)

// ErrCancelled stands for whatever error a cancellation caused.
var ErrCancelled = errors.New("the run was cancelled")

// Setup says where a run works, and how it reaches the model.
type Setup struct {
	Repo   *change.Repo
	OutDir string
	Access delegate.Config
	// Version and Progress are as in Options.
	Version  string
	Progress func(line string)
}

// Resources are what a run holds while it works: its folder, and its Codex.
type Resources struct {
	Folder runfolder.Folder
	Options
}

// Open makes the run's folder. The caller must close the resources.
func Open(ctx context.Context, s Setup) (*Resources, error) {
	folder, err := NewFolder(ctx, s.Repo, s.OutDir)
	if err != nil {
		return nil, err
	}
	access := s.Access
	access.LogPath, access.Private = folder.Path(runfolder.Log), []string{s.Repo.Root}
	runner, err := NewRunner(ctx, access)
	if err != nil {
		return nil, err
	}
	return &Resources{Folder: folder, Options: Options{
		Runner: runner, Version: s.Version, Secrets: []string{access.APIKey}, Key: SealKey(access.APIKey),
		ResponsesDir: folder.Path(runfolder.Responses), Progress: s.Progress,
		Run: scorecard.Run{Started: time.Now().UTC().Truncate(time.Millisecond), Version: s.Version},
	}}, nil
}

// SealKey returns the key for the model's key, or for that of an earlier `codex login`.
func SealKey(apiKey string) seal.Key {
	return seal.NewKey(cmp.Or(strings.TrimSpace(apiKey), codex.StoredLogin().Key))
}

// NewFolder makes a run's folder in outDir, unless a link from git leads there.
func NewFolder(ctx context.Context, repo *change.Repo, outDir string) (folder runfolder.Folder, err error) {
	if _, _, err = repo.TrackedIn(ctx, outDir); err == nil {
		folder, err = runfolder.Create(filepath.Clean(outDir))
	}
	if err != nil {
		return "", fmt.Errorf("the run folder cannot be made: %w. Remove what is in the way, or set `out-dir` to another folder", err)
	}
	return folder, nil
}

// NewRunner returns a runner whose hooks call this program.
func NewRunner(ctx context.Context, access delegate.Config) (*delegate.Runner, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	access.Program, access.APIKey = program, strings.TrimSpace(access.APIKey)
	return delegate.NewRunner(ctx, access)
}

// Close ends Codex, and removes its files.
func (r *Resources) Close() { _ = r.Runner.Close() } // they are below the temporary folder

// Save writes the run's files.
func (r *Resources) Save(result Result, sarif []byte, summary string) error {
	err := errors.Join(
		r.Folder.WriteDecisions(result.Decisions),
		r.Folder.WriteReport(result.Report),
		r.Folder.Write(runfolder.SARIF, sarif),
		r.Folder.Write(runfolder.Summary, []byte(summary)))
	if err != nil {
		return fmt.Errorf("the report cannot be written: %w", err)
	}
	return nil
}
