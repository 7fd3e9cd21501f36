package delegate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/codex/answer"
	"github.com/council-action/council-action/internal/codex/hook"
	"github.com/council-action/council-action/internal/codex/shell"
	"github.com/council-action/council-action/scorecard"
)

// Session runs delegations about one workspace, any number at once. After three failures
// in a row that must recur, the rest for that model fail the same way without a call.
type Session struct {
	runner        *Runner
	workspace     Workspace
	model, effort string
	outages       *outages

	copyOnce sync.Once
	copy     *workCopy
}

// Session returns a Session about workspace. An empty model or effort is Codex's default.
func (r *Runner) Session(workspace Workspace, model, effort string) *Session {
	return &Session{runner: r, workspace: workspace, model: model, effort: effort, outages: newOutages()}
}

// delegation is one task on its way to an Outcome.
type delegation struct {
	Task
	Outcome
	clock *clock
	// faults did not end it.
	faults []fault
	denied map[shell.Attempt][]string
	// earlier has the findings of each answer but an accepted one.
	earlier [][]hook.Finding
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
	if !task.kind().AsksOpinion() {
		d.Earlier = asWritten(d.earlier)
		if kept := mergeSentBack(d.Response.Findings, d.earlier); len(kept) > 0 {
			d.Response.Status, d.Response.Findings = OK, kept
		}
	}
	if len(d.Unreviewed) > 0 && !task.GapsByFile {
		d.faults = append(d.faults, leftOut(d.Unreviewed))
	}
	d.faults = append(d.faults, violations(d.denied)...)
	if f != nil {
		d.faults = append(d.faults, *f)
	}
	for _, each := range d.faults {
		d.Response.Failures = append(d.Response.Failures, scorecard.Failure{
			Class: each.class, Message: each.message(), Recovered: each.recoverable && f == nil,
			AttemptedAt: started.UTC().Truncate(time.Second),
			Request:     scorecard.FailedRequest{Target: task.Target, Question: s.maskCode(task.Question)},
		})
	}
	d.Response.Metadata.DurationMS = time.Since(started).Milliseconds()
	return d.Outcome
}

// prepare returns why Codex must not be started, if it must not.
func (s *Session) prepare(ctx context.Context, d *delegation) *fault {
	if d.Sandbox != readOnly {
		return &fault{class: scorecard.SandboxViolation, cause: fmt.Sprintf("The request asks for the sandbox `%s`, and only `read-only` is allowed.", d.Sandbox)}
	}
	d.Response.Metadata.CodexVersion = s.runner.CodexVersion()
	if _, f := s.runner.route(); f != nil || ctx.Err() != nil {
		return cmp.Or(cancelled(ctx), f)
	}
	s.copyOnce.Do(func() { s.copy = s.runner.startCopy(s.workspace) })
	return cmp.Or(s.runner.preflight(), cancelled(ctx), s.copy.failed(), s.outages.current(d.Model))
}

// callUntilAnswered calls Codex until it has an answer or a reason to stop.
func (s *Session) callUntilAnswered(parent context.Context, d *delegation) *fault {
	ctx, clock, stop := startClock(parent, time.Duration(d.TimeoutSeconds)*time.Second)
	defer stop()
	d.clock = clock
	title := d.Persona + " on " + d.Target
	schema := s.schemaToSend(d.Task, title)
	call := s.callRelayed
	restarts := restarts{}
	if route, _ := s.runner.route(); route.relay == nil {
		call, restarts = s.callDirect, directRestarts()
	}
	for {
		run, err := call(ctx, d, schema)
		d.add(run)
		stopped, wasStopped := errors.AsType[*fault](err)
		switch {
		case parent.Err() != nil:
			return cancelled(parent)
		case ctx.Err() != nil && run.traffic.Failure == nil:
			s.runner.log(title+": timed out", run.Stderr)
			return &fault{class: scorecard.Timeout, cause: fmt.Sprintf("No answer came within %d seconds.", d.TimeoutSeconds)}
		case wasStopped:
			return stopped
		case err != nil:
			return s.runner.unknown("Codex could not be started", err)
		}
		f := s.runner.judge(run)
		if f == nil {
			// An answer that needed no command does not wait for the copy.
			return cmp.Or(s.accept(d, run, title), s.copy.failed())
		}
		s.runner.log(fmt.Sprintf("%s: %s, exit code %d", title, f.class, run.ExitCode), run.Failure, run.Garbled, run.Stderr, run.hooks.Answer)
		if run.cause == codex.SchemaRefused && schema != "" {
			schema = ""
			d.faults = append(d.faults, fault{class: scorecard.SchemaInvalid, recoverable: true, cause: fmt.Sprintf(
				"The provider refused `%s`, so the call was repeated without a schema: %s.", cmp.Or(d.SchemaFile, "the built-in schema"), excerpt(run.Failure))})
		} else if !restarts.wait(ctx, run.cause, clock.left()) {
			return cmp.Or(cancelled(parent), f)
		}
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

// add takes in what a run of Codex cost and showed, however it ended.
func (d *delegation) add(run codexRun) {
	meta := &d.Response.Metadata
	meta.Model = cmp.Or(run.traffic.Model, meta.Model)
	total := meta.Spent().Plus(run.traffic.Usage)
	meta.TokensIn, meta.TokensOut = total.In, total.Out
	meta.TokensCached, meta.TokensCacheWrite = total.Cached, total.CacheWrite
	d.Decisions, d.earlier = append(d.Decisions, run.hooks.Records...), append(d.earlier, run.hooks.Findings...)
	for _, u := range run.hooks.Unreviewed {
		d.Unreviewed = append(slices.DeleteFunc(d.Unreviewed, func(earlier Unreviewed) bool { return earlier.Path == u.Path }), Unreviewed(u))
	}
	for attempt, commands := range run.hooks.Denied {
		d.denied[attempt] = append(d.denied[attempt], commands...)
	}
	if cut := run.traffic.Cut; cut != nil {
		d.faults = append(d.faults, promptCut(*cut))
	}
}

// accept keeps what it can of the final answer.
func (s *Session) accept(d *delegation, run codexRun, title string) *fault {
	a := d.shape().Read(run.hooks.Answer)
	if run.traffic.Commentary {
		a = answer.Answer{Class: scorecard.JSONParseError, Problem: "the model ended on commentary, which is no answer"}
	}
	// An opinion on a part of its prompt must not clear a finding.
	if unfounded := d.kind().AsksOpinion() && run.traffic.Cut != nil; a.Problem == "" && !unfounded || len(a.Findings) > 0 {
		d.Response.Status = OK
		d.Response.Findings = a.Findings
		d.Opinion = a.Opinion
		d.earlier = d.earlier[:len(d.earlier)-1]
	}
	if a.Problem != "" {
		refusal := s.maskCode(run.traffic.Refusal)
		s.runner.log(title+": "+a.Problem, run.hooks.Answer, refusal)
		cause := "After two chances to mend it, " + excerpt(a.Problem) + "."
		if refusal != "" {
			cause = `The model refused: "` + excerpt(refusal) + `". ` + cause
		}
		return &fault{class: a.Class, cause: cause}
	}
	if !run.hooks.Unfinished {
		d.Trace = &Trace{Commands: run.hooks.Commands, Outputs: run.hooks.Outputs}
	}
	return nil
}
