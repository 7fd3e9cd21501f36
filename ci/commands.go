package ci

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/council-action/council-action/scorecard"
)

// Commands is what people with write permission have ordered in a pull request's comments.
type Commands struct {
	Waivers      []scorecard.Waiver
	GapsAccepted *scorecard.Waiver
	// Notices say which commands were ignored, and why.
	Notices []string
}

type command struct {
	accepts bool
	scorecard.Waiver
}

var commandLine = regexp.MustCompile("(?i)^`?/council\\s+(waive|accept-gaps)\\b\\s*`?([0-9a-z]*)`?:?\\s*(.*)$")

// paragraphLines returns the lines of a comment's own paragraphs, and so none of a code block, a quote or hidden HTML.
func paragraphLines(body string) (lines []string) {
	source := []byte(body)
	for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() == ast.KindParagraph {
			lines = append(lines, strings.Split(string(block.Lines().Value(source)), "\n")...)
		}
	}
	return lines
}

// parseCommands reads the commands that start a line. Our own comments hold text
// from the change, and with a personal token their author has write permission.
func parseCommands(body, author string) (commands []command) {
	if strings.HasPrefix(body, markerStart) || !strings.Contains(strings.ToLower(body), "/council") {
		return nil
	}
	for _, line := range paragraphLines(body) {
		line = strings.TrimSpace(line)
		m := commandLine.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		if strings.HasPrefix(line, "`") {
			m[3] = strings.TrimSuffix(m[3], "`")
		}
		commands = append(commands, command{strings.EqualFold(m[1], "accept-gaps"), scorecard.Waiver{ID: strings.ToLower(m[2]), By: author, Reason: m[3]}})
	}
	return commands
}

// Commands reads a pull request's comments. What cannot be read or checked counts as not ordered.
func (c *Client) Commands(ctx context.Context, pr scorecard.PullRequest) Commands {
	var all Commands
	comments, err := c.comments(ctx, pr.Number)
	if err != nil {
		all.Notices = []string{fmt.Sprintf("Waivers in comments could not be read, so none applies. The job needs `pull-requests: read`. (%v)", err)}
	}
	refusals := map[string]string{} // by login, and "" for someone who may write
	for _, comment := range comments {
		author := comment.GetUser()
		if author.GetType() == "Bot" {
			continue
		}
		for _, cmd := range parseCommands(comment.GetBody(), author.GetLogin()) {
			if cmd.accepts && cmd.ID != "" && !strings.HasPrefix(pr.Head, cmd.ID) {
				continue // it was for an earlier commit
			}
			if _, known := refusals[cmd.By]; !known {
				refusals[cmd.By] = c.refusal(ctx, cmd.By)
			}
			all.obey(cmd, pr.Head, refusals[cmd.By])
		}
	}
	return all
}

func (all *Commands) obey(cmd command, head, refusal string) {
	switch {
	case refusal != "":
	case cmd.ID == "" || cmd.Reason == "" || cmd.Reason == "REASON":
		refusal = "it needs an id or commit, and then a reason on the same line"
	case cmd.accepts && cmd.ID != head:
		refusal = "it needs the commit's whole SHA, since another commit can be made to share a short one"
	case cmd.accepts:
		all.GapsAccepted = &cmd.Waiver
		return
	default:
		all.Waivers = append(all.Waivers, cmd.Waiver)
		return
	}
	if notice := fmt.Sprintf("A `/council` command by `%s` is ignored: %s.", cmd.By, refusal); !slices.Contains(all.Notices, notice) {
		all.Notices = append(all.Notices, notice)
	}
}

// refusal says why login may give no commands, or is "" if they may. A comment's
// author_association would not do: a member of the organisation may only be able to read.
func (c *Client) refusal(ctx context.Context, login string) string {
	level, _, err := c.api.Repositories.GetPermissionLevel(ctx, c.owner, c.repo, login)
	switch {
	case err != nil && status(err) != http.StatusNotFound:
		return fmt.Sprintf("their permission could not be checked (%v)", err)
	case slices.Contains([]string{"admin", "maintain", "write"}, level.GetPermission()):
		return ""
	default:
		return "it takes write permission"
	}
}
