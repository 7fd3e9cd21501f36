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
	// Run is the last run of the pull request's own job, or 0 if the ledger names none, and Head the commit that it was for.
	Run  int64
	Head string
	// Keyless says that that run could not review for want of a key.
	Keyless bool
	// Covered is the commit whose every file was reviewed with no gap, or "".
	Covered string
	// IDs are its findings', and MoreIDs says that it had no room for all that were shown.
	IDs     []string
	MoreIDs bool
}

// Answerer answers the commands in a new comment. It decides nothing: it runs the review's workflow again, and that reads the commands
// for itself. Only where the pull request's own runs have no key does it review first, for them to go by.
type Answerer struct {
	Runner *Runner
	Client *Client
	// Name is the review's, and Workflow the file of its workflow if the ledger records no run.
	Name, Workflow string
	// Rules is called only if the comment holds a command.
	Rules func() (WaiveRules, error)
	Peek  func(ledger string) Recorded
	// HasKey says that this job can call a model.
	HasKey bool
	// Review reviews the event's pull request, and writes the comment. Refresh writes it from the ledger alone, with no model.
	Review, Refresh func(ctx context.Context, e Event) error
}

// hearing is what becomes of a comment's commands.
type hearing struct {
	*Discussion
	comment  comment
	auth     *authority
	recorded Recorded
	// err says why the commands could not be checked.
	err error
	// obeyed are those that count. refusals say why the others do not, and allowed that one came from someone who may give it.
	obeyed   []postedCommand
	refusals []string
	allowed  bool
}

// hear posts nothing. It returns nil if the event has no command.
func (a Answerer) hear(ctx context.Context, e Event) *hearing {
	if e.comment == nil || len(e.comment.commands()) == 0 {
		return nil
	}
	h := &hearing{comment: *e.comment}
	var reading sync.WaitGroup
	reading.Go(func() { h.Discussion = a.Client.discussion(ctx, PullRequest{Number: e.commentOn}, a.Name) })
	rules, rulesErr := a.Rules()
	reading.Wait()
	commands := h.commandsIn(h.comment)
	h.auth, h.recorded = h.authority(ctx, rules, commands), a.Peek(h.summary.ledger)
	h.err = cmp.Or(rulesErr, h.pullErr, h.Discussion.err)
	if h.err == nil && h.comment.onDiff {
		h.err = h.reviewErr
	}
	if h.err != nil {
		return h
	}
	for _, cmd := range commands {
		why := h.auth.refusal(ctx, cmd)
		if why == "" {
			h.allowed = true
			why = h.fault(cmd)
		}
		if why == "" {
			h.obeyed = append(h.obeyed, cmd)
		} else if text := ignored(cmd, why); !slices.Contains(h.refusals, text) {
			h.refusals = append(h.refusals, text)
		}
	}
	return h
}

func (h *hearing) fault(cmd postedCommand) string {
	why := cmd.fault(h.PullRequest.Head)
	if why == "" && cmd.verb == waive && !h.hasFinding(h.recorded, cmd.id) {
		return h.unknown(cmd.id)
	}
	return why
}

// needsReview reports whether someone with write access asks for what the pull request's own runs cannot do.
func (h *hearing) needsReview() bool {
	return h.PullRequest.keyless(h.recorded) && slices.ContainsFunc(h.obeyed, func(cmd postedCommand) bool { return cmd.verb == reviewAgain })
}

// WillReview reports whether Answer would call a model. It posts nothing.
func (a Answerer) WillReview(ctx context.Context, e Event) bool {
	if !a.HasKey {
		return false
	}
	h := a.hear(ctx, e)
	return h != nil && h.needsReview()
}

// Answer acts on the event's comment. What goes wrong is named in a reply or the log.
func (a Answerer) Answer(ctx context.Context, e Event) {
	h := a.hear(ctx, e)
	if h == nil {
		a.Runner.Print("There is no new `/council` command on an open pull request, so there is nothing to do.")
		return
	}
	d, c := h.Discussion, h.comment
	byWriter := func() bool { return h.auth.needsWrite(ctx, c.User.Login) == "" }
	switch {
	case h.err != nil:
		a.Runner.warn("The command could not be checked", "pull-requests: write", h.err)
		if byWriter() {
			a.reply(ctx, d, c, c.key(), "The command could not be checked, so nothing was re-run. This workflow run's log says why. "+nextRunReads)
		}
	case len(h.obeyed) > 0:
		a.reply(ctx, d, c, c.key(), append(h.refusals, a.obey(ctx, e, h)...)...)
	case h.allowed:
		a.reply(ctx, d, c, c.key(), h.refusals...)
	case byWriter():
		a.reply(ctx, d, c, "for "+c.User.Login, h.refusals...) // so each refusal is said to them once
	default:
		a.Runner.Print(strings.Join(h.refusals, "\n")) // anyone can comment, and must not be able to make us post
	}
}

const (
	nextRunReads = "The next review reads it, so re-run the review's job."
	needsKey     = "This pull request's own runs get no key for the model, so this job would have to review it, and it has none either. " +
		"In the commands workflow, give the action `openai-api-key: ${{ secrets.OPENAI_API_KEY }}` under `with`, and comment again. " +
		"Comment in the conversation: GitHub gives no secrets to the job of a review or an inline comment on such a pull request."
)

// obey has the commands take effect, and returns what stood in the way.
func (a Answerer) obey(ctx context.Context, e Event, h *hearing) (obstacles []string) {
	pr := h.PullRequest
	switch {
	case h.needsReview() && !a.HasKey:
		obstacles = append(obstacles, needsKey)
		if len(h.obeyed) == 1 {
			return obstacles
		}
	case h.needsReview():
		a.react(ctx, h.comment, "eyes")
		if err := a.Review(ctx, e.reviewing(pr)); err != nil {
			return []string{fmt.Sprintf("The review could not run: %v. This workflow run's log has more.", err)}
		}
	case pr.keyless(h.recorded) && h.recorded.Covered == pr.Head:
		_ = a.Refresh(ctx, e.reviewing(pr)) // the log has it, and the verdict does not depend on it
	}
	if obstacle := a.rerun(ctx, h.recorded, pr.Head); obstacle != "" {
		return append(obstacles, obstacle)
	}
	a.Runner.Print("The review is running again.")
	a.react(ctx, h.comment, "+1")
	return obstacles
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

// react can be repeated, since GitHub keeps one reaction of a kind from each account.
func (a Answerer) react(ctx context.Context, to comment, reaction string) {
	c, kind := a.Client, "issues"
	if to.onDiff {
		kind = "pulls"
	}
	a.Runner.warn("The comment got no reaction", "pull-requests: write", c.retrier.retry(ctx, func() error {
		_, err := c.call(ctx, http.MethodPost, c.path("%s/comments/%d/reactions", kind, to.ID), map[string]string{"content": reaction}, nil)
		return err
	}))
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
