package main

import (
	"strings"

	"github.com/council-action/council-action/internal/testkit/rig"
)

// forkStory is what people see of a pull request whose own runs have no key.
type forkStory struct {
	First, Repeated, Pushed forkRun
	// OutsiderRequests and MaintainerRequests went to the model when each asked for a review.
	OutsiderRequests, MaintainerRequests int
	Comment                              string
}

// forkRun is a run of the fork's own job. It can post nothing, so all that it says is its step summary.
type forkRun struct {
	Code, Requests   int
	Verdict, Summary string
}

// tellFork takes a fork's pull request from red to green, and to red again with its next push.
func tellFork(t rig.T, binary string) (s forkStory) {
	metrics := read(t, "testdata/demo/fix")["src/metrics.ts"]
	w := teller{rig.NewWorld(t, binary, read(t, "testdata/demo/base"), rig.Files{"src/metrics.ts": metrics}), t}
	w.GitHub.Fork = true
	w.GitHub.Permissions["maintainer"] = "write"
	w.Model.Follow(reviewer)
	s.First = w.forksOwnJob("incomplete")

	s.OutsiderRequests = w.askForReview("author")
	s.MaintainerRequests = w.askForReview("maintainer")
	if w.GitHub.Runs[1].Attempt != 1 {
		t.Fatalf("the fork's job was re-run %d times, and not once", w.GitHub.Runs[1].Attempt)
	}
	for _, c := range w.GitHub.Comments {
		if strings.Contains(c.Body, "###") {
			s.Comment = w.visible(c.Body)
		}
	}
	s.Repeated = w.forksOwnJob("pass")

	w.Push(rig.Files{"src/metrics.ts": metrics + "\nexport const enabled = true;\n"})
	s.Pushed = w.forksOwnJob("incomplete")
	return s
}

func (w teller) forksOwnJob(verdict string) forkRun {
	run := w.Keyless(rig.Job{Inputs: rig.Vars{"cache-dir": rig.TempDir(w.t)}})
	if run.Outputs["verdict"] != verdict {
		w.t.Fatalf("the fork's job did not go as scripted:\n%s", run.Log)
	}
	return forkRun{Code: run.Code, Requests: len(w.Model.Take()), Verdict: verdict, Summary: w.visible(run.Summary)}
}

// askForReview runs the commands workflow, with Codex and the key, and returns how many requests the model got.
func (w teller) askForReview(login string) int {
	job := w.Commented(w.GitHub.Say(login, "/council review"))
	job.Inputs = rig.Vars{"cache-dir": rig.TempDir(w.t)}
	job.Env = nil
	w.Action(job)
	return len(w.Model.Take())
}
