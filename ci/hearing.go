package ci

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// hearing is what becomes of a comment's commands.
type hearing struct {
	*Discussion
	comment  written
	auth     *authority
	recorded Recorded
	// err says why the commands could not be checked.
	err error
	// obeyed are those that count. refusals say why the others do not, and allowed that one came from someone who may give it.
	obeyed   []postedCommand
	refusals []string
	allowed  bool
	// takenBack says that an edit has removed a command which let something through.
	takenBack bool
}

// hear posts nothing. It returns nil if the event has no command that is new, changed or gone.
func (a Answerer) hear(ctx context.Context, e Event) *hearing {
	if e.comment == nil || !e.comment.changesCommands() {
		return nil
	}
	h := &hearing{comment: *e.comment}
	var reading sync.WaitGroup
	reading.Go(func() { h.Discussion = a.Client.discussion(ctx, PullRequest{Number: e.comment.on}, a.Name) })
	rules, rulesErr := a.Rules()
	reading.Wait()
	commands := h.onlyIn(h.comment.comment, h.comment.earlier())
	h.auth, h.recorded = h.authority(ctx, rules, commands), a.Peek(h.summary.ledger)
	h.err = cmp.Or(rulesErr, h.pullErr, h.Discussion.err)
	if h.err == nil && h.comment.onDiff {
		h.err = h.reviewErr
	}
	if h.err != nil {
		return h
	}
	for _, cmd := range commands {
		h.judge(ctx, cmd)
	}
	h.takenBack = slices.ContainsFunc(h.onlyIn(h.comment.earlier(), h.comment.comment), func(cmd postedCommand) bool {
		return (cmd.verb == waive || cmd.verb == acceptGaps) && h.fault(cmd) == "" && h.auth.needsRight(ctx, cmd) == ""
	})
	return h
}

const disputeWaits = "Your dispute waits, because hearing it takes a model. It is heard when someone with write access comments `/council review`."

func (h *hearing) judge(ctx context.Context, cmd postedCommand) {
	why := h.auth.refusal(ctx, cmd)
	// Its author may dispute a finding with no write access, but must not be able to spend the key, or to make us post without end.
	byOutsider := why == "" && cmd.verb == dispute && h.auth.needsWrite(ctx, cmd.in.User.Login) != ""
	h.allowed = h.allowed || why == "" && !byOutsider
	if cmd.asksForHelp() {
		h.refuse(helpText())
		return
	}
	why = cmp.Or(why, h.fault(cmd))
	if why != "" {
		h.refuse(ignored(cmd, why))
		return
	}
	if byOutsider && (h.PullRequest.fork || h.PullRequest.keyless(h.recorded)) {
		h.refuse(disputeWaits)
		return
	}
	h.obeyed = append(h.obeyed, cmd)
}

func (h *hearing) refuse(text string) {
	if !slices.Contains(h.refusals, text) {
		h.refusals = append(h.refusals, text)
	}
}

func (h *hearing) fault(cmd postedCommand) string {
	why := cmd.fault(h.PullRequest.Head)
	switch undisputable := h.recorded.Undisputable[cmd.id]; {
	case why != "" || !cmd.namesFinding():
		return why
	case !h.hasFinding(h.recorded, cmd.id):
		return h.unknown(cmd.id)
	case cmd.verb != dispute:
		return ""
	case h.auth.rules.NoDisputes:
		return "no finding can be disputed while `second-opinion` is off. " + h.waiveInstead(cmd)
	case undisputable != "":
		return fmt.Sprintf("`%s` cannot be disputed, because %s. %s", cmd.id, undisputable, h.waiveInstead(cmd))
	case h.answered(cmd):
		return fmt.Sprintf("this dispute of `%s` has been heard, and an edit does not have it heard again. A new argument takes a new comment", cmd.id)
	default:
		return ""
	}
}

func (h *hearing) waiveInstead(cmd postedCommand) string {
	return fmt.Sprintf("If it blocks the merge, %s can comment `/council waive %s REASON`", cmp.Or(h.auth.rules.Who, "a maintainer"), cmd.id)
}

// needsReview reports whether someone with write access asks for what the pull request's own runs cannot do.
func (h *hearing) needsReview() bool {
	return h.PullRequest.keyless(h.recorded) && slices.ContainsFunc(h.obeyed, func(cmd postedCommand) bool { return cmd.verb == reviewAgain || cmd.verb == dispute })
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
