package ci

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// Commands is the commands that count in a pull request's comments.
type Commands struct {
	// Waivers are in the order in which they were given.
	Waivers      []CommentWaiver
	GapsAccepted *scorecard.Waiver
	// AcceptedIn is the key of the comment that gave GapsAccepted.
	AcceptedIn string
	Disputes   []CommentDispute
	// Notices say which commands were ignored, and why.
	Notices []string
	// Review is the key of the newest comment that says `/council review`, or "".
	Review string
}

// CommentWaiver is a waiver that was given in a comment.
type CommentWaiver struct {
	scorecard.Waiver
	// Comment is a key that stays the comment's, such as "c123", "r456" for one on the diff, or "v789" for a review's body.
	Comment string
	// AtMost is the severity that its thread showed, if it is a reply that names no id.
	AtMost scorecard.Severity
}

// CommentDispute is a dispute in a comment.
type CommentDispute struct {
	// ID is the finding's, and Comment is as in CommentWaiver.
	ID, Comment string
	By, Reason  string
}

// postedCommand is a command in a comment.
type postedCommand struct {
	command
	// typed is the command before its thread gave it an id.
	typed command
	in    comment
	// thread is the comment of ours that gave it its id, or nil if it named one.
	thread *thread
}

func (cmd postedCommand) waiver() scorecard.Waiver {
	return scorecard.Waiver{ID: cmd.id, By: cmd.in.User.Login, Reason: cmd.reason}
}

// commands returns none for a bot's comment.
func (c comment) commands() []command {
	if c.User.Type == "Bot" {
		return nil
	}
	return parseCommands(c.Body)
}

func (d *Discussion) commandsIn(c comment) (commands []postedCommand) {
	for _, parsed := range c.commands() {
		cmd := postedCommand{command: parsed, typed: parsed, in: c}
		if cmd.namesFinding() && c.Thread != 0 && !cmd.oneOfSeveral {
			threads := d.threads()
			// A reason can start with a word that is hexadecimal by chance, such as "dead" or "a".
			if i := slices.IndexFunc(threads, func(t thread) bool { return t.ID == c.Thread }); i >= 0 && len(cmd.id) != len(threads[i].finding) {
				cmd.thread = &threads[i]
				cmd.id = threads[i].finding
				cmd.reason = cmd.words
			}
		}
		commands = append(commands, cmd)
	}
	return commands
}

// postedCommands returns every command that asks something of a review, oldest first. The others only get a reply.
func (d *Discussion) postedCommands() (all []postedCommand) {
	for _, c := range slices.Concat(d.comments, d.reviewComments, d.reviews) {
		all = append(all, d.commandsIn(c)...)
	}
	all = slices.DeleteFunc(all, func(cmd postedCommand) bool { return cmd.asksForHelp() || cmd.misplaced != "" })
	slices.SortStableFunc(all, func(a, b postedCommand) int {
		return cmp.Or(a.in.Created.Compare(b.in.Created), cmp.Compare(a.in.ID, b.in.ID))
	})
	return all
}

// Commands checks each command against the rules. What cannot be read or checked does not count.
func (d *Discussion) Commands(ctx context.Context, who WaiveRules) Commands {
	all, head := Commands{Notices: d.unreadNotices()}, d.PullRequest.Head
	current := slices.DeleteFunc(d.postedCommands(), func(cmd postedCommand) bool {
		return cmd.verb == acceptGaps && head != "" && !strings.HasPrefix(head, cmd.id) // it was for an earlier commit
	})
	auth := d.authority(ctx, who, current)
	var acceptance *postedCommand
	for _, cmd := range current {
		switch why := cmp.Or(auth.refusal(ctx, cmd), cmd.fault(head)); {
		case why != "":
			if notice := ignored(cmd, why); !slices.Contains(all.Notices, notice) {
				all.Notices = append(all.Notices, notice)
			}
		case cmd.verb == waive:
			all.Waivers = append(all.Waivers, auth.waiver(cmd))
		case cmd.verb == dispute:
			all.Disputes = append(all.Disputes, CommentDispute{ID: cmd.id, Comment: cmd.in.key(), By: cmd.in.User.Login, Reason: cmd.reason})
		case cmd.verb == acceptGaps:
			acceptance = &cmd
		default:
			all.Review = cmd.in.key()
		}
	}
	if acceptance == nil {
		return all
	}
	if why := d.lapse(ctx, acceptance.in); why != "" {
		all.Notices = append(all.Notices, ignored(*acceptance, why))
		return all
	}
	all.GapsAccepted = new(acceptance.waiver())
	all.AcceptedIn = acceptance.in.key()
	return all
}

func ignored(cmd postedCommand, why string) string {
	return fmt.Sprintf("A `/council` command by `%s` is ignored: %s.", cmd.in.User.Login, why)
}

func (d *Discussion) unreadNotices() []string {
	switch {
	case denied(d.err):
		return []string{fmt.Sprintf("The comments could not be read, so no waiver in them applies and no earlier finding is carried. "+
			"The job needs `pull-requests: read`. (%v)", d.err)}
	case d.err != nil:
		return []string{fmt.Sprintf("Waivers in comments could not be read, so none applies. (%v)", d.err)}
	case d.reviewErr != nil:
		return []string{fmt.Sprintf("The inline threads could not be read, so no waiver in them applies. (%v)", d.reviewErr)}
	case d.reviewsUnread != nil:
		return []string{fmt.Sprintf("The reviews could not be read, so no waiver in a review's body applies. (%v)", d.reviewsUnread)}
	default:
		return nil
	}
}

// fault says what is wrong with a command, whoever gave it, or is "".
func (c command) fault(head string) string {
	switch {
	case c.misplaced != "":
		return c.misplaced
	case c.verb == reviewAgain:
		return ""
	case c.id == "" || c.reason == "" || c.reason == "REASON":
		return "it needs an id or commit, and then a reason on the same line"
	case c.namesFinding() || c.id == head:
		return ""
	case head == "":
		return "the pull request's head could not be read"
	case strings.HasPrefix(head, c.id):
		return "it needs the commit's whole SHA, since another commit can be made to share a short one"
	default:
		return fmt.Sprintf("gaps can only be accepted for the pull request's head, which is `%s`", head)
	}
}
