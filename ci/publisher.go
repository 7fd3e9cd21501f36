package ci

import (
	"context"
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
	// Queued is the pull request that a merge group is for. Its comment tells of the group's failure.
	Queued int
}

// Publisher publishes one review, with one write to GitHub at a time. What
// GitHub refuses is named in the log and the step summary, and never changes the verdict.
type Publisher struct {
	runner  *Runner
	client  *Client
	target  Target
	page    annotate.Page
	check   *checkRun
	started func() error
	// ahead waits for what Annotate began. It is nil before that.
	ahead func() sending
	// earlier is what the review saw when it began, or nil, and rules are those that it went by.
	earlier *Discussion
	rules   WaiveRules
}

// Start shows the check as running, without waiting for GitHub. Publish or Fail must follow, with or without a ledger.
func (r *Runner) Start(ctx context.Context, client *Client, target Target) *Publisher {
	p := &Publisher{runner: r, client: client, target: target, page: r.Page(target.Name)}
	p.check = &checkRun{Client: client, name: target.Name, head: target.Head, detailsURL: p.page.RunURL}
	p.started = sync.OnceValue(func() error {
		ctx, stop := withGrace(ctx)
		defer stop()
		return p.check.create(ctx)
	})
	go p.started() //nolint:errcheck // awaitCheck asks again
	return p
}

// Since tells the publisher what the review saw when it began, so that it can tell what has changed by its end.
func (p *Publisher) Since(d *Discussion, rules WaiveRules) { p.earlier, p.rules = d, rules }

// awaitCheck tries again if the check could not be started, since an outage may be over by the end of a review.
func (p *Publisher) awaitCheck(ctx context.Context) error {
	if p.ahead != nil {
		p.ahead() // one write at a time
	}
	if err := p.started(); !temporary(err) {
		return err
	}
	return p.check.create(ctx)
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
// The summary comment keeps its ledger.
func (p *Publisher) Publish(ctx context.Context, r *scorecard.Report) {
	p.PublishWithLedger(ctx, r, keepLedger)
}

// PublishWithLedger is Publish, but stores the ledger that update returns: one line of base64url and
// dots, of at most 32,000 bytes. A cancelled run stores it too, under the text that the comment had.
//
// update is given what the comments hold just before the write, and is called again if the write is
// repeated. It is not called if they cannot be read, or if the pull request has a newer commit.
func (p *Publisher) PublishWithLedger(ctx context.Context, r *scorecard.Report, update func(now Stored) string) {
	later, stop := withGrace(ctx)
	defer stop()

	// Rendering happens while the first annotations are on their way.
	summary := sync.OnceValue(func() string { return annotate.Markdown(r, p.page, summaryBytes) })
	var rendering sync.WaitGroup
	rendering.Go(func() {
		p.runner.warn("The step summary was not written", "", p.runner.summary(annotate.Markdown(r, p.page, stepSummaryBytes)))
		for _, a := range annotate.GapAnnotations(r) {
			p.runner.annotate(a)
		}
		summary()
	})

	comment := p.commentWriter(r.Head, func(now *Discussion) *summaryComment {
		if ctx.Err() != nil {
			return p.cancelledComment(now, update(now.storedSince(later, p.earlier, p.rules)))
		}
		if p.target.Queued != 0 && r.Passed() && !now.summary.queueFailed {
			return nil
		}
		next := &summaryComment{ledger: update(now.storedSince(later, p.earlier, p.rules)), queueFailed: p.target.Queued != 0 && !r.Passed(), text: summary()}
		if len(next.text) > next.room() {
			next.text = annotate.Markdown(r, p.page, next.room())
		}
		return next
	})
	err := p.completeCheck(ctx, later, r, summary, func() { comment.prepare(later) })
	if rendering.Wait(); err != nil {
		p.runner.warn("The check run was not fully written, so annotations are in the log", "checks: write", err)
		p.logAnnotations(annotate.Annotations(r))
	}
	if ctx.Err() != nil {
		comment.discard()
	}
	if now := comment.write(later); now != nil && p.target.Inline && p.target.Queued == 0 && ctx.Err() == nil {
		p.runner.warn("Inline comments were not written", "pull-requests: write", now.putInline(ctx, r, p.target.Name))
	}
}

// cancelledComment changes nothing but the ledger.
func (p *Publisher) cancelledComment(now *Discussion, ledger string) *summaryComment {
	if ledger == now.Ledger {
		return nil
	}
	next := now.summary
	if next.ledger = ledger; now.summaryID == 0 {
		next.text = annotate.Note(fmt.Sprintf("%s was cancelled", p.target.Name), "It gave no verdict. What it had found is kept for the next run.")
	}
	return &next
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

// Fail completes the check with the reason why there is no report. The summary comment keeps its ledger.
func (p *Publisher) Fail(ctx context.Context, cause error) { p.FailWithLedger(ctx, cause, keepLedger) }

// FailWithLedger is Fail for a run that may have found something before it failed. update is as for PublishWithLedger.
func (p *Publisher) FailWithLedger(ctx context.Context, cause error, update func(now Stored) string) {
	later, stop := withGrace(ctx)
	defer stop()
	conclusion, title := "failure", "The review could not run"
	if ctx.Err() != nil {
		conclusion, title = "cancelled", "Cancelled"
	}
	err := p.awaitCheck(later)
	if err == nil {
		err = p.check.update(later, conclusion, title, annotate.Note(title, cause.Error()), nil)
	}
	p.runner.warn("The check run was not written", "checks: write", err)

	queued, heading := p.target.Queued != 0, fmt.Sprintf("❌ %s could not review %.7s", p.target.Name, p.target.Head)
	if queued {
		heading += " in the merge queue"
	}
	p.commentWriter(p.target.Head, func(now *Discussion) *summaryComment {
		ledger := update(now.storedSince(later, p.earlier, p.rules))
		if ctx.Err() != nil {
			return p.cancelledComment(now, ledger)
		}
		// An earlier commit's "Passed" must not stay the last word, and the queue's check does not show on the pull request.
		if now.summaryID == 0 && !queued && ledger == "" {
			return nil
		}
		return &summaryComment{ledger: ledger, queueFailed: queued, text: annotate.Note(heading, cause.Error())}
	}).write(later)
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
	r.annotate(annotate.Annotation{Level: annotate.Warning, Title: what, Message: cause})
	_ = r.summary(annotate.Note(what, cause)) // the log has it
}
