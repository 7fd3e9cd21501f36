package ci

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/scorecard"
)

const (
	// grace is how long publishing may go on after a cancellation. The runner kills us after 7.5 s and 2.5 s more.
	grace = 6500 * time.Millisecond
	// summaryBytes stays under a check's 65,535 bytes, and under a comment's 65,536 characters with its marker.
	summaryBytes = 65_000
	// stepSummaryBytes leaves room for notes under 1 MiB, above which the runner drops the whole summary.
	stepSummaryBytes = 1_000_000
	// loggedPerLevel is how many annotations of each level the runner shows for a step.
	loggedPerLevel = 10
)

// Target says where a review is published.
type Target struct {
	Name string
	// Head is the commit that gets the check.
	Head string
	// PullRequest gets the summary comment, unless it is 0.
	PullRequest int
	Inline      bool
	// Queued is the pull request that a merge group is for. Its comment tells of the group's failure.
	Queued int

	defaultBranch string
	// noCheck is for a comment's job. The pull request's own job runs again after it, and gives the verdict.
	noCheck bool
	// readOnly says that GitHub is expected to refuse every write, as it does a fork's.
	readOnly bool
}

// ReadOnly reports whether GitHub is expected to refuse every write.
func (t Target) ReadOnly() bool { return t.readOnly }

// Publisher publishes one review, with one write to GitHub at a time. What
// GitHub refuses is named in the log and the step summary, and never changes the verdict.
type Publisher struct {
	runner  *Runner
	client  *Client
	target  Target
	page    annotate.Page
	check   *checkRun
	started func() error
	// waitForUpload waits for what Annotate began. It is nil before that.
	waitForUpload func() annotationUpload
	// summarised is the reading that this run's summary followed, or nil if it wrote none.
	summarised *Discussion
	// earlier is what the review saw when it began, or nil, and rules are those that it went by.
	earlier *Discussion
	rules   WaiveRules
}

var errNoCheck = errors.New("this job has no check")

// Start shows the check as running, without waiting for GitHub. Summarise and Complete must follow, or Fail.
func (r *Runner) Start(ctx context.Context, client *Client, target Target) *Publisher {
	p := &Publisher{runner: r, client: client, target: target, page: r.Page(target)}
	p.check = &checkRun{Client: client, name: target.Name, head: target.Head, detailsURL: p.page.RunURL}
	p.started = sync.OnceValue(func() error {
		if target.noCheck {
			return errNoCheck
		}
		ctx, stop := outlasting(ctx, grace)
		defer stop()
		return p.check.create(ctx)
	})
	go p.started() //nolint:errcheck // awaitCheck asks again
	return p
}

// Since tells the publisher what the review saw when it began, so that it can tell what has changed by its end.
func (p *Publisher) Since(d *Discussion, rules WaiveRules) { p.earlier, p.rules = d, rules }

// awaitFirstWrite keeps to one write at a time, unless the run is cancelled.
func (p *Publisher) awaitFirstWrite(ctx context.Context) {
	done := make(chan error, 1)
	go func() { done <- p.started() }()
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// awaitCheck tries again if the check could not be started, since an outage may be over by the end of a review.
func (p *Publisher) awaitCheck(ctx context.Context) error {
	if p.waitForUpload != nil {
		p.waitForUpload() // one write at a time
	}
	if err := p.started(); !temporary(err) || errors.Is(err, errNoCheck) {
		return err
	}
	return p.check.create(ctx)
}

// Page returns the links of this workflow run.
func (r *Runner) Page(t Target) annotate.Page {
	page := annotate.Page{Name: t.Name, DefaultBranch: t.defaultBranch}
	if server := r.getenv("GITHUB_SERVER_URL"); server != "" {
		page.RepositoryURL = server + "/" + r.getenv("GITHUB_REPOSITORY")
		page.RunURL = page.RepositoryURL + "/actions/runs/" + r.getenv("GITHUB_RUN_ID")
	}
	return page
}

// outlasting returns a context that ends some time after ctx does.
func outlasting(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return later, func() { stop(); cancel() }
}

// Complete writes the step summary, the check and the inline comments. If ctx has ended or ends on the way, it completes the check as cancelled.
func (p *Publisher) Complete(ctx context.Context, r *scorecard.Report) {
	later, stop := outlasting(ctx, grace)
	defer stop()

	// Rendering happens while the first annotations are on their way.
	summary := sync.OnceValue(func() string { return annotate.Markdown(r, p.page, summaryBytes) })
	var rendering sync.WaitGroup
	rendering.Go(func() {
		p.runner.warn("The step summary was not written", "", p.runner.summary(annotate.Markdown(r, p.page, stepSummaryBytes)))
		p.logAnnotations(annotate.GapAnnotations(r), annotate.Annotations(r))
		summary()
	})
	err := p.completeCheck(ctx, later, r, summary)
	rendering.Wait()
	p.warn("The check run was not fully written, so only the log has the worst annotations", "checks: write", err)

	if p.summarised == nil || p.target.Queued != 0 || ctx.Err() != nil {
		return
	}
	p.warn("A dispute was not answered", "pull-requests: write", p.summarised.answerDisputes(ctx, r, p.page))
	if p.target.Inline {
		p.warn("Inline comments were not written", "pull-requests: write", p.summarised.putInline(ctx, r, p.target.Name))
	}
}

func conclusion(r *scorecard.Report) string {
	switch {
	case !r.Passed():
		return "failure"
	case r.Verdict == scorecard.Incomplete:
		return "neutral"
	default:
		return "success"
	}
}

// Fail says in the comment and on the check why there is no report. ledger is as Compose.
func (p *Publisher) Fail(ctx context.Context, cause error, ledger func(now Stored) string) {
	later, stop := outlasting(ctx, grace)
	defer stop()
	if p.waitForUpload != nil {
		p.waitForUpload() // one write at a time
	}
	queued, heading := p.target.Queued != 0, fmt.Sprintf("❌ %s could not review %.7s", p.target.Name, p.target.Head)
	if queued {
		heading += " in the merge queue"
	}
	p.writeSummary(ctx, false, func(now *Discussion, held Stored) *summaryComment {
		next := &summaryComment{ledger: ledger(held), queueFailed: queued, text: annotate.Note(heading, cause.Error())}
		switch {
		case ctx.Err() != nil || p.overtaken(now):
			return p.ledgerOnly(now, next.ledger)
		case len(now.summaries) == 0 && !queued && next.ledger == "":
			return nil
		default: // an earlier commit's "Passed" must not stay the last word, and the queue's check does not show on the pull request
			return next
		}
	})

	conclusion, title := "failure", "The review could not run"
	if ctx.Err() != nil {
		conclusion, title = "cancelled", "Cancelled"
	}
	err := p.awaitCheck(later)
	if err == nil {
		err = p.check.update(later, conclusion, title, annotate.Note(title, cause.Error()), nil)
	}
	p.warn("The check run was not written", "checks: write", err)
}

// Error puts the reason why there is no report in the log and the step summary.
func (r *Runner) Error(cause error) {
	r.annotate(annotate.Annotation{Level: annotate.Failure, Title: "council-action", Message: cause.Error()})
	_ = r.summary(annotate.Note("The review could not run", cause.Error())) // the log has it
}

// logAnnotations writes as many as the runner shows, gaps first. GitHub may file our check under a suite that it no longer shows.
func (p *Publisher) logAnnotations(gaps, findings []annotate.Annotation) {
	logged := map[annotate.Level]int{}
	for _, a := range gaps {
		logged[a.Level]++
		p.runner.annotate(a)
	}
	for _, a := range findings {
		if logged[a.Level] < loggedPerLevel {
			logged[a.Level]++
			p.runner.annotate(a)
		}
	}
}

// Warn puts a warning in the log and the step summary.
func (r *Runner) Warn(title, message string) {
	r.annotate(annotate.Annotation{Level: annotate.Warning, Title: title, Message: message})
	_ = r.summary(annotate.Note(title, message)) // the log has it
}

// warn keeps quiet about a write that nobody could have made work.
func (p *Publisher) warn(what, permission string, err error) {
	if errors.Is(err, errNoCheck) || p.target.readOnly && status(err) == http.StatusForbidden {
		return
	}
	p.runner.warn(what, permission, err)
}

// warn names the permission if its lack is the cause.
func (r *Runner) warn(what, permission string, err error) {
	if err == nil {
		return
	}
	cause := err.Error()
	switch status(err) {
	case http.StatusForbidden:
		cause = fmt.Sprintf("the token lacks `%s`. Add it to the job's `permissions`; a fork's token can never have it. (%v)", permission, err)
	case http.StatusUnauthorized:
		cause = fmt.Sprintf("`github-token` is missing or not valid. It needs `%s`. (%v)", permission, err)
	}
	r.Warn(what, cause)
}
