package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/conductor"
	"github.com/council-action/council-action/internal/plan"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/runfolder"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/scorecard"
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
	scope  ci.Scope
	// target is kept as good as is known, so that a failure at any step lands on the right check.
	target    ci.Target
	publisher *ci.Publisher
	// comments returns the pull request whose comments count, and those. Both are nil if there is none.
	comments func() (*ci.PullRequest, *ci.Discussion)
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
		return a.reviewAndPublish(ctx)
	}
	return exitPassed
}

func (a *action) close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
}

func (a *action) reviewAndPublish(ctx context.Context) exitCode {
	result, err := a.review(ctx)
	report := result.Report
	if err != nil && ctx.Err() != nil {
		err = errCancelled
	}
	switch {
	case err != nil:
		a.runner.Error(err)
		if a.given["shard"] == "" {
			a.finish(ctx).FailWithLedger(ctx, err, stored(result.Ledger))
		}
		return codeOf(err)
	case report != nil:
		a.runner.Print("\n" + annotate.Text(report, false))
		a.finish(ctx).PublishWithLedger(ctx, report, stored(result.Ledger))
	}
	if ctx.Err() != nil {
		a.runner.Error(errCancelled)
		return exitBroken
	}
	return exitUnless(report == nil || report.Passed())
}

func (a *action) start(ctx context.Context) {
	if a.publisher == nil {
		a.publisher = a.runner.Start(ctx, a.client, a.target)
	}
}

// finish returns the publisher, once it knows what the review saw.
func (a *action) finish(ctx context.Context) *ci.Publisher {
	if a.start(ctx); a.comments != nil {
		a.publisher.Since(a.comments())
	}
	return a.publisher
}

// review does everything but publish. A shard has no report.
func (a *action) review(ctx context.Context) (none conductor.Result, _ error) {
	inputs, err := a.setUp(ctx)
	if err != nil {
		return none, err
	}
	a.comments = sync.OnceValues(func() (*ci.PullRequest, *ci.Discussion) { return a.event.Discussion(ctx, a.client, a.scope.Name) })
	go a.comments()

	repo, err := a.openRepo(ctx)
	if err != nil {
		return none, err
	}
	access := delegate.Config{APIKey: a.runner.Input("openai-api-key"), NoKeyHint: a.event.NoKeyHint()}
	res, err := openResources(ctx, repo, inputs, access, a.runner.Print)
	if err != nil {
		return none, err
	}
	a.closers = append(a.closers, res.close)
	if inputs.Collect == "" {
		res.Runner.Warm()
	}
	go secrets.Default().Mask("") // compiles the rules while git fetches

	subject, err := a.read(ctx, repo, inputs)
	if err != nil {
		return none, err
	}
	pr, _ := a.comments()
	p, err := plan.New(ctx, subject.Change, subject.InForce, plan.Options{SkipAuthor: a.event.OnlyBy(pr, subject.Settings.SkipAuthors)})
	if err != nil {
		return none, err
	}
	opt := res.Options
	opt.Thread, opt.Notices = a.thread(ctx, subject.Settings)
	opt.Secrets = append(opt.Secrets, a.runner.Input("github-token"), a.runner.Input("policy-token"))
	a.runner.Print("Reviewing " + subject.Change.Commits.String() + ".")
	result, err := conductor.Review(ctx, subject, p, opt)
	if err != nil {
		return none, err
	}
	if inputs.Shards > 0 {
		res.finishShard(inputs, result.Report)
		return none, a.setOutputs(res.folder, nil)
	}
	if err := res.save(result, a.runner.Page(a.target.Name)); err != nil {
		return result, err // what it found is still stored in the ledger
	}
	return result, a.setOutputs(res.folder, result.Report)
}

// connect reads the event and the inputs.
func (a *action) connect() (err error) {
	a.given = policy.Values{}
	for _, setting := range policy.All {
		a.given[setting.Name] = a.runner.Input(setting.Name)
	}
	if a.event, err = a.runner.Event(); err != nil {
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

// setUp settles what is reviewed, and checks the inputs.
func (a *action) setUp(ctx context.Context) (inputs policy.Settings, err error) {
	place := a.place()
	var lookupErr error
	a.event, lookupErr = a.event.About(ctx, a.client, place.PullRequest)
	a.scope = ci.Scope{Name: place.Name, Narrowed: a.given["paths"]+a.given["base"]+a.given["head"] != ""}
	a.target = a.event.Target(a.scope)
	if inputs, err = policy.Resolve(a.given); err != nil {
		return inputs, policy.Usage(err)
	}
	return inputs, lookupErr
}

func (a *action) openRepo(ctx context.Context) (*change.Repo, error) {
	repo, err := change.Open(ctx, ".", change.RunnerSettings(os.Getenv("GITHUB_SERVER_URL"), a.runner.Input("github-token"))...)
	if err == nil {
		a.closers = append(a.closers, repo.Close)
	}
	return repo, err
}

// read reads the change and its policy, and starts the check as soon as its name is certain.
func (a *action) read(ctx context.Context, repo *change.Repo, inputs policy.Settings) (conductor.Subject, error) {
	r, defaultTip, err := a.event.Change(ctx, repo, a.client, ci.Range{Base: inputs.Base, Head: inputs.Head})
	if err != nil {
		return conductor.Subject{}, err
	}
	a.target.Head = r.Head
	subject, err := a.subject(ctx, repo, r, defaultTip)
	if err != nil {
		return subject, err
	}
	a.scope.Loosened = subject.Loosened
	if a.target.Name, a.target.Inline = a.event.Target(a.scope).Name, subject.Settings.InlineComments; inputs.Shards == 0 {
		a.start(ctx)
	}
	return subject, nil
}

func (a *action) subject(ctx context.Context, repo *change.Repo, r ci.Range, defaultTip string) (conductor.Subject, error) {
	return conductor.Read(ctx, repo, change.Commits{Base: r.Base, Head: r.Head, Tree: r.Head, Policy: defaultTip}, policy.Request{Given: a.given, Token: a.runner.Input("policy-token")})
}

func (a *action) setOutputs(folder runfolder.Folder, r *scorecard.Report) error {
	dir, err := filepath.Abs(string(folder))
	outputs := [][2]string{{"run-dir", dir}}
	if r != nil {
		open, blockers, waived := r.Open(), 0, 0
		for _, f := range r.Findings {
			if f.Status == scorecard.Waived {
				waived++
			} else if f.Status == scorecard.Open && f.Severity == scorecard.Blocker {
				blockers++
			}
		}
		var classes []string
		for _, class := range r.GapClasses() {
			classes = append(classes, string(class))
		}
		outputs = append(outputs, [][2]string{
			{"verdict", string(r.Verdict)}, {"blockers", strconv.Itoa(blockers)}, {"findings", strconv.Itoa(len(open))},
			{"waived", strconv.Itoa(waived)}, {"gaps", strconv.Itoa(len(r.Gaps))}, {"gap-classes", strings.Join(classes, ",")},
			{"report", filepath.Join(dir, runfolder.Report)}, {"sarif", filepath.Join(dir, runfolder.SARIF)},
		}...)
	}
	for _, output := range outputs {
		err = errors.Join(err, a.runner.Output(output[0], output[1]))
	}
	return err
}
