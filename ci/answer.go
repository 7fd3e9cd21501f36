package ci

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/council-action/council-action/annotate"
)

// Recorded is what a ledger says of the review that wrote it.
type Recorded struct {
	// Run is the workflow run, or 0 if the ledger names none, and Head the commit that it reviewed.
	Run  int64
	Head string
	// IDs are its findings', and MoreIDs says that it had no room for all that were shown.
	IDs     []string
	MoreIDs bool
}

// Answerer answers the commands in a new comment. It reviews nothing and decides nothing:
// it runs the review's workflow again, and that reads the commands for itself.
type Answerer struct {
	Runner *Runner
	Client *Client
	// Name is the review's.
	Name string
	// Rules is called only if the comment holds a command.
	Rules func() (WaiveRules, error)
	Peek  func(ledger string) Recorded
}

// Answer acts on the event's comment. What goes wrong is named in a reply or the log.
func (a Answerer) Answer(ctx context.Context, e Event) {
	if e.comment == nil || len(e.comment.commands()) == 0 {
		a.Runner.Print("There is no new `/council` command on an open pull request, so there is nothing to do.")
		return
	}
	var reading sync.WaitGroup
	var d *Discussion
	reading.Go(func() { d = a.Client.discussion(ctx, PullRequest{Number: e.commentOn}, a.Name) })
	rules, rulesErr := a.Rules()
	reading.Wait()
	c := *e.comment
	auth := d.authority(ctx, rules, d.commandsIn(c))

	err := cmp.Or(rulesErr, d.pullErr, d.err)
	if err == nil && c.onDiff {
		err = d.reviewErr
	}
	if err == nil {
		a.obey(ctx, d, c, auth)
		return
	}
	a.Runner.warn("The command could not be checked", "pull-requests: write", err)
	if auth.needsWrite(ctx, c.User.Login) == "" {
		a.reply(ctx, d, c, c.key(), "The command could not be checked, so nothing was re-run. This workflow run's log says why. "+nextRunReads)
	}
}

const nextRunReads = "The next review reads it, so re-run the review's job."

func (a Answerer) obey(ctx context.Context, d *Discussion, c comment, auth *authority) {
	recorded, head := a.Peek(d.summary.ledger), d.PullRequest.Head
	var says []string
	allowed, valid := false, false
	for _, cmd := range d.commandsIn(c) {
		why := auth.refusal(ctx, cmd)
		if why == "" {
			allowed = true
			why = cmd.fault(head)
			if why == "" && cmd.verb == waive && !d.hasFinding(recorded, cmd.id) {
				why = d.unknown(cmd.id)
			}
		}
		if why == "" {
			valid = true
		} else if text := ignored(cmd, why); !slices.Contains(says, text) {
			says = append(says, text)
		}
	}
	switch {
	case valid:
		if obstacle := a.rerun(ctx, recorded, head); obstacle != "" {
			says = append(says, obstacle)
		} else {
			a.Runner.Print("The review is running again.")
			a.Runner.warn("The comment got no reaction", "pull-requests: write", a.Client.thumbsUp(ctx, c))
		}
		a.reply(ctx, d, c, c.key(), says...)
	case allowed:
		a.reply(ctx, d, c, c.key(), says...)
	case auth.needsWrite(ctx, c.User.Login) == "":
		a.reply(ctx, d, c, "for "+c.User.Login, says...) // so each refusal is said to them once
	default:
		a.Runner.Print(strings.Join(says, "\n")) // anyone can comment, and must not be able to make us post
	}
}

var findingIDForm = regexp.MustCompile(`^[0-9a-f]{12}$`)

// hasFinding looks beyond the ledger, which leaves out findings when it is full.
func (d *Discussion) hasFinding(recorded Recorded, id string) bool {
	if findingIDForm.MatchString(id) && (recorded.MoreIDs || strings.Contains(d.summary.text, id)) {
		return true
	}
	return slices.Contains(recorded.IDs, id) ||
		slices.ContainsFunc(d.ownThreads(), func(t thread) bool { return t.finding == id })
}

func (d *Discussion) unknown(id string) string {
	advice := "Copy the command from the summary comment"
	if len(d.summaries) == 0 {
		advice = "Either the review has not commented yet, or this job needs the same `name` and `github-token` as the review's"
	}
	return fmt.Sprintf("no finding with the id `%.40s` is recorded. %s", id, advice)
}

// rerun returns "" if the review runs again, or else what the reader should do. The ledger says which commit
// the run was for, since a run's own head_sha need not be the pull request's, as when it was started by hand.
func (a Answerer) rerun(ctx context.Context, recorded Recorded, head string) string {
	const whenEnded = "If a review is still going, wait for it to end. Then, if it has not applied the command, re-run its job."
	switch {
	case recorded.Run == 0:
		return "No review is recorded that could be re-run. " + whenEnded
	case recorded.Head != head:
		return fmt.Sprintf("The last recorded review is of an older commit, `%.7s`, so it was not re-run. The head is `%.7s`. %s", recorded.Head, head, whenEnded)
	}
	switch going, err := a.Client.rerun(ctx, recorded.Run); {
	case err != nil:
		a.Runner.warn("The review was not re-run", "actions: write", err)
		return fmt.Sprintf("The review's workflow run %d could not be re-run (%s). That takes `actions: write` in this job's `permissions`, "+
			"and a run of the last 30 days. Re-run it by hand or push a commit: the next review reads the command.", recorded.Run, shortCause(err))
	case going:
		return "The review is still running, and may have read the comments before this one. When it ends, re-run its job if it has not applied the command."
	default:
		return ""
	}
}

// thumbsUp can be repeated, since GitHub keeps one reaction of a kind from each account.
func (c *Client) thumbsUp(ctx context.Context, to comment) error {
	kind := "issues"
	if to.onDiff {
		kind = "pulls"
	}
	return c.retrier.retry(ctx, func() error {
		_, err := c.call(ctx, http.MethodPost, c.path("%s/comments/%d/reactions", kind, to.ID), map[string]string{"content": "+1"}, nil)
		return err
	})
}

// reply posts beside the comment, unless we have said the same about this subject before.
// Its marker keeps it from being read as a command, whoever owns the token.
func (a Answerer) reply(ctx context.Context, d *Discussion, to comment, subject string, says ...string) {
	if len(says) == 0 {
		return
	}
	c, text := a.Client, strings.Join(says, " ")
	a.Runner.Print(text)
	body := markerStart + "reply " + subject + " -->\n" + strings.TrimSpace(annotate.Note(a.Name, text))
	said := func(comments []comment) bool {
		return slices.ContainsFunc(comments, func(c comment) bool { return d.ours(c) && c.Body == body })
	}
	if said(d.comments) || said(d.reviewComments) {
		return
	}
	path, read := c.path("issues/%d/comments", d.number), c.comments
	if to.onDiff { // GitHub takes replies to a thread's first comment only
		path, read = c.path("pulls/%d/comments/%d/replies", d.number, cmp.Or(to.Thread, to.ID)), c.reviewComments
	}
	a.Runner.warn("The reply was not written", "pull-requests: write", c.retrier.writeOnce(ctx, func() error {
		_, err := c.call(ctx, http.MethodPost, path, map[string]string{"body": body}, nil)
		return err
	}, func() (bool, error) {
		comments, err := read(ctx, d.number)
		return said(comments), err
	}))
}
