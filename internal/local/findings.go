package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/local/held"
	"github.com/council-action/council-action/internal/policy"
)

// Lookup says whose findings to print.
type Lookup struct {
	// PullRequest is a number, #number or URL.
	PullRequest string
	// Given has the review's name and workflow.
	Given policy.Values
	// Logins are the authors, besides github-actions[bot], whose comments are ours.
	Logins []string
}

// Findings prints what CI holds on a pull request in a format, and reports whether the gate passed.
func (t Terminal) Findings(ctx context.Context, l Lookup, format string) (passed bool, _ error) {
	question, err := l.question(ctx)
	if err != nil {
		return false, policy.Usage(err)
	}
	reader, err := t.gitHub(l.Logins)
	if err != nil {
		return false, err
	}
	what := fmt.Sprintf("pull request %d of %s", question.PullRequest, question.Repository)
	standing, err := reader.Standing(ctx, question)
	if errors.Is(err, ci.ErrUnseen) {
		return false, fmt.Errorf("%w.\nCheck the number too. If it was opened in another repository, as from a fork, give its URL in --pull-request", unreadable(what, err))
	} else if err != nil {
		return false, unreadable(what, err)
	}
	report, err := held.Report(question.PullRequest, standing)
	if err != nil {
		return false, err
	}
	t.Say(fmt.Sprintf("What CI holds on %s, as reviewed at %.7s.\n", what, report.Head))
	return report.Passed(), t.print(report, format, question.Name, currentFolder(ctx))
}

var pullRequestForm = regexp.MustCompile(`^(?:#?(\d+)|(?:https?://)?[^/]+/(\w[\w.-]*/\.*[\w-][\w.-]*)/pull/(\d+)(?:[/?#].*)?)$`)

// question takes only the repository and the number from a URL. The token goes nowhere but to GITHUB_API_URL.
func (l Lookup) question(ctx context.Context) (ci.Question, error) {
	m := pullRequestForm.FindStringSubmatch(strings.TrimSpace(l.PullRequest))
	if m == nil {
		return ci.Question{}, fmt.Errorf("pull-request: %q is neither a pull request's number nor its URL", l.PullRequest)
	}
	given := policy.Values{"pull-request": m[1] + m[3]}
	maps.Copy(given, l.Given)
	settings, err := policy.Resolve(given)
	if err != nil {
		return ci.Question{}, err
	}
	repository := m[2]
	if repository == "" {
		repository, err = originRepository(ctx)
	}
	if err != nil {
		return ci.Question{}, fmt.Errorf("%w, so give the pull request's URL in --pull-request", err)
	}
	return ci.Question{Repository: repository, PullRequest: settings.PullRequest, Name: settings.Name, Workflow: settings.Workflow}, nil
}

// currentFolder is as Repo.Folder. Outside a checkout it is the root.
func currentFolder(ctx context.Context) string {
	repo, err := change.Open(ctx, ".")
	if err != nil {
		return "."
	}
	defer repo.Close()
	return repo.Folder()
}
