package ci

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// WaiveRules says who may waive a finding or accept gaps. By default that is anyone with write permission.
type WaiveRules struct {
	// By lists roles (write, maintain or admin, each with those above it), @login and @org/team.
	By []string
	// RefuseAuthor refuses the pull request's author, whatever By says.
	RefuseAuthor bool
}

// restricted rules keep some writers out, and a writer can edit anyone's comment.
func (r WaiveRules) restricted() bool { return len(r.By) > 0 || r.RefuseAuthor }

// roles are in rising order.
var roles = []string{"write", "maintain", "admin"}

// authority decides whose commands count. It asks GitHub each question once.
type authority struct {
	client *Client
	rules  WaiveRules
	// author is the pull request's, or "" if it could not be read.
	author string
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

func (d *Discussion) authority(rules WaiveRules) *authority {
	return &authority{d.client, rules, d.PullRequest.author, map[string]lookup[int]{}, map[[2]string]lookup[bool]{}}
}

// refusal says why a command does not count as coming from someone who may give it, or is "".
func (a *authority) refusal(ctx context.Context, cmd postedCommand) string {
	login, waives := cmd.in.User.Login, cmd.verb == waive || cmd.verb == acceptGaps
	switch {
	case a.rules.restricted() && cmd.in.edited():
		return "its comment was edited, and anyone with write permission could have done that. Post it again as a new comment"
	case !waives:
		return a.needsWrite(ctx, login)
	case a.rules.RefuseAuthor && a.author == "":
		return "`self-waive` is off, and the pull request's author could not be read"
	case a.rules.RefuseAuthor && strings.EqualFold(login, a.author):
		return "they are the pull request's author, and `self-waive` is off"
	case a.rules.restricted() && cmd.thread != nil && cmd.thread.edited():
		return "the first comment of its thread was edited, so it must name the finding's id"
	case len(a.rules.By) == 0:
		return a.needsWrite(ctx, login)
	default:
		return a.needsListing(ctx, login)
	}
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
