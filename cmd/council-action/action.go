package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/conductor"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/runfolder"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/scorecard"
)

const scanSuffix = " (scan)"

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
	// target is kept as good as is known, so that a failure at any step lands on the right check.
	target    ci.Target
	publisher *ci.Publisher
}

func (a *action) run(ctx context.Context) exitCode {
	report, err := a.review(ctx)
	if err != nil && ctx.Err() != nil {
		err = errCancelled
	}
	switch {
	case err != nil:
		a.runner.Error(err)
		if a.client != nil && a.given["shard"] == "" {
			a.start(ctx).Fail(ctx, err)
		}
		return codeOf(err)
	case report != nil:
		a.runner.Print("\n" + annotate.Text(report, false))
		a.start(ctx).Publish(ctx, report)
	}
	if ctx.Err() != nil {
		a.runner.Error(errCancelled)
		return exitBroken
	}
	return exitUnless(report == nil || report.Passed())
}

func (a *action) start(ctx context.Context) *ci.Publisher {
	if a.publisher == nil {
		a.publisher = a.runner.Start(ctx, a.client, a.target)
	}
	return a.publisher
}

// review does everything but publish. A shard has no report.
func (a *action) review(ctx context.Context) (*scorecard.Report, error) {
	inputs, err := a.setUp(ctx)
	if err != nil {
		return nil, err
	}
	commands := sync.OnceValues(func() (*scorecard.PullRequest, ci.Commands) { return a.readCommands(ctx) })
	go commands()

	repo, err := change.Open(ctx, ".", gitSettings(a.runner.Input("github-token"))...)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	access := delegate.Config{APIKey: a.runner.Input("openai-api-key"), NoKeyHint: a.event.NoKeyHint()}
	w, err := openWorkshop(ctx, repo, inputs, access, a.runner.Print)
	if err != nil {
		return nil, err
	}
	defer w.close()
	if inputs.Collect == "" {
		w.Runner.Warm()
	}
	go secrets.Default().Mask("") // compiles the rules while git fetches

	plan, err := a.plan(ctx, repo, inputs)
	if err != nil {
		return nil, err
	}
	pr, ordered := commands()
	w.Waivers, w.GapsAccepted, w.Secrets = ordered.Waivers, ordered.GapsAccepted, append(w.Secrets, a.runner.Input("github-token"))
	a.runner.Print("Reviewing " + describe(plan.Commits) + ".")
	report, decisions, err := conductor.Review(ctx, plan, w.Options)
	if err != nil {
		return nil, err
	}
	if inputs.Shards > 0 {
		w.finishShard(inputs, report)
		return nil, a.setOutputs(w.folder, nil)
	}
	report.PullRequest, report.Notices = pr, append(report.Notices, ordered.Notices...)
	if err := w.save(report, decisions, a.runner.Page(a.target.Name)); err != nil {
		return nil, err
	}
	return report, a.setOutputs(w.folder, report)
}

// setUp reads the event and the inputs.
func (a *action) setUp(ctx context.Context) (inputs policy.Settings, err error) {
	a.given = policy.Values{}
	for _, setting := range policy.All {
		a.given[setting.Name] = a.runner.Input(setting.Name)
	}
	if a.event, err = a.runner.Event(); err != nil {
		return inputs, conductor.Usage(err)
	}
	if a.client, err = a.runner.Client(a.runner.Input("github-token")); err != nil {
		return inputs, conductor.Usage(err)
	}

	// The check's name and commit come first, so that even a bad input is reported in the right place.
	place, err := policy.Resolve(policy.Values{"name": a.given["name"], "pull-request": a.given["pull-request"]})
	if err != nil {
		place, _ = policy.Resolve()
	}
	var lookupErr error
	if n := place.PullRequest; n != 0 && (a.event.PullRequest == nil || a.event.PullRequest.Number != n) {
		if a.event.PullRequest, lookupErr = a.client.PullRequest(ctx, n); lookupErr == nil {
			a.event.Head = a.event.PullRequest.Head
		}
	}
	a.target = ci.Target{Name: place.Name, Head: a.event.Head}
	if a.event.PullRequest != nil {
		a.target.PullRequest = a.event.PullRequest.Number
	}
	if whole := a.event.PullRequest != nil || a.event.Name == "merge_group"; !whole || a.given["paths"]+a.given["base"]+a.given["head"] != "" {
		a.target.Name += scanSuffix
	}
	if inputs, err = policy.Resolve(a.given); err != nil {
		return inputs, conductor.Usage(err)
	}
	return inputs, lookupErr
}

// plan reads the change and its policy, and starts the check as soon as its name is certain.
func (a *action) plan(ctx context.Context, repo *change.Repo, inputs policy.Settings) (*conductor.Plan, error) {
	commits, err := origin{repo, a.client}.commits(ctx, a.event, inputs)
	if err != nil {
		return nil, err
	}
	a.target.Head = commits.Head
	subject, err := conductor.Read(ctx, repo, commits, a.given, "")
	if err != nil {
		return nil, err
	}
	// On a pull request's own events, the inputs are the workflow's. On any other, someone may have typed them.
	byHand := !strings.HasPrefix(a.event.Name, "pull_request") && a.event.Name != "merge_group"
	if byHand && subject.Loosened() && !strings.HasSuffix(a.target.Name, scanSuffix) {
		a.target.Name += scanSuffix
	}
	if a.target.Inline = subject.Settings.InlineComments; inputs.Shards == 0 {
		a.start(ctx)
	}
	return conductor.NewPlan(ctx, subject)
}

// readCommands returns the pull request whose comments count, if there is one, and what they order.
func (a *action) readCommands(ctx context.Context) (*scorecard.PullRequest, ci.Commands) {
	pr := a.event.PullRequest
	if pr == nil && a.event.Queued != 0 {
		var err error
		if pr, err = a.client.PullRequest(ctx, a.event.Queued); err != nil {
			return nil, ci.Commands{Notices: []string{fmt.Sprintf("No waiver from a comment applies, because %v.", err)}}
		}
	}
	if pr == nil {
		return nil, ci.Commands{}
	}
	at := scorecard.PullRequest{Number: pr.Number, Head: pr.Head}
	return &at, a.client.Commands(ctx, at)
}

func (a *action) setOutputs(folder runfolder.Folder, r *scorecard.Report) error {
	dir, err := filepath.Abs(string(folder))
	outputs := [][2]string{{"run-dir", dir}}
	if r != nil {
		open, blockers := r.Open(), 0
		for _, f := range open {
			if f.Severity == scorecard.Blocker {
				blockers++
			}
		}
		var classes []string
		for _, class := range r.GapClasses() {
			classes = append(classes, string(class))
		}
		outputs = append(outputs, [][2]string{
			{"verdict", string(r.Verdict)}, {"blockers", strconv.Itoa(blockers)}, {"findings", strconv.Itoa(len(open))},
			{"gaps", strconv.Itoa(len(r.Gaps))}, {"gap-classes", strings.Join(classes, ",")},
			{"report", filepath.Join(dir, runfolder.Report)}, {"sarif", filepath.Join(dir, runfolder.SARIF)},
		}...)
	}
	for _, output := range outputs {
		err = errors.Join(err, a.runner.Output(output[0], output[1]))
	}
	return err
}
