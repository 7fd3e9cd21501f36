package delegate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/evidence"
	"github.com/council-action/council-action/internal/hook"
	"github.com/council-action/council-action/internal/shell"
	"github.com/council-action/council-action/scorecard"
)

// rateLimitWaits are ours to make, because Codex does not retry a 429 that has no Retry-After.
var rateLimitWaits = []time.Duration{time.Second, 3 * time.Second, 9 * time.Second, 27 * time.Second}

// gatewayWait tells a gateway that stumbled from one that is down.
const gatewayWait = 3 * time.Second

// Session runs delegations about one workspace, any number at once. After three
// failures in a row that must recur, the rest fail the same way without a call.
type Session struct {
	runner        *Runner
	workspace     Workspace
	model, effort string
	outages       *outages

	copied sync.Once
	// dir holds the workspace's copy in a subfolder, so that Codex takes no file of it for its own configuration.
	dir     string
	copyErr error
}

// Session returns a Session about workspace. An empty model or effort is Codex's default.
func (r *Runner) Session(workspace Workspace, model, effort string) *Session {
	return &Session{runner: r, workspace: workspace, model: model, effort: effort, outages: &outages{byModel: map[string]streak{}}}
}

// delegation is one task on its way to an Outcome.
type delegation struct {
	Task
	Outcome
	faults  []fault
	answers [][]hook.Finding
	denied  map[shell.Attempt][]string
}

// Run delegates a task. No process of it is left when Run returns.
func (s *Session) Run(ctx context.Context, task Task) Outcome {
	started := time.Now()
	task.Request = task.withDefaults()
	task.Model, task.Effort = cmp.Or(task.Model, s.model), cmp.Or(task.Effort, s.effort)
	if task.Holds == nil {
		task.Holds = s.workspace.Holds
	}
	d := &delegation{Task: task, denied: map[shell.Attempt][]string{}}
	d.Response = Response{
		DelegationID: task.ID(), Persona: task.Persona, Status: Failed, Metadata: Metadata{Model: task.Model, Sandbox: readOnly},
	}

	f := s.prepare(ctx, d)
	if f == nil {
		f = s.callUntilAnswered(ctx, d)
		s.outages.note(task.Model, f)
	}
	if !task.SecondOpinion {
		d.Earlier = asWritten(d.answers)
		if kept := withEarlier(d.Response.Findings, d.answers); len(kept) > 0 {
			d.Response.Status, d.Response.Findings = OK, kept
		}
	}
	if d.faults = append(d.faults, violations(d.denied)...); f != nil {
		d.faults = append(d.faults, *f)
	}
	for _, each := range d.faults {
		d.Response.Failures = append(d.Response.Failures, scorecard.Failure{
			Class: each.class, Message: each.class.Message(each.cause), Recovered: each.recoverable && f == nil,
			AttemptedAt: started.UTC().Truncate(time.Second),
			Request:     scorecard.FailedRequest{Target: task.Target, Question: s.mask(task.Question)},
		})
	}
	d.Response.Metadata.DurationMS = time.Since(started).Milliseconds()
	return d.Outcome
}

func (s *Session) mask(text string) string { return s.workspace.Mask(s.runner.realKeys.Mask(text)) }

// prepare returns why Codex must not be started, if it must not.
func (s *Session) prepare(ctx context.Context, d *delegation) *fault {
	if d.Sandbox != readOnly {
		return &fault{class: scorecard.SandboxViolation, cause: fmt.Sprintf("The request asks for the sandbox `%s`, and only `read-only` is allowed.", d.Sandbox)}
	}
	d.Response.Metadata.CodexVersion = s.runner.CodexVersion()
	if _, f := s.runner.provider(); f != nil {
		return f
	}
	s.copied.Do(func() {
		if s.dir, s.copyErr = s.runner.scratch(); s.copyErr == nil {
			s.copyErr = s.workspace.CopyTo(ctx, filepath.Join(s.dir, evidence.Folder))
		}
		if change, ok := s.workspace.(ChangeWorkspace); ok && s.copyErr == nil {
			s.copyErr = change.CopyChangeTo(ctx, s.dir)
		}
	})
	if s.copyErr != nil {
		return s.runner.unknown("The files could not be copied for the model", s.copyErr)
	}
	return cmp.Or(s.runner.preflight(), s.outages.current(d.Model))
}

// callUntilAnswered calls Codex until it has an answer or a reason to stop.
func (s *Session) callUntilAnswered(parent context.Context, d *delegation) *fault {
	ctx, cancel := context.WithTimeout(parent, time.Duration(d.TimeoutSeconds)*time.Second)
	defer cancel()
	title := d.Persona + " on " + d.Target
	schema, waits, waitedOnce := s.schemaToSend(d.Task, title), rateLimitWaits, false
	for {
		settle := func(Spent) {}
		if d.Budget != nil {
			var err error
			if settle, err = d.Budget.Admit(ctx, d.Model, len(d.prompt(true))/4); err != nil {
				return cmp.Or(cancelled(parent), &fault{class: scorecard.OverBudget, cause: err.Error()})
			}
		}
		run, seen, err := s.call(ctx, d, schema)
		settle(Spent{Model: d.Response.Metadata.Model, In: run.TokensIn, Out: run.TokensOut})
		switch {
		case parent.Err() != nil:
			return cancelled(parent)
		case ctx.Err() != nil:
			s.runner.log(title+": timed out", run.Stderr)
			return &fault{class: scorecard.Timeout, cause: fmt.Sprintf("No answer came within %d seconds.", d.TimeoutSeconds)}
		case err != nil:
			return s.runner.unknown("Codex could not be started", err)
		}
		f := s.judge(d.Model, run, seen)
		if f == nil {
			return s.accept(d, seen, title)
		}
		s.runner.log(fmt.Sprintf("%s: %s, exit code %d", title, f.class, run.ExitCode), run.Failure, run.Garbled, run.Stderr, seen.Answer)
		switch {
		case run.Cause() == codex.SchemaRefused && schema != "":
			schema = ""
			d.faults = append(d.faults, fault{class: scorecard.SchemaInvalid, recoverable: true, cause: fmt.Sprintf(
				"The provider refused `%s`, so the call was repeated without a schema: %s.", cmp.Or(d.SchemaFile, "the built-in schema"), excerpt(run.Failure))})
		case run.Cause() == codex.RateLimited && len(waits) > 0 && pause(ctx, waits[0]):
			waits = waits[1:]
		case run.Cause() == codex.Unavailable && !waitedOnce && pause(ctx, gatewayWait):
			waitedOnce = true
		default:
			return f
		}
	}
}

// pause waits a little longer than d, so that parallel calls do not return
// together. It reports false at once if the deadline would come first.
func pause(ctx context.Context, d time.Duration) bool {
	d += rand.N(d / 4)
	if deadline, _ := ctx.Deadline(); time.Until(deadline) < d+time.Second {
		return false
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *Session) schemaToSend(t Task, title string) string {
	err := t.shape().Strict()
	if flags, _ := s.runner.flags(); !flags.Offers("--output-schema") {
		err = errors.New("this Codex has no --output-schema")
	}
	if err != nil {
		s.runner.log(title+": running without a schema; the answer is still validated", t.SchemaFile, err.Error())
		return ""
	}
	return t.shape().Schema()
}

func (r *Runner) hooks(socket string) codex.Hooks {
	command := shell.Quote(r.cfg.Program) + " hook " + shell.Quote(socket)
	return codex.NewHooks(command, hook.Timeout, hook.PreToolUse, hook.PostToolUse, hook.Stop)
}

// call runs Codex once, in a home of its own, and adds what it cost and showed to d.
func (s *Session) call(ctx context.Context, d *delegation, schema string) (codex.Result, hook.Observed, error) {
	scratch, err := s.runner.scratch()
	if err != nil {
		return codex.Result{}, hook.Observed{}, err
	}
	defer os.RemoveAll(scratch)
	socket := filepath.Join(scratch, "hook")
	handler := &hook.Handler{Delegation: d.Response.DelegationID, Shape: d.shape(), Dir: s.dir, Mask: s.mask, Holds: d.Holds, Commentary: func() bool { return false }}
	_, hasBase := s.workspace.(ChangeWorkspace)
	stop, err := handler.Serve(ctx, socket)
	if err != nil {
		return codex.Result{}, hook.Observed{}, err
	}
	// The preflight has passed, so these cannot fail.
	install, _ := s.runner.install()
	provider, _ := s.runner.provider()
	flags, _ := s.runner.flags()
	run, err := install.Exec(ctx, filepath.Join(scratch, "home"), codex.Call{
		Setup: codex.Setup{
			Provider: provider, Model: d.Model, Effort: d.Effort, Instructions: instructions(hasBase),
			Dir: s.dir, Private: s.runner.cfg.Private, Hooks: s.runner.hooks(socket),
		},
		Flags: flags, Prompt: s.runner.realKeys.Mask(d.prompt(hasBase)), Schema: schema,
	})
	stop()
	for _, said := range []*string{&run.Failure, &run.Garbled, &run.Stderr} {
		*said = s.mask(s.runner.keys.Mask(*said))
	}

	seen := handler.Observed()
	meta := &d.Response.Metadata
	meta.Model, meta.TokensIn, meta.TokensOut = cmp.Or(seen.Model, meta.Model), meta.TokensIn+run.TokensIn, meta.TokensOut+run.TokensOut
	d.Decisions, d.answers = append(d.Decisions, seen.Records...), append(d.answers, seen.Findings...)
	for attempt, commands := range seen.Denied {
		d.denied[attempt] = append(d.denied[attempt], commands...)
	}
	return run, seen, err
}

// accept keeps what it can of the final answer.
func (s *Session) accept(d *delegation, seen hook.Observed, title string) *fault {
	a := d.shape().Read(seen.Answer)
	if a.Problem == "" || len(a.Findings) > 0 {
		d.Response.Status, d.Response.Findings, d.Opinion = OK, a.Findings, a.Opinion
		d.answers = d.answers[:len(d.answers)-1]
		for _, u := range a.Unreviewed {
			d.Unreviewed = append(d.Unreviewed, Unreviewed(u))
		}
	}
	if a.Problem != "" {
		s.runner.log(title+": "+a.Problem, seen.Answer)
		return &fault{class: a.Class, cause: "After two chances to mend it, " + excerpt(a.Problem) + "."}
	}
	if !seen.Unfinished {
		d.Trace = &Trace{Commands: seen.Commands, Outputs: seen.Outputs}
	}
	return nil
}
