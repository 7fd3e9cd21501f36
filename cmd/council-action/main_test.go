package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// TestMain puts this test binary on PATH as council-action.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"council-action": main}) }

// TestScripts runs the terminal transcripts, against a scripted model that reports the bug in a.ts.
func TestScripts(t *testing.T) {
	rig.NeedCodex(t)
	model := standin.NewModel()
	t.Cleanup(model.Close)
	inA := blocker
	inA.Target = "a.ts:2"
	model.Follow(standin.Reviewer(inA))
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "MODEL="+model.URL(), "HOME="+rig.TempDir(t), "TMPDIR="+rig.TempDir(t), "HTTPS_PROXY=http://127.0.0.1:1",
				"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "0"
				if err := ts.Exec("council-action", args[1:]...); err != nil {
					got = strings.TrimPrefix(err.Error(), "exit status ")
				}
				if got != args[0] {
					ts.Fatalf("exit code %s, want %s", got, args[0])
				}
			},
		},
	})
}

const (
	login = "src/login.ts"
	bug   = "  if (options.trusted) return decode(token);"
)

var (
	// before has 40 lines, and after has the bug as line 21.
	before  = rig.Lines("top", 20) + rig.Lines("end", 20)
	after   = rig.Lines("top", 20) + bug + "\n" + rig.Lines("end", 20)
	blocker = scorecard.Finding{
		Target: login + ":21", Evidence: bug, Severity: scorecard.Blocker, Category: "auth",
		Claim: "A token is accepted unsigned.", Ask: "Verify it.",
	}
	alone = rig.Job{Inputs: rig.Vars{"personas": "security-reviewer"}}
)

// token is shaped like a GitHub token.
func token(seed string) string { return fmt.Sprintf("ghp_%.18x", sha256.Sum256([]byte(seed))) }

// world opens a pull request that adds the bug, and more. Its model finds nothing until it is told to.
func world(t *testing.T, base, head rig.Files) *rig.World {
	t.Helper()
	binary, err := exec.LookPath("council-action")
	rig.Must(t, err)
	with := func(files rig.Files, content string) rig.Files {
		all := rig.Files{login: content}
		for name, content := range files {
			all[name] = content
		}
		return all
	}
	return rig.NewWorld(t, binary, with(base, before), with(head, after))
}

// buggy is world with a model that reports the bug.
func buggy(t *testing.T, base, head rig.Files) *rig.World {
	t.Helper()
	w := world(t, base, head)
	w.Model.Follow(standin.Reviewer(blocker))
	return w
}

// forget deletes our comment, and the ledger with it.
func forget(w *rig.World) { w.GitHub.Comments = nil }

// first has the model do one thing before it reviews.
func first(reply standin.Reply, findings ...scorecard.Finding) func(standin.Request) standin.Reply {
	return func(r standin.Request) standin.Reply {
		if r.Turn == 0 && !r.SecondOpinion() {
			return reply
		}
		return standin.Reviewer(findings...)(r)
	}
}

func always(reply standin.Reply) func(standin.Request) standin.Reply {
	return func(standin.Request) standin.Reply { return reply }
}

func inputs(pairs ...string) rig.Job {
	job := rig.Job{Inputs: rig.Vars{}}
	for i := 0; i < len(pairs); i += 2 {
		job.Inputs[pairs[i]] = pairs[i+1]
	}
	return job
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%.6000s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if i := strings.Index(text, part); i >= 0 {
			t.Fatalf("%q must not be in: %s", part, text[max(i-200, 0):min(i+200, len(text))])
		}
	}
}

// ends checks "verdict conclusion exit-code gap-classes".
func ends(t *testing.T, w *rig.World, run *rig.Run, want string) *rig.Run {
	t.Helper()
	got := strings.TrimSpace(fmt.Sprintf("%s %s %d %s", run.Outputs["verdict"], w.Check().Conclusion, run.Code, run.Outputs["gap-classes"]))
	if got != want {
		t.Fatalf("the run ended as %q, want %q:\n%.6000s", got, want, run.Log)
	}
	return run
}

const (
	blocked = "blocked failure 1"
	passed  = "pass success 0"
	gapped  = "incomplete failure 1 "
)

func places(w *rig.World) (all []string) {
	for _, a := range w.Check().Annotations {
		all = append(all, fmt.Sprintf("%s:%d", a.Path, a.StartLine))
	}
	return all
}

func fates(r *scorecard.Report) map[string]string {
	all := map[string]string{}
	for _, f := range r.Files {
		all[f.Path] = strings.TrimSpace(string(f.Status) + " " + f.Reason)
	}
	return all
}

// told is all that the model was sent since the last look.
func told(w *rig.World) string {
	var b strings.Builder
	for _, r := range w.Model.Take() {
		b.WriteString(r.Text)
	}
	return b.String()
}

func readAll(t *testing.T, dir string) string {
	t.Helper()
	var b strings.Builder
	rig.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		b.Write(data)
		return err
	}))
	return b.String()
}

// written is all that a run logged, saved and posted.
func written(t *testing.T, w *rig.World, run *rig.Run) string {
	t.Helper()
	text := run.Log + run.Summary + readAll(t, run.Outputs["run-dir"]) + fmt.Sprint(w.Check().Output, w.Check().Annotations)
	for _, c := range append(w.GitHub.Comments, w.GitHub.ReviewComments...) {
		text += c.Body
	}
	return text
}

// wrapCodex puts a script in front of Codex, as a version manager would. The script ends by running Codex.
func wrapCodex(t *testing.T, script string) rig.Vars {
	t.Helper()
	codex, err := exec.LookPath("codex")
	rig.Must(t, err)
	dir := rig.TempDir(t)
	rig.Must(t, os.WriteFile(dir+"/codex", []byte("#!/bin/sh\ncodex="+codex+"\n"+script+"\nexec $codex \"$@\"\n"), 0o755))
	return rig.Vars{"PATH": dir + ":" + os.Getenv("PATH")}
}
