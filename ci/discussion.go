package ci

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// markerStart opens every comment of ours.
const markerStart = "<!-- council-action "

// Discussion is a pull request's comments at one moment, as far as one review's name is concerned.
type Discussion struct {
	// PullRequest has only its number if it could not be read. What needs its head or author is then refused.
	PullRequest *PullRequest
	// Ledgers holds the block in each summary comment of ours, oldest first, or "" for one that has none. A damaged block is never "".
	// There are several only after two first runs posted at once.
	Ledgers []string
	// Unread says why GitHub failed to give the comments. It is nil if the token may not read them: Commands has a notice for that.
	Unread error

	client *Client
	number int
	// key stands for the review's name in markers.
	key, login               string
	comments, reviewComments []comment
	// err and reviewErr say why those are missing, and pullErr why the pull request is.
	err, reviewErr, pullErr error
	// reviews are the bodies of the reviews, and reviewsUnread says why they are missing.
	reviews       []comment
	reviewsUnread error
	// headNow is the pull request's commit as GitHub had it at readAt, which an event's need not be.
	headNow string
	readAt  time.Time
	// summaries are our summary comments, and summary is what the first says. That is the one which stays.
	summaries []comment
	summary   summaryComment
}

// discussion reads a pull request and its comments. If pr has a head, it is the one that commands are about. name is the review's, as in Target.
func (c *Client) discussion(ctx context.Context, pr PullRequest, name string) *Discussion {
	number := pr.Number
	d := &Discussion{PullRequest: &pr, client: c, number: number, key: markerKey(name), readAt: time.Now()}
	var reads sync.WaitGroup
	var loginErr error
	reads.Go(func() { d.login, loginErr = c.login(ctx) })
	reads.Go(func() { d.comments, d.err = c.comments(ctx, number) })
	reads.Go(func() { d.reviewComments, d.reviewErr = c.reviewComments(ctx, number) })
	reads.Go(func() { d.reviews, d.reviewsUnread = c.reviews(ctx, number) })
	var now *PullRequest
	now, d.pullErr = c.PullRequest(ctx, number)
	if d.pullErr == nil {
		d.headNow = now.Head
	}
	if d.pullErr == nil && pr.Head == "" {
		d.PullRequest = now
	}
	reads.Wait()

	// The guess will do, unless it leaves out a comment that may be ours.
	doubtful := func(c comment) bool { return strings.HasPrefix(c.Body, markerStart) && !d.ours(c) }
	if loginErr != nil && d.err == nil && slices.ContainsFunc(slices.Concat(d.comments, d.reviewComments), doubtful) {
		d.err = c.retrier.retry(ctx, func() (err error) { d.login, err = c.login(ctx); return err })
	}
	if d.err == nil {
		d.findSummaries()
	}
	if d.err == nil && len(d.summaries) == 0 {
		d.findDisplacedSummary(ctx)
	}
	if !denied(d.err) {
		d.Unread = d.err
	}
	return d
}

func (d *Discussion) findSummaries() {
	for _, c := range d.comments {
		afterMarker, marked := strings.CutPrefix(c.Body, d.marker())
		if !marked || !d.ours(c) {
			continue
		}
		summary := parseSummary(afterMarker)
		if len(d.summaries) == 0 {
			d.summary = summary
		}
		d.summaries = append(d.summaries, c)
		d.Ledgers = append(d.Ledgers, summary.ledger)
	}
}

// findDisplacedSummary looks for a summary above whose marker someone has typed. GitHub must say that they did:
// other workflows post under our login too, and may repeat anyone's text.
func (d *Discussion) findDisplacedSummary(ctx context.Context) {
	marked := slices.DeleteFunc(slices.Clone(d.comments), func(c comment) bool { return !d.ours(c) || !strings.Contains(c.Body, d.marker()) })
	edits, _ := d.client.lastEdits(ctx, marked...) // a comment that it has no answer for is passed over
	i := slices.IndexFunc(marked, func(c comment) bool { return edits[c.key()].byOther(c) })
	if i < 0 {
		return
	}
	_, afterMarker, _ := strings.Cut(marked[i].Body, d.marker())
	d.summary = parseSummary(afterMarker)
	d.summaries = marked[i : i+1]
	d.Ledgers = []string{d.summary.ledger}
}

// SummaryEdited reports whether someone other than us was the last to write a summary comment of ours. With an error, GitHub did not say.
func (d *Discussion) SummaryEdited(ctx context.Context) (bool, error) {
	asked := slices.Clone(d.summaries)
	for i := range asked {
		asked[i].Updated = time.Time{} // so that GitHub is asked, whatever the times say
	}
	edits, err := d.client.lastEdits(ctx, asked...)
	return slices.ContainsFunc(d.summaries, func(c comment) bool { return edits[c.key()].byOther(c) }), err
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

// markerKey stands for a review's name in markers.
func markerKey(name string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(name))) }
