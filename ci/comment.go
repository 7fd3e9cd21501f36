package ci

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/google/go-github/v60/github"
)

// freshFor is how long after a reading of the comments a write may still rely on it.
const freshFor = 3 * time.Second

// commentWriter rewrites the summary comment. Each attempt starts from a new reading
// of the comments, so that it neither posts twice nor erases what another run has stored.
type commentWriter struct {
	*Publisher
	// number is the pull request, or 0 for none. head is the commit that it must still be at, if that is known.
	number int
	head   string
	// compose returns nil to leave the comment alone.
	compose func(now *Discussion) *summaryComment

	ahead     func() draft
	aheadFrom time.Time
}

// draft is a reading of the comments, and the summary that is to follow it.
type draft struct {
	now       *Discussion
	next      *summaryComment
	overtaken bool
	err       error
}

// commentWriter is for a review of head. In the merge queue that is not the pull request's, which only Since can tell.
func (p *Publisher) commentWriter(head string, compose func(*Discussion) *summaryComment) *commentWriter {
	w := &commentWriter{Publisher: p, number: cmp.Or(p.target.Queued, p.target.PullRequest), compose: compose}
	if p.target.Queued == 0 {
		w.head = head
	} else if p.earlier != nil {
		w.head = p.earlier.PullRequest.Head
	}
	return w
}

func (w *commentWriter) read(ctx context.Context) (d draft) {
	d.now = w.client.discussion(ctx, PullRequest{Number: w.number}, w.target.Name)
	if d.err = cmp.Or(d.now.err, d.now.pullErr); d.err != nil {
		return d
	}
	if d.overtaken = w.head != "" && d.now.PullRequest.Head != w.head; !d.overtaken {
		d.next = w.compose(d.now)
	}
	return d
}

// prepare makes the first draft during the check's last writes: late enough to notice a newer push, at no cost in time.
func (w *commentWriter) prepare(ctx context.Context) {
	if w.number != 0 && w.ahead == nil {
		w.ahead, w.aheadFrom = sync.OnceValue(func() draft { return w.read(ctx) }), time.Now()
		go w.ahead()
	}
}

// discard drops what prepare made.
func (w *commentWriter) discard() { w.aheadFrom = time.Time{} }

func (w *commentWriter) nextDraft(ctx context.Context) draft {
	if ahead := w.ahead; ahead != nil {
		w.ahead = nil
		if d := ahead(); time.Since(w.aheadFrom) < freshFor {
			return d
		}
	}
	return w.read(ctx)
}

// write returns the comments as they were just before, or nil if the summary is not this run's.
func (w *commentWriter) write(ctx context.Context) *Discussion {
	if w.number == 0 {
		return nil
	}
	var d draft
	err := w.client.patience.retry(ctx, func() error {
		if d = w.nextDraft(ctx); d.next == nil {
			return nil // a reading that failed has had its retries
		}
		return d.now.putSummary(ctx, *d.next)
	})
	if d.overtaken {
		w.runner.Print("The pull request has a newer commit, so its comments are left to that run.")
	}
	err = errors.Join(err, d.err)
	if w.runner.warn("The summary comment was not written", "pull-requests: write", err); err != nil || d.next == nil {
		return nil
	}
	return d.now
}

func (d *Discussion) putSummary(ctx context.Context, next summaryComment) error {
	c, comment := d.client, &github.IssueComment{Body: new(next.body(d.marker()))}
	if d.summaryID != 0 {
		if next == d.summary {
			return nil
		}
		_, _, err := c.api.Issues.EditComment(ctx, c.owner, c.repo, d.summaryID, comment)
		if status(err) != http.StatusNotFound { // if it is, someone has just deleted it
			return err
		}
	}
	_, _, err := c.api.Issues.CreateComment(ctx, c.owner, c.repo, d.number, comment)
	return err
}
