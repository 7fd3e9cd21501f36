package ci

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// Orders is what the people who may have ordered in a pull request's comments.
type Orders struct {
	// Waivers are in the order in which they were given.
	Waivers      []CommentWaiver
	GapsAccepted *scorecard.Waiver
	// Notices say which commands were ignored, and why.
	Notices []string
	// Review is the key of the newest comment that says `/council review`, or "".
	Review string
}

// CommentWaiver is a waiver that was given in a comment.
type CommentWaiver struct {
	scorecard.Waiver
	// Comment is a key that stays the comment's, such as "c123", or "r456" for one on the diff.
	Comment string
}

// order is a command in a comment.
type order struct {
	command
	in comment
	// thread is the comment of ours that gave it its id, or nil if it named one.
	thread *thread
}

func (o order) waiver() CommentWaiver {
	return CommentWaiver{scorecard.Waiver{ID: o.id, By: o.in.User.Login, Reason: o.reason}, o.in.key()}
}

// commands returns none for a bot's comment.
func (c comment) commands() []command {
	if c.User.Type == "Bot" {
		return nil
	}
	return parseCommands(c.Body)
}

func (d *Discussion) ordersIn(c comment) (orders []order) {
	for _, cmd := range c.commands() {
		o := order{command: cmd, in: c}
		if cmd.verb == waive && c.Thread != 0 {
			threads := d.threads()
			// A reason can start with a word that is hexadecimal by chance, such as "dead" or "a".
			if i := slices.IndexFunc(threads, func(t thread) bool { return t.ID == c.Thread }); i >= 0 && len(cmd.id) != len(threads[i].finding) {
				o.thread, o.id, o.reason = &threads[i], threads[i].finding, cmd.words
			}
		}
		orders = append(orders, o)
	}
	return orders
}

// orders returns every command, oldest first.
func (d *Discussion) orders() (all []order) {
	for _, c := range slices.Concat(d.comments, d.reviewComments) {
		all = append(all, d.ordersIn(c)...)
	}
	slices.SortStableFunc(all, func(a, b order) int { return cmp.Or(a.in.Created.Compare(b.in.Created), cmp.Compare(a.in.ID, b.in.ID)) })
	return all
}

// Orders checks each command against the rules. What cannot be read or checked counts as not ordered.
func (d *Discussion) Orders(ctx context.Context, who WaiveRules) Orders {
	all, gate, head := Orders{Notices: d.unreadNotices()}, d.authority(who), d.PullRequest.Head
	for _, o := range d.orders() {
		if o.verb == acceptGaps && head != "" && !strings.HasPrefix(head, o.id) {
			continue // it was for an earlier commit
		}
		switch why := cmp.Or(gate.refusal(ctx, o), o.fault(head)); {
		case why != "":
			if notice := ignored(o, why); !slices.Contains(all.Notices, notice) {
				all.Notices = append(all.Notices, notice)
			}
		case o.verb == waive:
			all.Waivers = append(all.Waivers, o.waiver())
		case o.verb == acceptGaps:
			all.GapsAccepted = new(o.waiver().Waiver)
		default:
			all.Review = o.in.key()
		}
	}
	return all
}

func ignored(o order, why string) string {
	return fmt.Sprintf("A `/council` command by `%s` is ignored: %s.", o.in.User.Login, why)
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
	default:
		return nil
	}
}

// fault says what is wrong with a command, whoever gave it, or is "".
func (c command) fault(head string) string {
	switch {
	case c.verb == reviewAgain:
		return ""
	case c.verb != waive && c.verb != acceptGaps:
		return "the commands are `/council waive ID REASON`, `/council accept-gaps HEAD_SHA REASON` and `/council review`"
	case c.id == "" || c.reason == "" || c.reason == "REASON":
		return "it needs an id or commit, and then a reason on the same line"
	case c.verb == waive || c.id == head:
		return ""
	case head == "":
		return "the pull request's head could not be read"
	case strings.HasPrefix(head, c.id):
		return "it needs the commit's whole SHA, since another commit can be made to share a short one"
	default:
		return fmt.Sprintf("gaps can only be accepted for the pull request's head, which is `%s`", head)
	}
}

// Commands is what people with write permission have ordered in a pull request's comments.
type Commands struct {
	Waivers      []scorecard.Waiver
	GapsAccepted *scorecard.Waiver
	// Notices say which commands were ignored, and why.
	Notices []string
}

// Commands reads a pull request's comments, and gives their Orders under the default rules.
func (c *Client) Commands(ctx context.Context, pr scorecard.PullRequest) Commands {
	orders := c.discussion(ctx, PullRequest{Number: pr.Number, Head: pr.Head}, "").Orders(ctx, WaiveRules{})
	all := Commands{GapsAccepted: orders.GapsAccepted, Notices: orders.Notices}
	for _, w := range orders.Waivers {
		all.Waivers = append(all.Waivers, w.Waiver)
	}
	return all
}
