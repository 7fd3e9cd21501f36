package ci

import (
	"context"
	"fmt"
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
	// IDs are its findings'.
	IDs []string
	// Undisputable says, by id, why a dispute would not be heard.
	Undisputable map[string]string
	// MoreIDs says that it had no room for all that were shown.
	MoreIDs bool
}

// Answerer answers the commands in a comment that is new or edited. It decides nothing: it runs the review's workflow again, and that reads the commands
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
	case len(h.obeyed) > 0 || h.takenBack:
		a.reply(ctx, d, c, c.key(), append(h.refusals, a.obey(ctx, e, h)...)...)
	case len(h.refusals) == 0:
		a.Runner.Print("The edit only removes a command that did not count, so there is nothing to do.")
	case h.allowed:
		a.reply(ctx, d, c, c.key(), h.refusals...)
	case byWriter():
		a.reply(ctx, d, c, "for "+c.User.Login, h.refusals...) // so each refusal is said to them once
	default:
		a.replyToOutsider(ctx, h)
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
	case pr.keyless(h.recorded) && h.recorded.Covered == pr.Head && !h.comment.readOnly:
		_ = a.Refresh(ctx, e.reviewing(pr)) // the log has it, and the verdict does not depend on it
	}
	if obstacle := a.rerun(ctx, h); obstacle != "" {
		return append(obstacles, obstacle)
	}
	a.Runner.Print("The review is running again.")
	if len(h.obeyed) > 0 {
		a.react(ctx, h.comment, "+1")
	}
	return obstacles
}
