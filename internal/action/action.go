// Package action is the job in a workflow: it reads the event and the inputs, and then reviews a change or answers a comment.
package action

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
)

// job is one run in a workflow.
type job struct {
	runner *ci.Runner
	client *ci.Client
	event  ci.Event
	given  policy.Values
	// version is ours.
	version string
	// closers run after publishing: removing a large tree takes longer than a cancelled job has.
	closers []func()
}

// Run does what the event asks for, and reports whether the gate passed. It has already put any error in log, in the runner's form.
func Run(ctx context.Context, log io.Writer, version string) (passed bool, err error) {
	j := &job{runner: ci.NewRunner(os.Getenv, log), version: version}
	defer j.close()
	if err := j.connect(); err != nil {
		j.runner.Error(err)
		return false, policy.Usage(err)
	}
	switch j.task() {
	case ci.AnswerComment:
		j.answerer(ctx).Answer(ctx, j.event)
	case ci.DoNothing:
		j.runner.Print("The pull request is closed, so nothing is reviewed. To review it anyway, set `pull-request`.")
	case ci.ReviewChange:
		return (&reviewJob{job: j}).run(ctx)
	}
	return true, nil
}

func (j *job) task() ci.Task { return j.event.Task(j.given["pull-request"] != "") }

func (j *job) apiKey() string { return j.runner.Input("openai-api-key") }

// hasKey reports whether the job can sign in to a model. A runner of one's own may be signed in with `codex login`.
func (j *job) hasKey() bool { return j.apiKey() != "" || codex.StoredLogin() != codex.Login{} }

func (j *job) close() {
	for _, closer := range slices.Backward(j.closers) {
		closer()
	}
}

// connect reads the event and the inputs.
func (j *job) connect() (err error) {
	j.given = policy.Values{}
	for _, setting := range policy.All {
		j.given[setting.Name] = j.runner.Input(setting.Name)
	}
	j.event, err = j.runner.Event()
	if err != nil {
		return err
	}
	j.client, err = j.runner.Client(j.runner.Input("github-token"))
	return err
}

// place resolves only the check's name, the pull request and the workflow, so that even a bad input is reported in the right place.
func (j *job) place() policy.Settings {
	place, err := policy.Resolve(policy.Values{"name": j.given["name"], "pull-request": j.given["pull-request"], "workflow": j.given["workflow"]})
	if err != nil {
		place, _ = policy.Resolve()
	}
	return place
}

func (j *job) openRepo(ctx context.Context) (*change.Repo, error) {
	repo, err := change.Open(ctx, ".", change.RunnerSettings(os.Getenv("GITHUB_SERVER_URL"), j.runner.Input("github-token"))...)
	if err == nil {
		j.closers = append(j.closers, repo.Close)
	}
	return repo, err
}

func (j *job) subject(ctx context.Context, repo *change.Repo, r ci.Range, defaultTip string) (review.Subject, error) {
	return review.Read(ctx, repo, change.Commits{Base: r.Base, Head: r.Head, Tree: r.Head, Policy: defaultTip}, policy.Request{Given: j.given, Token: j.runner.Input("policy-token")})
}
