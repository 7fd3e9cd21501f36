package ci

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/council-action/council-action/annotate"
)

// defaultName is that of a review which is given none.
const defaultName = "Council"

// Question asks where a pull request stands with one review.
type Question struct {
	// Repository is owner/name.
	Repository  string
	PullRequest int
	// Name is the review's, and Workflow its file.
	Name, Workflow string
}

// Standing is what GitHub holds of one review of a pull request.
type Standing struct {
	// Head is the pull request's commit now.
	Head string
	// Ledgers are as in Discussion. There are none if we have not commented.
	Ledgers []string
	Summary annotate.Posted
	// QueueFailed says that the summary is of a failure in the merge queue.
	QueueFailed bool
	// Edited says that GitHub names someone else as the last to write the summary.
	Edited bool
	// Others are the authors of comments that have this review's marker, if none of them is ours.
	Others []string
	Check  CheckState
}

// CheckState is the newest check of a review on a pull request's head. It is zero if there is none, or GitHub did not say.
type CheckState struct {
	Name                    string
	Running, Passed, Failed bool
}

// Standing reads a pull request's head, our comment and our check.
func (r *Reader) Standing(ctx context.Context, q Question) (Standing, error) {
	pr, err := r.pullRequest(ctx, q.Repository, q.PullRequest)
	if err != nil {
		return Standing{}, err
	}
	c := r.client.in(q.Repository)
	c.graphQL = strings.TrimSuffix(c.api.BaseURL.String(), "v3/") + "graphql"
	d := &Discussion{client: c, key: markerKey(q.Name)}
	d.comments, err = c.comments(ctx, q.PullRequest)
	if err != nil {
		return Standing{}, plainly(err)
	}
	// A login that was named comes first: a workflow that changed its token left its old comment behind.
	for _, login := range slices.Backward(r.logins) {
		if len(d.summaries) == 0 {
			d.login = d.spelling(login)
			d.findSummaries()
		}
	}
	s := Standing{Head: pr.Head, Ledgers: d.Ledgers, Summary: annotate.Posted(d.summary.text), QueueFailed: d.summary.queueFailed}
	if len(d.summaries) == 0 {
		s.Others = d.markerAuthors()
		return s, nil
	}
	s.Edited, _ = d.SummaryEdited(ctx) // not every token may ask
	s.Check = c.checkState(ctx, pr, q)
	return s, nil
}

// spelling returns a login that someone typed, in the case that GitHub writes it in.
func (d *Discussion) spelling(login string) string {
	for _, author := range d.markerAuthors() {
		if isLoginOf(login, author) {
			return author
		}
	}
	return login
}

func (d *Discussion) markerAuthors() (logins []string) {
	for _, c := range d.comments {
		if strings.HasPrefix(c.Body, d.marker()) && !slices.Contains(logins, c.User.Login) {
			logins = append(logins, c.User.Login)
		}
	}
	return logins
}

// checkState goes by our own check. A fork's run cannot write one, so there the jobs of the review's workflow stand in for it.
func (c *Client) checkState(ctx context.Context, pr *PullRequest, q Question) (state CheckState) {
	checks, err := c.checksOn(ctx, pr.Head)
	if err != nil { // a fine-grained token cannot read checks
		return CheckState{}
	}
	newest := map[string]listedCheck{}
	for _, check := range checks {
		if check.ID > newest[check.Name].ID {
			newest[check.Name] = check
		}
	}
	if ours, found := newest[q.Name]; found {
		return ours.state()
	}
	runs, _, _ := c.runsOn(ctx, pr.Head, Recorded{}, q.Workflow) // with an error there are none
	for _, check := range checks {
		inRun := len(runs) > 0 && strings.Contains(check.DetailsURL, fmt.Sprintf("/actions/runs/%d/job/", runs[0].ID))
		if job := check.state(); inRun && check == newest[check.Name] && !state.Failed && job != (CheckState{}) {
			state = job
		}
	}
	return state
}

func (c listedCheck) state() CheckState {
	switch {
	case c.pending():
		return CheckState{Name: c.Name, Running: true}
	case c.Conclusion == "skipped":
		return CheckState{}
	case c.Conclusion == "success" || c.Conclusion == "neutral":
		return CheckState{Name: c.Name, Passed: true}
	default:
		return CheckState{Name: c.Name, Failed: true}
	}
}

// findingsCommand is what prints a review's findings for a coding agent, from the comment that d is about to get.
func (d *Discussion) findingsCommand(name string) string {
	command := fmt.Sprintf("council-action findings --pull-request %d --format prompt", d.number)
	if name != defaultName {
		command += " --name " + shellWord(name)
	}
	if d.login != actionsBot && d.login+"[bot]" != actionsBot {
		command += " --login " + shellWord(d.login)
	}
	return command
}

var plainWord = regexp.MustCompile(`^[\w.-]+$`)

func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
