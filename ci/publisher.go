package ci

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/scorecard"
)

const (
	// grace is how long publishing may go on after a cancellation. The runner kills us after 7.5 s and 2.5 s more.
	grace = 5 * time.Second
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
}

// Publisher publishes one review, with one write to GitHub at a time. What
// GitHub refuses is named in the log and the step summary, and never changes the verdict.
type Publisher struct {
	runner  *Runner
	client  *Client
	target  Target
	page    annotate.Page
	started func() (*checkRun, error)
}

// Start shows the check as running, without waiting for GitHub. Publish or Fail must follow.
func (r *Runner) Start(ctx context.Context, client *Client, target Target) *Publisher {
	p := &Publisher{runner: r, client: client, target: target, page: r.Page(target.Name)}
	p.started = sync.OnceValues(func() (*checkRun, error) {
		ctx, stop := withGrace(ctx)
		defer stop()
		return client.createCheck(ctx, target.Name, target.Head, p.page.RunURL)
	})
	go p.started() //nolint:errcheck // check asks again
	return p
}

// check tries again if the check could not be started, since an outage may be over by the end of a review.
func (p *Publisher) check(ctx context.Context) (*checkRun, error) {
	check, err := p.started()
	if code := status(err); err != nil && (code == 0 || code >= http.StatusTooManyRequests) {
		return p.client.createCheck(ctx, p.target.Name, p.target.Head, p.page.RunURL)
	}
	return check, err
}

// Page returns the links of this workflow run.
func (r *Runner) Page(name string) annotate.Page {
	page := annotate.Page{Name: name}
	if server := r.getenv("GITHUB_SERVER_URL"); server != "" {
		page.RepositoryURL = server + "/" + r.getenv("GITHUB_REPOSITORY")
		page.RunURL = page.RepositoryURL + "/actions/runs/" + r.getenv("GITHUB_RUN_ID")
	}
	return page
}

// withGrace returns a context that ends a little after ctx does.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return later, func() { stop(); cancel() }
}

// Publish writes the step summary, the check and the comments. If ctx has ended
// or ends on the way, it completes the check as cancelled and leaves the comments alone.
func (p *Publisher) Publish(ctx context.Context, r *scorecard.Report) {
	// Rendering happens while the first annotations are on their way.
	summary := sync.OnceValue(func() string { return annotate.Markdown(r, p.page, summaryBytes) })
	var rendering sync.WaitGroup
	rendering.Go(func() {
		p.warn("The step summary was not written", "", p.runner.summary(annotate.Markdown(r, p.page, stepSummaryBytes)))
		for _, a := range annotate.GapAnnotations(r) {
			p.runner.annotate(a)
		}
		summary()
	})

	// The thread is read during the check's last write: late enough to notice a newer push, at no cost in time.
	thread := sync.OnceValues(func() (*thread, error) { return p.client.readThread(ctx, p.target.PullRequest, p.target.Name) })
	readAhead := func() {
		if p.target.PullRequest != 0 {
			go thread() //nolint:errcheck // asked again below
		}
	}
	err := p.completeCheck(ctx, r, summary, readAhead)
	if rendering.Wait(); err != nil {
		p.warn("The check run was not fully written, so annotations are in the log", "checks: write", err)
		p.logAnnotations(annotate.Annotations(r))
	}
	if p.target.PullRequest == 0 || ctx.Err() != nil {
		return
	}

	t, err := thread()
	if err == nil && t.head != r.Head {
		p.runner.Print("The pull request has a newer commit, so its comments are left to that run.")
		return
	}
	if err == nil {
		err = t.putSummary(ctx, summary())
	}
	p.warn("The summary comment was not written", "pull-requests: write", err)
	if err == nil && p.target.Inline {
		p.warn("Inline comments were not written", "pull-requests: write", t.putInline(ctx, r, p.target.Name))
	}
}

func (p *Publisher) completeCheck(ctx context.Context, r *scorecard.Report, summary func() string, beforeLast func()) error {
	later, stop := withGrace(ctx)
	defer stop()
	check, err := p.check(later)
	if err != nil {
		return err
	}
	title, annotations := annotate.Title(r), annotate.Annotations(r)
	var lost error
	for len(annotations) > annotationsPerRequest && ctx.Err() == nil && (lost == nil || status(lost) == http.StatusUnprocessableEntity) {
		if err := check.update(ctx, "", title, title, annotations[:annotationsPerRequest]); err != nil {
			lost = err
		}
		annotations = annotations[annotationsPerRequest:]
	}
	annotations = annotations[:min(len(annotations), annotationsPerRequest)]

	beforeLast()
	if ctx.Err() == nil {
		if err = check.update(ctx, conclusion(r), title, summary(), annotations); err != nil && len(annotations) > 0 {
			lost, err = err, check.update(ctx, conclusion(r), title, summary(), nil) // the verdict matters more than its annotations
		}
	}
	if ctx.Err() != nil {
		return check.update(later, "cancelled", "Cancelled", summary(), nil)
	}
	return errors.Join(lost, err)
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

// Fail completes the check with the reason why there is no report.
func (p *Publisher) Fail(ctx context.Context, cause error) {
	later, stop := withGrace(ctx)
	defer stop()
	conclusion, title := "failure", "The review could not run"
	if ctx.Err() != nil {
		conclusion, title = "cancelled", "Cancelled"
	}
	check, err := p.check(later)
	if err == nil {
		err = check.update(later, conclusion, title, annotate.Note(title, cause.Error()), nil)
	}
	p.warn("The check run was not written", "checks: write", err)

	if p.target.PullRequest == 0 || ctx.Err() != nil {
		return
	}
	// An earlier commit's "Passed" must not stay the last word.
	if t, err := p.client.readThread(ctx, p.target.PullRequest, p.target.Name); err == nil && t.summaryID != 0 && t.head == p.target.Head {
		note := annotate.Note(fmt.Sprintf("❌ %s could not review %.7s", p.target.Name, t.head), cause.Error())
		p.warn("The summary comment was not written", "pull-requests: write", t.putSummary(ctx, note))
	}
}

// Error puts the reason why there is no report in the log and the step summary.
func (r *Runner) Error(cause error) {
	r.annotate(annotate.Annotation{Level: annotate.Failure, Title: "council-action", Message: cause.Error()})
	_ = r.summary(annotate.Note("The review could not run", cause.Error())) // the log has it
}

func (p *Publisher) logAnnotations(annotations []annotate.Annotation) {
	for _, level := range []annotate.Level{annotate.Failure, annotate.Warning, annotate.Notice} {
		ofLevel := slices.DeleteFunc(slices.Clone(annotations), func(a annotate.Annotation) bool { return a.Level != level })
		for _, a := range ofLevel[:min(len(ofLevel), loggedPerLevel)] {
			p.runner.annotate(a)
		}
	}
}

func (p *Publisher) warn(what, permission string, err error) {
	if err == nil {
		return
	}
	cause := err.Error()
	if code := status(err); code == http.StatusForbidden || code == http.StatusUnauthorized {
		cause = fmt.Sprintf("the token lacks `%s`. Add it to the job's `permissions`; a fork's token can never have it. (%v)", permission, err)
	}
	p.runner.annotate(annotate.Annotation{Level: annotate.Warning, Title: what, Message: cause})
	_ = p.runner.summary(annotate.Note(what, cause)) // the log has it
}
