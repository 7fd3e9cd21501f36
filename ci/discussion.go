package ci

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// markerStart opens every comment of ours.
const markerStart = "<!-- council-action "

// Discussion is a pull request's comments at one moment, as far as one review's name is concerned.
type Discussion struct {
	// PullRequest has only its number if it could not be read. What needs its head or author is then refused.
	PullRequest *PullRequest
	// Ledger is the block in our summary comment, or "" if there is none. A damaged block is never "".
	Ledger string
	// Unread says why GitHub failed to give the comments. It is nil if the token may not read them: Commands has a notice for that.
	Unread error

	client *Client
	number int
	// key stands for the review's name in markers.
	key, login               string
	comments, reviewComments []comment
	// err and reviewErr say why those are missing, and pullErr why the pull request is.
	err, reviewErr, pullErr error
	// summaryID is our summary comment, or 0.
	summaryID int64
	summary   summaryComment
}

// discussion reads a pull request's comments, and the pull request too unless its head is known. name is the review's, as in Target.
func (c *Client) discussion(ctx context.Context, pr PullRequest, name string) *Discussion {
	number := pr.Number
	d := &Discussion{PullRequest: &pr, client: c, number: number, key: fmt.Sprintf("%.6x", sha256.Sum256([]byte(name)))}
	var reads sync.WaitGroup
	var loginErr error
	reads.Go(func() { d.login, loginErr = c.login(ctx) })
	reads.Go(func() { d.comments, d.err = c.comments(ctx, number) })
	reads.Go(func() { d.reviewComments, d.reviewErr = c.reviewComments(ctx, number) })
	if pr.Head == "" {
		var now *PullRequest
		now, d.pullErr = c.PullRequest(ctx, number)
		d.PullRequest = cmp.Or(now, d.PullRequest)
	}
	reads.Wait()

	// The guess will do, unless it leaves out a comment that may be ours.
	doubtful := func(c comment) bool { return strings.HasPrefix(c.Body, markerStart) && !d.ours(c) }
	if loginErr != nil && d.err == nil && slices.ContainsFunc(slices.Concat(d.comments, d.reviewComments), doubtful) {
		d.err = c.patience.retry(ctx, func() (err error) { d.login, err = c.login(ctx); return err })
	}
	if i := slices.IndexFunc(d.comments, func(c comment) bool { return d.ours(c) && strings.HasPrefix(c.Body, d.marker()) }); i >= 0 && d.err == nil {
		d.summaryID, d.summary = d.comments[i].ID, parseSummary(strings.TrimPrefix(d.comments[i].Body, d.marker()))
	}
	if d.Ledger = d.summary.ledger; !denied(d.err) {
		d.Unread = d.err
	}
	return d
}

// Discussion reads the comments of the event's pull request, or of the one that its merge group is for.
// It is nil if there is neither. name is the review's, as in Scope.
func (e Event) Discussion(ctx context.Context, client *Client, name string) *Discussion {
	pr := cmp.Or(e.PullRequest, &PullRequest{Number: e.Queued})
	if pr.Number == 0 {
		return nil
	}
	return client.discussion(ctx, *pr, name)
}

// ours goes by the author, because anyone can paste a marker.
func (d *Discussion) ours(c comment) bool {
	return c.User.Login == d.login || c.User.Login == d.login+"[bot]"
}

// marker is how later runs find the summary, so its form must never change.
func (d *Discussion) marker() string { return markerStart + d.key + " -->" }
