package delegate_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/codex/hook"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// TestMain lets this test binary be the hook command.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "hook" {
		if hook.Relay(os.Args[2], os.Stdin, os.Stdout) != nil {
			os.Exit(1)
		}
		return
	}
	// Any address but the scripted model's leads to a closed port.
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY"} {
		_ = os.Setenv(name, "http://127.0.0.1:1")
	}
	m.Run()
}

var (
	code      = delegate.Files(fstest.MapFS{"a.go": {Data: []byte("skipTheCheck()\n")}})
	request   = delegate.Request{Persona: "p", Target: "a.go", Question: "Is it sound?"}
	quoted    = scorecard.Finding{Target: "a.go:1", Evidence: "skipTheCheck()", Claim: "It skips.", Severity: scorecard.Blocker}
	misquoted = scorecard.Finding{Target: "a.go:1", Evidence: "invented()", Claim: "It invents.", Severity: scorecard.High}
)

// scripted returns a Runner whose model gives each reply in turn, and the last one from then on.
func scripted(t *testing.T, replies ...standin.Reply) (*delegate.Runner, *standin.Model) {
	rig.NeedCodex(t)
	t.Parallel()
	model := standin.NewModel()
	t.Cleanup(model.Close)
	model.Follow(func(standin.Request) (reply standin.Reply) {
		reply = replies[0]
		if len(replies) > 1 {
			replies = replies[1:]
		}
		return reply
	})
	program, err := os.Executable()
	rig.Must(t, err)
	runner, err := delegate.NewRunner(context.Background(), delegate.Config{BaseURL: model.URL(), APIKey: rig.Key, Program: program})
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, runner.Close()) })
	return runner, model
}

// ends checks "status classes claims".
func ends(t *testing.T, o delegate.Outcome, want string) delegate.Outcome {
	t.Helper()
	got := string(o.Response.Status)
	for _, f := range o.Response.Failures {
		got += " " + string(f.Class)
	}
	for _, f := range o.Response.Findings {
		got += " " + f.Claim
	}
	if got != want {
		t.Fatalf("got %q, want %q: %+v", got, want, o.Response)
	}
	return o
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// budget admits so many requests.
type budget struct {
	requests int
	spent    []delegate.Spent
}

func (b *budget) Admit(context.Context, string, int) (func(delegate.Spent), error) {
	if len(b.spent) == b.requests {
		return nil, errors.New("nothing is left")
	}
	return func(s delegate.Spent) { b.spent = append(b.spent, s) }, nil
}

func TestABudgetStopsAConversationAndLosesNothing(t *testing.T) {
	runner, model := scripted(t, standin.Findings(quoted, misquoted).Costing(9000, 0, 10), standin.Run("ls").Costing(9100, 8000, 20))
	b := &budget{requests: 2}
	o := runner.Session(code, "theirs", "low").Run(t.Context(), delegate.Task{Request: request, Budget: b, Model: "ours", Effort: "high"})
	ends(t, o, "ok over_budget It skips.")
	meta, requests := o.Response.Metadata, model.Take()
	equal(t, "message", o.Response.Failures[0].Message, scorecard.OverBudget.Message("nothing is left"))
	equal(t, "spent", b.spent, []delegate.Spent{{Model: "ours", In: 9000, Out: 10}, {Model: "ours", In: 9100, Cached: 8000, Out: 20}})
	equal(t, "metadata", fmt.Sprintln(meta.Model, meta.TokensIn, meta.TokensCached, meta.TokensOut), "ours 18100 8000 30\n")
	equal(t, "requests", fmt.Sprintln(len(requests), requests[0].Model, requests[0].Effort), "2 ours high\n")
	equal(t, "earlier", o.Earlier, [][]scorecard.Finding{{quoted, misquoted}})
}

func TestFindingsOutliveTheRepeatWithoutASchema(t *testing.T) {
	runner, _ := scripted(t, standin.Findings(quoted, misquoted), standin.Refuse(400, "invalid_json_schema", "No."),
		standin.Say(`<think>Hm.</think>{"findings":[],"unreviewed":[{"path":"a.go","reason":"Packed."}]}`))
	o := ends(t, runner.Session(code, "", "").Run(t.Context(), delegate.Task{Request: request, GapsByFile: true}), "ok codex_schema_invalid It skips.")
	equal(t, "covered", o.Response.Covered(), true)
	equal(t, "earlier", o.Earlier, [][]scorecard.Finding{{quoted, misquoted}})
	equal(t, "unreviewed", o.Unreviewed, []delegate.Unreviewed{{Path: "a.go", Reason: "Packed."}})
}

func TestSendingBackErasesNoUnreviewedFile(t *testing.T) {
	unreviewed := func(findings, path, reason string) standin.Reply {
		return standin.Say(fmt.Sprintf(`{"findings":%s,"unreviewed":[{"path":%q,"reason":%q}]}`, findings, path, reason))
	}
	runner, _ := scripted(t, unreviewed("[]", "b.go", "Not yet.").AsCommentary(), unreviewed("null", "a.go", "Packed."), standin.Findings())
	o := ends(t, runner.Session(code, "", "").Run(t.Context(), delegate.Task{Request: request}), "ok not_reviewed")
	equal(t, "unreviewed", o.Unreviewed, []delegate.Unreviewed{{Path: "a.go", Reason: "Packed."}})
}

func TestARunnerOutlivesTheContextOfItsPreflight(t *testing.T) {
	_, model := scripted(t, standin.Findings())
	program, err := os.Executable()
	rig.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	runner, err := delegate.NewRunner(ctx, delegate.Config{BaseURL: model.URL(), APIKey: rig.Key, Program: program})
	rig.Must(t, err)
	for range 2 {
		ends(t, runner.Session(code, "", "").Run(t.Context(), delegate.Task{Request: request}), "ok")
		cancel()
	}
	rig.Must(t, runner.Close())
}

func TestACancelledDelegationKeepsItsFindingsAndItsTokens(t *testing.T) {
	runner, model := scripted(t)
	ctx, cancel := context.WithCancel(t.Context())
	model.Follow(func(r standin.Request) standin.Reply {
		if r.Turn == 0 {
			return standin.Findings(quoted, misquoted).Costing(9000, 0, 10)
		}
		cancel()
		return standin.Hang()
	})
	o := ends(t, runner.Session(code, "", "").Run(ctx, delegate.Task{Request: request}), "ok codex_unknown It skips.")
	equal(t, "tokens", o.Response.Metadata.TokensIn, 9000)
}

func TestATaskCanCheckItsOwnQuotes(t *testing.T) {
	runner, model := scripted(t, standin.Opinion(scorecard.Opinion{Target: "a.go", Evidence: "removed()", Introduced: new(false)}))
	o := ends(t, runner.Session(code, "", "").Run(t.Context(), delegate.Task{
		Request: request, Kind: delegate.Recheck, Holds: func(_, quote string) bool { return quote == "removed()" },
	}), "ok")
	equal(t, "requests", len(model.Take()), 1)
	equal(t, "introduced", o.Opinion.Introduced, new(false))
}

func TestACutPromptKeepsFindingsAndGivesNoOpinion(t *testing.T) {
	runner, _ := scripted(t, standin.Findings(quoted).Costing(20, 0, 5),
		standin.Opinion(scorecard.Opinion{Target: "a.go", Evidence: quoted.Evidence}).Costing(20, 0, 5))
	session := runner.Session(code, "", "")
	ends(t, session.Run(t.Context(), delegate.Task{Request: request}), "ok not_reviewed It skips.")
	equal(t, "opinion", ends(t, session.Run(t.Context(), delegate.Task{Request: request, SecondOpinion: true}), "failed not_reviewed").Opinion, nil)
}

// slowChange writes changed.txt once finish returns.
type slowChange struct {
	delegate.Workspace
	finish func(context.Context) error
}

func (slowChange) HasBase() bool { return true }

func (s slowChange) CopyChangeTo(ctx context.Context, dir string) error {
	if err := s.finish(ctx); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "changed.txt"), []byte("THE_LAST_FILE"), 0o600)
}

// whenAsked has the model run a command, and closes the channel at its first request.
func whenAsked(model *standin.Model) <-chan bool {
	asked := make(chan bool)
	model.Follow(func(r standin.Request) standin.Reply {
		if r.Turn > 0 {
			return standin.Findings()
		}
		close(asked)
		return standin.Run("cat changed.txt")
	})
	return asked
}

func TestACommandWaitsForTheCopyAndTheTimeoutDoesNot(t *testing.T) {
	runner, model := scripted(t)
	asked, task := whenAsked(model), delegate.Task{Request: request}
	task.TimeoutSeconds = 6
	code.Mask("key = 1") // its rules are slow to compile, which must not use up the timeout
	ends(t, runner.Session(slowChange{code, func(ctx context.Context) error {
		select {
		case <-asked:
			time.Sleep(time.Duration(task.TimeoutSeconds) * time.Second)
		case <-ctx.Done():
		}
		return nil
	}}, "", "").Run(t.Context(), task), "ok")
	equal(t, "the command saw it", strings.Contains(model.Take()[1].ToolOutput, "THE_LAST_FILE"), true)
}

func TestACopyThatFailsIsAGap(t *testing.T) {
	runner, model := scripted(t)
	asked := whenAsked(model)
	session := runner.Session(slowChange{code, func(context.Context) error { <-asked; return errors.New("the disk is full") }}, "", "")
	for range 2 {
		o := ends(t, session.Run(t.Context(), delegate.Task{Request: request}), "failed codex_unknown")
		equal(t, o.Response.Failures[0].Message, strings.Contains(o.Response.Failures[0].Message, "the disk is full"), true)
	}
	equal(t, "requests", len(model.Take()), 1)
}

func TestCancellingWaitsForNoCopyAndCloseStopsIt(t *testing.T) {
	runner, model := scripted(t)
	asked, stopped := whenAsked(model), false
	ctx, cancel := context.WithCancel(t.Context())
	ends(t, runner.Session(slowChange{code, func(ctx context.Context) error {
		<-asked
		cancel()
		<-ctx.Done()
		stopped = true
		return ctx.Err()
	}}, "", "").Run(ctx, delegate.Task{Request: request}), "failed codex_unknown")
	rig.Must(t, runner.Close())
	equal(t, "stopped", stopped, true)
}

func TestDiagnoseFindsBrokenWiring(t *testing.T) {
	model := standin.NewModel()
	defer model.Close()
	self, err := os.Executable()
	rig.Must(t, err)
	for script, want := range map[string]string{
		"exec " + self + ` "$@"`:            "wired to",
		"exit 7":                            "exit status 7",
		"true":                              "did not reach this process",
		"exec " + self + ` "$@" >/dev/null`: "did not hand our decision back",
	} {
		program := filepath.Join(t.TempDir(), "council-action")
		rig.Must(t, os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o700))
		runner, err := delegate.NewRunner(t.Context(), delegate.Config{BaseURL: model.URL(), APIKey: rig.Key, Program: program})
		rig.Must(t, err)
		positions := 0
		for _, c := range runner.Diagnose(t.Context(), "", "") {
			if strings.HasPrefix(c.Name, "hook") && strings.Contains(c.Detail, want) && c.Failed == (want != "wired to") {
				positions++
			}
		}
		equal(t, script, positions, 4)
		rig.Must(t, runner.Close())
	}
}
