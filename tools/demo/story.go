package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

// story is what the user sees at each step.
type story struct {
	Blocked, Outage, Fixed, Waived step
	Queue                          step
	// Command is the waiver, and Reaction our answer to it.
	Command, Reaction string
	Backtest          string
}

type step struct {
	Conclusion, Title, Comment string
	Requests                   int
	run                        *rig.Run
}

type teller struct {
	*rig.World
	t rig.T
}

// tell takes the pull request in testdata/demo from its first push to the merge queue, and then backtests the branch.
func tell(t rig.T, binary string) (s story) {
	first := read(t, "testdata/demo/head")
	w := teller{rig.NewWorld(t, binary, read(t, "testdata/demo/base"), first), t}
	w.GitHub.Permissions["maintainer"], w.GitHub.Runs[1] = "write", &standin.WorkflowRun{Status: "completed"}
	w.Model.Follow(reviewer)
	s.Blocked = w.job(rig.Job{}, "blocked")

	w.Model.Follow(outage)
	w.Push(rig.Files{"src/session.ts": "\n" + first["src/session.ts"]})
	s.Outage = w.job(rig.Job{}, "blocked")

	w.Model.Follow(reviewer)
	w.Push(read(t, "testdata/demo/fix"))
	s.Fixed = w.job(rig.Job{}, "blocked")

	s.Command = "/council waive " + s.Fixed.run.Report().Open()[0].ID + " The platform sets it for every service."
	command := w.GitHub.Say("maintainer", s.Command)
	w.Action(w.Commented(command))
	if w.GitHub.Runs[1].Attempt != 1 {
		t.Fatalf("the command did not re-run the job")
	}
	s.Reaction = strings.Join(command.Reactions, " ")
	s.Waived = w.job(rig.Job{}, "pass")
	s.Queue = w.job(w.Queue(), "pass")
	s.Backtest = w.backtest()
	return s
}

// job starts with an empty cache, as after an eviction.
func (w teller) job(job rig.Job, verdict string) step {
	job.Inputs = rig.Vars{"cache-dir": rig.TempDir(w.t)}
	run := w.Action(job)
	if run.Outputs["verdict"] != verdict {
		w.t.Fatalf("the demo did not go as scripted:\n%s", run.Log)
	}
	comment := strings.ReplaceAll(w.visible(w.GitHub.Comments[0].Body), run.Outputs["run-dir"], ".council/RUN")
	return step{w.Check().Conclusion, w.Check().Output.Title, comment, len(w.Model.Take()), run}
}

// visible returns a summary as a reader sees it, with no address that changes between runs.
func (w teller) visible(summary string) string {
	_, shown, _ := strings.Cut(summary, "###") // what comes before is hidden
	return strings.TrimSpace(strings.ReplaceAll("###"+shown, w.GitHub.URL, "https://github.example"))
}

// backtest looks at a history in which the same bug was merged, and mended later.
func (w teller) backtest() string {
	repo, first := rig.NewRepo(w.t), read(w.t, "testdata/demo/head")
	base, mended := read(w.t, "testdata/demo/base"), read(w.t, "testdata/demo/fix")
	for _, c := range []struct {
		subject string
		files   rig.Files
	}{
		{"Read sessions", base},
		{"Trust internal calls", rig.Files{"src/session.ts": first["src/session.ts"]}},
		{"Describe the service", rig.Files{"README.md": "# Shop\n"}},
		{"Report login times", rig.Files{"src/metrics.ts": mended["src/metrics.ts"]}},
		{"Verify every token", rig.Files{"src/session.ts": base["src/session.ts"]}},
	} {
		repo.Commit(c.files)
		repo.Git("commit", "--quiet", "--amend", "--message", c.subject)
	}
	run := w.CLI(repo, nil, "backtest", "--last", "4", "--base-url", w.Model.URL())
	if !strings.HasPrefix(run.Stdout, "1 of the last 4") {
		w.t.Fatalf("the backtest did not go as scripted:\n%s", run.Log)
	}
	return strings.TrimSpace(run.Stdout)
}

// read fills in the leaked token, which is made up here so that no scanner finds one in this repository.
func read(t rig.T, dir string) rig.Files {
	token := fmt.Sprintf("ghp_%.18x", sha256.Sum256([]byte("demo")))
	files, tree := rig.Files{}, os.DirFS(dir)
	rig.Must(t, fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, path)
		files[path] = strings.ReplaceAll(string(data), "{{MADE_UP_TOKEN}}", token)
		return err
	}))
	return files
}
