package main

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
)

func (a *app) actionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "action", Short: "Review and publish in a GitHub workflow (what action.yml runs)", Args: cobra.NoArgs,
		Long: "Read the workflow's event and the INPUT_<NAME> variables, review the change, and publish the result.",
		Run: func(cmd *cobra.Command, _ []string) {
			a.code = (&action{runner: ci.NewRunner(os.Getenv, a.out)}).run(cmd.Context())
		},
	}
}

// action is one run in a workflow.
type action struct {
	runner *ci.Runner
	client *ci.Client
	event  ci.Event
	given  policy.Values
	// closers run after publishing: removing a large tree takes longer than a cancelled job has.
	closers []func()
}

func (a *action) run(ctx context.Context) exitCode {
	defer a.close()
	if err := a.connect(); err != nil {
		a.runner.Error(err)
		return exitUsage
	}
	switch a.event.Task(a.given["pull-request"] != "") {
	case ci.AnswerComment:
		a.answer(ctx)
	case ci.DoNothing:
		a.runner.Print("The pull request is closed, so nothing is reviewed. To review it anyway, set `pull-request`.")
	case ci.ReviewChange:
		return (&reviewJob{action: a}).run(ctx)
	}
	return exitPassed
}

func (a *action) close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
}

// connect reads the event and the inputs.
func (a *action) connect() (err error) {
	a.given = policy.Values{}
	for _, setting := range policy.All {
		a.given[setting.Name] = a.runner.Input(setting.Name)
	}
	a.event, err = a.runner.Event()
	if err != nil {
		return err
	}
	a.client, err = a.runner.Client(a.runner.Input("github-token"))
	return err
}

// place resolves only the check's name and pull request, so that even a bad input is reported in the right place.
func (a *action) place() policy.Settings {
	place, err := policy.Resolve(policy.Values{"name": a.given["name"], "pull-request": a.given["pull-request"]})
	if err != nil {
		place, _ = policy.Resolve()
	}
	return place
}

func (a *action) openRepo(ctx context.Context) (*change.Repo, error) {
	repo, err := change.Open(ctx, ".", change.RunnerSettings(os.Getenv("GITHUB_SERVER_URL"), a.runner.Input("github-token"))...)
	if err == nil {
		a.closers = append(a.closers, repo.Close)
	}
	return repo, err
}

func (a *action) subject(ctx context.Context, repo *change.Repo, r ci.Range, defaultTip string) (review.Subject, error) {
	return review.Read(ctx, repo, change.Commits{Base: r.Base, Head: r.Head, Tree: r.Head, Policy: defaultTip}, policy.Request{Given: a.given, Token: a.runner.Input("policy-token")})
}
