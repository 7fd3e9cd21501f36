package ci

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-github/v60/github"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/scorecard"
)

const (
	// freshFor is how long a run that asked no model may rely on its first reading of the comments.
	freshFor = 3 * time.Second
	// lastLook is how long a cancelled run waits for a new reading, before it goes by its first.
	lastLook = time.Second
)

// Compose returns the ledger that is to follow what the comments hold just before the write, and the report to show with it.
// The ledger is one line of base64url and dots, of at most 32,000 bytes. It is called again if the write is repeated.
type Compose func(now Stored) (ledger string, report *scorecard.Report)

// Summarise writes the summary comment, which must come before anything else that can fail or take time: it holds the ledger.
// It returns the report to publish, which is r unless compose gave another, and whether the ledger was stored.
//
// A run that was cancelled or overtaken by a push, or that passed in the merge queue, changes only the ledger.
func (p *Publisher) Summarise(ctx context.Context, r *scorecard.Report, compose Compose) (_ *scorecard.Report, stored bool) {
	askedNoModel, queued := r.Usage.Delegations == r.Usage.Reused, p.target.Queued != 0
	stored = p.writeSummary(ctx, askedNoModel, func(now *Discussion, held Stored) *summaryComment {
		var ledger string
		ledger, r = compose(held)
		if ctx.Err() != nil || p.overtaken(now) || queued && r.Passed() && !now.summary.queueFailed {
			return p.ledgerOnly(now, ledger)
		}
		p.summarised = now
		next := &summaryComment{ledger: ledger, queueFailed: queued && !r.Passed()}
		page := p.page
		if ledger != "" {
			page.FindingsCommand = now.findingsCommand(p.target.Name)
		}
		next.text = annotate.Markdown(r, page, next.room())
		return next
	})
	if !stored {
		p.summarised = nil
	}
	return r, stored
}

// overtaken reports whether the pull request has a newer commit than the one under review. In the merge queue only Since can tell that one.
func (p *Publisher) overtaken(now *Discussion) bool {
	reviewed := p.target.Head
	if p.target.Queued != 0 {
		if p.earlier == nil {
			return false
		}
		reviewed = p.earlier.PullRequest.Head
	}
	return reviewed != "" && now.headNow != reviewed
}

// ledgerOnly leaves the comment's text as it is. It is nil if the ledger stays as it is too.
func (p *Publisher) ledgerOnly(now *Discussion, ledger string) *summaryComment {
	if ledger == now.summary.ledger && len(now.summaries) <= 1 {
		return nil
	}
	next := now.summary
	next.ledger = ledger
	if len(now.summaries) == 0 {
		next.text = annotate.Note(p.target.Name+" has no verdict yet", "A run was cancelled, or was of another commit. What it found is kept for the next one.")
	}
	return &next
}

// writeSummary posts what draft returns, unless that is nil, and reports whether all went well. Each attempt starts from a new
// reading of the comments, so that it neither posts twice nor erases what another run has stored.
func (p *Publisher) writeSummary(ctx context.Context, mayReuse bool, draft func(now *Discussion, held Stored) *summaryComment) bool {
	if p.pullRequest() == 0 {
		return true
	}
	later, stop := outlasting(ctx, grace)
	defer stop()
	p.awaitFirstWrite(ctx)

	var unread error
	attempt := func(now *Discussion) (created *summaryComment, err error) {
		unread = cmp.Or(now.err, now.pullErr) // it has had its retries
		if unread != nil {
			return nil, nil
		}
		next := draft(now, now.storedSince(later, p.earlier, p.rules))
		if next == nil {
			return nil, nil
		}
		return now.putSummary(later, *next)
	}
	var created *summaryComment
	err := p.client.retrier.retry(later, func() (err error) {
		created, err = attempt(p.reading(ctx, mayReuse))
		mayReuse = false
		return err
	})
	err = errors.Join(err, unread)
	p.warn("The summary comment was not written", "pull-requests: write", err)

	// Another first run may have posted at the same time. If this fails, the next run joins the two.
	if err == nil && created != nil && ctx.Err() == nil && p.mayHaveTwin(ctx, *created) {
		if now := p.client.discussion(ctx, PullRequest{Number: p.pullRequest()}, p.target.Name); now.differsFrom(*created) {
			_, _ = attempt(now)
		}
	}
	return err == nil
}

// mayHaveTwin reads the conversation alone, since a twin is rare and a whole reading takes four requests.
func (p *Publisher) mayHaveTwin(ctx context.Context, created summaryComment) bool {
	glance := &Discussion{key: markerKey(p.target.Name)}
	glance.login, _ = p.client.login(ctx) // the guess will do
	glance.comments, _ = p.client.comments(ctx, p.pullRequest())
	glance.findSummaries()
	return glance.differsFrom(created)
}

// differsFrom reports whether there are summaries, and they are not just the one that was created.
func (d *Discussion) differsFrom(created summaryComment) bool {
	return len(d.summaries) > 0 && !slices.Equal(d.Ledgers, []string{created.ledger})
}

func (p *Publisher) pullRequest() int { return cmp.Or(p.target.Queued, p.target.PullRequest) }

// reading returns the comments as they are now, unless the run's first reading must do, or may.
func (p *Publisher) reading(ctx context.Context, mayReuse bool) *Discussion {
	first := p.earlier
	hasFirst := first != nil && first.key == markerKey(p.target.Name) && cmp.Or(first.err, first.pullErr) == nil
	if hasFirst && mayReuse && time.Since(first.readAt) < freshFor {
		return first
	}
	wait := grace
	if hasFirst {
		wait = lastLook
	}
	briefly, stop := outlasting(ctx, wait)
	defer stop()
	now := p.client.discussion(briefly, PullRequest{Number: p.pullRequest()}, p.target.Name)
	if hasFirst && ctx.Err() != nil && cmp.Or(now.err, now.pullErr) != nil {
		return first
	}
	return now
}

// putSummary leaves one summary comment, which says next. It returns next if it had to create that comment.
func (d *Discussion) putSummary(ctx context.Context, next summaryComment) (created *summaryComment, err error) {
	c, body := d.client, &github.IssueComment{Body: new(next.body(d.marker()))}
	if len(d.summaries) > 0 && next != d.summary {
		_, _, err = c.api.Issues.EditComment(ctx, c.owner, c.repo, d.summaries[0].ID, body)
	}
	if len(d.summaries) == 0 || status(err) == http.StatusNotFound { // someone has just deleted it
		_, _, err = c.api.Issues.CreateComment(ctx, c.owner, c.repo, d.number, body)
		return &next, err
	}
	if err != nil {
		return nil, err
	}
	for _, twin := range d.summaries[1:] {
		_, _ = c.api.Issues.DeleteComment(ctx, c.owner, c.repo, twin.ID) // the other run may have, and the next one tries again
	}
	return nil, nil
}
