package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

func (b bench) bigRepository() []row {
	var peak float64
	var lingered time.Duration
	runIn := func(bulk rig.Bulk) func() time.Duration {
		w := rig.NewBigWorld(b.t, b.binary, bulk, rig.Files{"a.ts": rig.Lines("a", 60)}, rig.Files{"a.ts": rig.Lines("a", 61)})
		path, content := rig.BulkFile(bulk.Files - 1)
		w.Model.Follow(func(r standin.Request) standin.Reply {
			if r.Turn == 0 {
				return standin.Run("cat head/" + path).After(5 * time.Second)
			}
			return standin.Findings()
		})
		// A run reads git's objects and index alone, and a working tree can take minutes to write and remove.
		checkout := w.Fetched(w.Merge)
		checkout.Git("update-ref", "--no-deref", "HEAD", w.Merge)
		checkout.Git("read-tree", "HEAD")
		forgetFetches := b.snapshot(checkout)
		return func() time.Duration {
			forgetFetches()
			w.GitHub.Comments, w.GitHub.Checks = nil, nil // the ledger would spare the next round its review
			syscall.Sync()
			temp := rig.TempDir(b.t)
			run := b.passed(w.Action(rig.Job{Checkout: checkout, Env: rig.Vars{"TMPDIR": temp}}))
			lingered = max(lingered, b.untilEmpty(temp))
			reads := slices.DeleteFunc(w.Model.Take(), func(r standin.Request) bool { return !strings.Contains(r.ToolOutput, strings.TrimSpace(content)) })
			if len(reads) == 0 || len(reads) != run.Report().Usage.Delegations {
				b.t.Fatalf("%d of %d delegations read %s", len(reads), run.Report().Usage.Delegations, path)
			}
			peak = max(peak, peakMB(run))
			return run.Took
		}
	}
	large, small := race(runIn(rig.Bulk{Files: 100_000, Images: 500, ImageBytes: 500_000}), runIn(rig.Bulk{Files: 100}))
	return []row{
		{
			"One-line change among 100,000 files and 250 MB of images, 5 s model latency, one command",
			fmt.Sprintf("%s; its copy is gone at most %.1f s later", large, lingered.Seconds()), fmt.Sprintf("among 100 files: %s", small), large.over(small), 1.3,
		},
		{"Its peak memory", fmt.Sprintf("%.0f MB", peak), "400 MB", peak / 400, 1},
	}
}

// untilEmpty waits for a large copy's removal, which goes on after the run and would slow the next round.
func (b bench) untilEmpty(temp string) time.Duration {
	started := time.Now()
	for time.Since(started) < time.Minute {
		left, err := os.ReadDir(temp)
		rig.Must(b.t, err)
		if len(left) == 0 {
			return time.Since(started)
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.t.Fatalf("the run left files in %s", temp)
	return 0
}

// snapshot returns a function that takes from a shallow checkout what was fetched since. A new one would take longer than the run.
func (b bench) snapshot(checkout *rig.Repo) (restore func()) {
	gitDir := filepath.Join(checkout.Dir, ".git")
	list := func() (paths []string) {
		rig.Must(b.t, filepath.WalkDir(gitDir, func(path string, _ fs.DirEntry, err error) error {
			paths = append(paths, path)
			return err
		}))
		return paths
	}
	had := list()
	shallow, err := os.ReadFile(gitDir + "/shallow")
	rig.Must(b.t, err)
	return func() {
		for _, path := range list() {
			if !slices.Contains(had, path) {
				rig.Must(b.t, os.RemoveAll(path))
			}
		}
		rig.Must(b.t, os.WriteFile(gitDir+"/shallow", shallow, 0o644))
	}
}
