package main

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

func bigWorld(t *testing.T, bulk rig.Bulk, head rig.Files) *rig.World {
	t.Helper()
	binary, err := exec.LookPath("council-action")
	rig.Must(t, err)
	return rig.NewBigWorld(t, binary, bulk, rig.Files{login: before}, head)
}

// sparse is what actions/checkout leaves with sparse-checkout, of a commit that has no ref.
func sparse(w *rig.World, fetchOptions ...string) *rig.Repo {
	r := w.Fetched(w.Merge, fetchOptions...)
	r.Git("update-ref", "-d", "refs/remotes/pull/merge")
	r.Git("sparse-checkout", "set", ".github")
	r.Git("checkout", "--quiet", "--detach", w.Merge)
	return r
}

func TestARunCancelledWhileTheTreeIsCopiedCompletesItsCheck(t *testing.T) {
	t.Parallel()
	const files = 20_000
	w, temp := bigWorld(t, rig.Bulk{Files: files}, rig.Files{login: after}), rig.TempDir(t)
	w.Model.Follow(first(standin.Run("ls head")))
	run := w.Start(rig.Job{Checkout: sparse(w), Env: rig.Vars{"TMPDIR": temp}})
	var copies []string
	for deadline := time.Now().Add(2 * time.Minute); len(copies) == 0; time.Sleep(time.Millisecond) {
		copies, _ = filepath.Glob(temp + "/*/*/head/lib")
		if time.Now().After(deadline) {
			t.Fatal("the copy never began")
		}
	}
	// The run is held still, so that what is counted here is what the signal finds.
	rig.Must(t, run.Cmd.Process.Signal(syscall.SIGSTOP))
	copied, _ := filepath.Glob(copies[0] + "/*/*/*.ts")
	rig.Must(t, run.Cmd.Process.Signal(syscall.SIGINT))
	rig.Must(t, run.Cmd.Process.Signal(syscall.SIGCONT))
	if len(copied) == files {
		t.Fatal("the copy was whole before the signal")
	}

	ends(t, w, run.Wait(), "incomplete cancelled 3 cancelled")
	equal(t, "the check's status", w.Check().Status, "completed")
	left := func() []string {
		folders, _ := filepath.Glob(temp + "/*")
		return folders
	}
	for deadline := time.Now().Add(time.Minute); len(left()) > 0 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond) // a large copy is removed after the run
	}
	equal(t, "temporary folders", left(), nil)
}

func TestABloblessCheckoutShowsTheModelEveryTextAndDownloadsNoImage(t *testing.T) {
	t.Parallel()
	w := bigWorld(t, rig.Bulk{Files: 300, Images: 3, ImageBytes: 1000}, rig.Files{login: after, "shell.png": "<?php run($_GET['c']);\n"})
	path, content := rig.BulkFile(299)
	w.Model.Follow(first(standin.Run("cat head/"+path+" head/shell.png; ls head/assets/set0"), blocker))
	job := alone
	job.Checkout = sparse(w, "--filter=blob:none")
	run := ends(t, w, w.Action(job), blocked)

	equal(t, "source under an image's name", fates(run.Report())["shell.png"], "reviewed")
	holds(t, w.Model.Take()[1].ToolOutput, strings.TrimSpace(content), "<?php run(", "photo2.png")
	missing := job.Checkout.Git("rev-list", "--objects", "--missing=print", "--quiet", w.GitHub.Head)
	equal(t, "files that were never fetched", strings.Count(missing, "?"), 3)
}

func TestOnlyTheReviewOfAChangeIsToldOfABase(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	ends(t, w, w.Action(alone), passed)
	holds(t, told(w), "base/", "changed.txt")
	ends(t, w, w.Action(rig.Job{Event: "schedule"}), passed)
	lacks(t, told(w), "base/", "changed.txt")
}

func TestABloblessCheckoutThatLacksMoreFilesThanOneRequestHolds(t *testing.T) {
	t.Parallel()
	const files = 21_000
	w := bigWorld(t, rig.Bulk{Files: files}, rig.Files{login: after})
	w.Model.Follow(first(standin.Run("find head/lib -type f -size +1 | wc -l")))
	job := alone
	job.Checkout = sparse(w, "--filter=blob:none")
	ends(t, w, w.Action(job), passed)
	holds(t, w.Model.Take()[1].ToolOutput, strconv.Itoa(files))
}
