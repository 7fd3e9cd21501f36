package ci

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-github/v60/github"
	"golang.org/x/sync/errgroup"
)

// markerStart opens every comment of ours.
const markerStart = "<!-- council-action "

// thread is a pull request's conversation, as far as one review's name is concerned.
type thread struct {
	*Client
	number int
	// key stands for the review's name in markers.
	key   string
	login string
	// head is the pull request's head now, and summaryID our comment or 0.
	head      string
	summaryID int64
}

func (c *Client) readThread(ctx context.Context, number int, name string) (*thread, error) {
	t := &thread{Client: c, number: number, key: fmt.Sprintf("%.6x", sha256.Sum256([]byte(name)))}
	var comments []*github.IssueComment
	var group errgroup.Group
	group.Go(func() error { t.login = c.login(ctx); return nil })
	group.Go(func() (err error) { comments, err = c.comments(ctx, number); return err })
	group.Go(func() error {
		pr, err := c.PullRequest(ctx, number)
		if err == nil {
			t.head = pr.Head
		}
		return err
	})
	err := group.Wait()
	t.findSummary(comments)
	return t, err
}

// ours goes by the author too, because anyone can paste a marker.
func (t *thread) ours(author *github.User) bool {
	return author.GetLogin() == t.login || author.GetLogin() == t.login+"[bot]"
}

// marker is how later runs find the summary, so its form must never change.
func (t *thread) marker() string { return markerStart + t.key + " -->" }

func (t *thread) findSummary(comments []*github.IssueComment) {
	for _, comment := range comments {
		if t.summaryID == 0 && t.ours(comment.GetUser()) && strings.HasPrefix(comment.GetBody(), t.marker()) {
			t.summaryID = comment.GetID()
		}
	}
}

func (t *thread) putSummary(ctx context.Context, markdown string) error {
	comment := &github.IssueComment{Body: new(t.marker() + "\n" + markdown)}
	if t.summaryID != 0 {
		err := writeOnce(ctx, func() error {
			_, _, err := t.api.Issues.EditComment(ctx, t.owner, t.repo, t.summaryID, comment)
			return err
		}, repeatable)
		if status(err) != http.StatusNotFound {
			return err
		}
		t.summaryID = 0 // someone has just deleted it
	}
	return writeOnce(ctx, func() error {
		_, _, err := t.api.Issues.CreateComment(ctx, t.owner, t.repo, t.number, comment)
		return err
	}, func() (bool, error) {
		comments, err := t.comments(ctx, t.number)
		t.findSummary(comments)
		return t.summaryID != 0, err
	})
}
