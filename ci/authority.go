package ci

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/council-action/council-action/scorecard"
)

// WaiveRules says who may waive a finding or accept gaps. By default that is anyone with write permission, and the author with more.
type WaiveRules struct {
	// By lists roles (write, maintain or admin, each with those above it), @login and @org/team.
	By []string
	// SelfWaive says whether By holds for the pull request's author as for anyone else, or they are refused whatever it says.
	// If it is nil, they also need maintain or admin, unless By names their login.
	SelfWaive *bool
	// Who says all that in a phrase, for those who are refused.
	Who string
	// NoDisputes says that second opinions are off.
	NoDisputes bool
}

// roles are in rising order.
var roles = []string{"write", "maintain", "admin"}

// authority decides whose commands count. It asks GitHub each question once.
type authority struct {
	client *Client
	rules  WaiveRules
	// author is the pull request's, or "" if it could not be read.
	author string
	// edits is asked once, about all the commands at hand and their threads.
	edits func() (map[string]edit, error)
	// ranks are by login, and members by team and login.
	ranks   map[string]lookup[int]
	members map[[2]string]lookup[bool]
}

type lookup[T any] struct {
	value T
	err   error
}

func remember[K comparable, T any](known map[K]lookup[T], key K, ask func() (T, error)) (T, error) {
	answer, ok := known[key]
	if !ok {
		answer.value, answer.err = ask()
		known[key] = answer
	}
	return answer.value, answer.err
}

// authority can judge only the commands that it is given.
func (d *Discussion) authority(ctx context.Context, rules WaiveRules, commands []postedCommand) *authority {
	comments := map[string]comment{}
	for _, cmd := range commands {
		comments[cmd.in.key()] = cmd.in
		if cmd.thread != nil {
			comments[cmd.thread.comment.key()] = cmd.thread.comment
		}
	}
	return &authority{
		client: d.client, rules: rules, author: d.PullRequest.author,
		ranks: map[string]lookup[int]{}, members: map[[2]string]lookup[bool]{},
		edits: sync.OnceValues(func() (map[string]edit, error) {
			return d.client.lastEdits(ctx, slices.Collect(maps.Values(comments))...)
		}),
	}
}

// refusal says why a command does not count as coming from someone who may give it, or is "".
func (a *authority) refusal(ctx context.Context, cmd postedCommand) string {
	if why := a.needsRight(ctx, cmd); why != "" {
		return why
	}
	return a.needsOwnWords(cmd)
}

func (a *authority) needsRight(ctx context.Context, cmd postedCommand) string {
	login := cmd.in.User.Login
	if cmd.verb == dispute && strings.EqualFold(login, a.author) {
		return ""
	}
	if cmd.verb != waive && cmd.verb != acceptGaps {
		return a.needsWrite(ctx, login)
	}
	why := a.needsListing(ctx, login)
	if why == "" && (a.author == "" || strings.EqualFold(login, a.author)) {
		why = a.needsSelfWaive(ctx, login)
	}
	if why != "" && a.rules.Who != "" {
		why += ". It has to come from " + a.rules.Who
	}
	return why
}

// needsSelfWaive is for someone who is the pull request's author, or who may be.
func (a *authority) needsSelfWaive(ctx context.Context, login string) string {
	who := "they are the pull request's author"
	if a.author == "" {
		who = "the pull request's author could not be read"
	}
	switch named := slices.ContainsFunc(a.rules.By, func(entry string) bool { return strings.EqualFold(entry, "@"+login) }); {
	case a.rules.SelfWaive != nil && !*a.rules.SelfWaive:
		return who + ", and `self-waive` is off"
	case a.rules.SelfWaive != nil, named:
		return ""
	}
	switch ok, err := a.admits(ctx, "maintain", login); {
	case err != nil:
		return err.Error()
	case !ok:
		return who + ", and the policy does not set `self-waive: true`"
	default:
		return ""
	}
}

// needsOwnWords holds under every policy, since anyone with write permission can edit any comment, ours too.
func (a *authority) needsOwnWords(cmd postedCommand) string {
	edits, err := a.edits()
	switch last, known := edits[cmd.in.key()]; {
	case !known:
		return fmt.Sprintf("its comment may have been edited, and GitHub did not say by whom (%s). Re-run, or post it again as a new comment", shortCause(err))
	case last.byOther(cmd.in):
		return fmt.Sprintf("its comment was last edited by `%s`. Post it again as a new comment", last.by)
	case cmd.thread == nil:
		return ""
	}
	const remedy = ", so it must name the finding's id"
	switch last, known := edits[cmd.thread.comment.key()]; {
	case !known:
		return fmt.Sprintf("the first comment of its thread may have been edited, and GitHub did not say by whom (%s)", shortCause(err)) + remedy
	case last.byOther(cmd.thread.comment):
		return fmt.Sprintf("the first comment of its thread was last edited by `%s`", last.by) + remedy
	case a.shown(cmd) == "":
		return "what its thread showed when it was written is not known" + remedy
	default:
		return ""
	}
}

// shown returns the severity that a reply's thread showed when it was written.
func (a *authority) shown(cmd postedCommand) scorecard.Severity {
	edits, _ := a.edits() // needsOwnWords refuses a command that it has no answer for
	written := cmd.in.Created
	if edited := edits[cmd.in.key()].at; edited.After(written) {
		written = edited
	}
	return cmd.thread.shownTo(edits[cmd.thread.comment.key()], cmd.in.Created, written)
}

// waiver returns what a command waives, if it was not refused.
func (a *authority) waiver(cmd postedCommand) CommentWaiver {
	w := CommentWaiver{Waiver: cmd.waiver(), Comment: cmd.in.key()}
	if cmd.thread != nil {
		w.AtMost = a.shown(cmd)
	}
	return w
}

func (a *authority) needsWrite(ctx context.Context, login string) string {
	switch ok, err := a.admits(ctx, "write", login); {
	case err != nil:
		return err.Error()
	case !ok:
		return "it takes write permission"
	default:
		return ""
	}
}

func (a *authority) needsListing(ctx context.Context, login string) string {
	if len(a.rules.By) == 0 {
		return a.needsWrite(ctx, login)
	}
	why := []string{fmt.Sprintf("`waive-by` admits only `%s`", strings.Join(a.rules.By, "`, `"))}
	for _, entry := range a.rules.By {
		if ok, err := a.admits(ctx, entry, login); ok {
			return ""
		} else if err != nil && !slices.Contains(why, err.Error()) {
			why = append(why, err.Error())
		}
	}
	return strings.Join(why, "; ")
}

// admits reports whether one entry of By covers login.
func (a *authority) admits(ctx context.Context, entry, login string) (bool, error) {
	name, named := strings.CutPrefix(strings.ToLower(entry), "@")
	if org, team, isTeam := strings.Cut(name, "/"); isTeam {
		return remember(a.members, [2]string{name, login}, func() (bool, error) { return a.client.inTeam(ctx, org, team, login) })
	}
	if named {
		return strings.EqualFold(name, login), nil
	}
	rank, err := remember(a.ranks, login, func() (int, error) { return a.client.rank(ctx, login) })
	least := slices.Index(roles, name)
	return least >= 0 && rank >= least, err
}

// rank returns the index of a person's role in roles, or -1. A comment's
// author_association would not do: a member of the organisation may only be able to read.
func (c *Client) rank(ctx context.Context, login string) (int, error) {
	level, err := get[struct {
		// Permission folds maintain into write. Role tells them apart, but can be the name of a custom role.
		Permission string
		Role       string `json:"role_name"`
		User       struct{ Permissions struct{ Maintain bool } }
	}](ctx, c, c.path("collaborators/%s/permission", url.PathEscape(login)))
	if err != nil && status(err) != http.StatusNotFound {
		return -1, fmt.Errorf("their permission could not be checked (%w)", err)
	}
	if level.Permission == "write" && (level.Role == "maintain" || level.User.Permissions.Maintain) {
		level.Permission = "maintain"
	}
	return slices.Index(roles, level.Permission), nil
}

// inTeam counts the members of child teams too, but no invitation that is pending.
// See https://docs.github.com/rest/teams/members#get-team-membership-for-a-user.
func (c *Client) inTeam(ctx context.Context, org, team, login string) (bool, error) {
	path := "orgs/" + url.PathEscape(org) + "/teams/" + url.PathEscape(team)
	membership, err := get[struct{ State string }](ctx, c, path+"/memberships/"+url.PathEscape(login))
	if status(err) == http.StatusNotFound { // which is also the answer for a team that the token cannot see
		_, err = get[struct{}](ctx, c, path)
	}
	switch {
	case denied(err):
		return false, fmt.Errorf("the token cannot read the team `@%s/%s`, so that admits nobody "+
			"(check its name, and set `github-token` to a token that may read the organisation's members)", org, team)
	case err != nil:
		return false, fmt.Errorf("the team `@%s/%s` could not be read, so that admits nobody (%w)", org, team, err)
	default:
		return membership.State == "active", nil
	}
}
