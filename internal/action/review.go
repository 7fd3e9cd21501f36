package action

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"sync"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger/backup"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/runfolder"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/scorecard"
)

// reviewJob is a run in a workflow that reviews a change and publishes the result.
type reviewJob struct {
	*job
	// onlyRefresh writes the comment again from the ledger, for a pull request whose own runs cannot. It calls no model.
	onlyRefresh bool
	// id is random, and stands for the job in the pull request's history.
	id    string
	scope ci.Scope
	role  dispatch.Role
	// target is kept as good as is known, so that a failure at any step lands on the right check.
	target    ci.Target
	publisher *ci.Publisher
	// comments returns nil if there is no pull request whose comments count.
	comments func() *ci.Discussion
	// rules and skipAuthors are the policy's, once it is read.
	rules       ci.WaiveRules
	skipAuthors []string
	backup      backup.Place
}

func (j *reviewJob) run(ctx context.Context) (passed bool, _ error) {
	j.id = rand.Text()
	report, err := j.review(ctx)
	switch {
	case err != nil && ctx.Err() != nil:
		err = review.ErrCancelled
	case errors.Is(err, ci.ErrNoChange):
		err = policy.Usage(err)
	}
	if err != nil {
		j.runner.Error(err)
		if j.given["shard"] == "" && !j.onlyRefresh { // the text, since the inputs may be what is wrong
			j.fail(ctx, err)
		}
		return false, err
	}
	if report != nil {
		j.runner.Print("\n" + annotate.Text(report, false))
		j.publisher.Complete(ctx, report)
	}
	if ctx.Err() != nil {
		j.runner.Error(review.ErrCancelled)
		return false, review.ErrCancelled
	}
	return report == nil || report.Passed(), nil
}

func (j *reviewJob) start(ctx context.Context) {
	if j.publisher == nil {
		j.publisher = j.runner.Start(ctx, j.client, j.target)
	}
}

// finish returns the publisher, once it knows what the review saw.
func (j *reviewJob) finish(ctx context.Context) *ci.Publisher {
	j.start(ctx)
	j.publisher.Since(j.comments(), j.rules)
	return j.publisher
}

// review does everything but complete the check. A job with only a share of the plan has no report.
func (j *reviewJob) review(ctx context.Context) (*scorecard.Report, error) {
	inputs, err := j.setUp(ctx)
	j.comments = sync.OnceValue(func() *ci.Discussion { return j.event.Discussion(ctx, j.client, j.scope.Name) })
	if err != nil {
		return nil, err
	}
	go j.comments()

	repo, resources, err := j.open(ctx, inputs)
	if err != nil {
		return nil, err
	}
	subject, err := j.read(ctx, repo, inputs)
	if err != nil {
		return nil, err
	}
	j.findBackup(ctx, repo, inputs)
	options := resources.Options
	options.PullRequest, options.Notices = j.state(ctx)
	options.Scanned = j.branch(inputs)
	planned, err := plan.New(ctx, subject.Change, subject.InForce, plan.Options{SkipAuthor: j.skipsAuthor(options.PullRequest)})
	if err != nil {
		return nil, err
	}

	j.runner.Print("Reviewing " + subject.Change.Commits.String() + ".")
	result, err := review.Run(ctx, subject, planned, options)
	if err != nil {
		return nil, err
	}
	j.announceLedger(result)
	if j.onlyRefresh && !result.WentByLedger {
		return nil, nil
	}
	if !j.role.Concludes() {
		j.runner.Print(j.role.Handover(result.Report.Usage.Delegations, string(resources.Folder)))
		return nil, j.setOutputs(resources.Folder, nil)
	}
	result.Report = j.summarise(ctx, options.PullRequest, result)
	j.publisher.Annotate(ctx, result.Report)
	return result.Report, j.save(resources, result)
}

// open opens the checkout and the run's resources, and starts on what can be done while git fetches.
func (j *reviewJob) open(ctx context.Context, inputs policy.Settings) (*change.Repo, *review.Resources, error) {
	repo, err := j.openRepo(ctx)
	if err != nil {
		return nil, nil, err
	}
	access := delegate.Config{APIKey: j.apiKey(), BaseURL: inputs.BaseURL, KeyHeader: inputs.KeyHeader, Requester: j.requester}
	access.NoKeyHint, access.NoKeyRemedy = j.event.NoKeyHint(), j.event.NoKeyAdvice()
	if j.onlyRefresh {
		access = delegate.Config{NoKeyHint: "A waiver's job calls no model.", NoKeyRemedy: scorecard.ForkRemedy}
	}
	resources, err := review.Open(ctx, review.Setup{Repo: repo, OutDir: inputs.OutDir, Access: access, Version: j.version, Progress: j.runner.Print})
	if err != nil {
		return nil, nil, err
	}
	j.closers = append(j.closers, resources.Close)
	resources.Run.Repository, resources.Run.Workflow = j.runner.Where()
	resources.Secrets = append(resources.Secrets, j.apiKey(), j.runner.Input("github-token"), j.runner.Input("policy-token"))
	if j.role.Delegates() {
		resources.Runner.Warm()
	}
	go secrets.Default().Mask("") // compiles the rules
	return repo, resources, nil
}

func (j *reviewJob) save(resources *review.Resources, result review.Result) error {
	report, page := result.Report, j.runner.Page(j.target)
	if err := resources.Save(result, annotate.SARIF(report, page.Name, j.version), annotate.Markdown(report, page, annotate.FileBytes)); err != nil {
		return err
	}
	return j.setOutputs(resources.Folder, report)
}

// setUp settles what is reviewed, and checks the inputs.
func (j *reviewJob) setUp(ctx context.Context) (inputs policy.Settings, err error) {
	place := j.place()
	var lookupErr error
	j.event, lookupErr = j.event.About(ctx, j.client, place.PullRequest)
	j.scope = ci.Scope{Name: place.Name, Narrowed: j.given.Narrows()}
	j.target = j.event.Target(j.scope)
	inputs, err = policy.Resolve(j.given)
	if err != nil {
		return inputs, policy.Usage(err)
	}
	j.role = dispatch.RoleOf(inputs)
	return inputs, lookupErr
}

// read reads the change and its policy, and starts the check as soon as its name is certain.
func (j *reviewJob) read(ctx context.Context, repo *change.Repo, inputs policy.Settings) (review.Subject, error) {
	r, defaultTip, err := j.event.Change(ctx, repo, j.client, ci.Range{Base: inputs.Base, Head: inputs.Head})
	if err != nil {
		return review.Subject{}, err
	}
	j.target.Head = r.Head
	subject, err := j.subject(ctx, repo, r, defaultTip)
	if err != nil {
		return subject, err
	}
	j.scope.Loosened, j.rules = subject.Loosened, waiveRules(subject.Settings)
	j.skipAuthors = subject.Settings.SkipAuthors
	j.target.Name, j.target.Inline = j.event.Target(j.scope).Name, subject.Settings.InlineComments
	if j.role.Concludes() {
		j.start(ctx)
	}
	return subject, nil
}

func (j *reviewJob) setOutputs(folder runfolder.Folder, r *scorecard.Report) error {
	dir, err := filepath.Abs(string(folder))
	if err = errors.Join(err, j.runner.Output("run-dir", dir)); r == nil {
		return err
	}
	return errors.Join(err, j.runner.Outputs(r),
		j.runner.Output("report", filepath.Join(dir, runfolder.Report)), j.runner.Output("sarif", filepath.Join(dir, runfolder.SARIF)))
}
