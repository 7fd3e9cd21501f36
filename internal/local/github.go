package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
)

const publicAPI = "https://api.github.com"

// gitHub connects as the environment says. logins are those besides github-actions[bot] whose comments are ours.
func (t Terminal) gitHub(logins []string) (*ci.Reader, error) {
	variable := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	token := cmp.Or(variable("GH_TOKEN"), variable("GITHUB_TOKEN"))
	if token == "" {
		return nil, policy.Usage(errors.New("no token for GitHub: set GH_TOKEN or GITHUB_TOKEN to one that can read pull requests, as with `export GH_TOKEN=$(gh auth token)`"))
	}
	reader, err := ci.NewReader(ci.ReaderConfig{
		Address: cmp.Or(variable("GITHUB_API_URL"), publicAPI), Token: token, Logins: logins,
		Waiting: func(wait time.Duration) {
			t.Say(fmt.Sprintf("GitHub's rate limit is reached. Waiting %v, as it asks.", wait.Round(time.Second)))
		},
	})
	if err != nil {
		return nil, policy.Usage(err)
	}
	return reader, nil
}

// unreadable says that GitHub did not give something. If the user can mend that, it is bad usage, and says how.
func unreadable(what string, cause error) error {
	err := fmt.Errorf("%s cannot be read: %w", what, cause)
	switch {
	case errors.Is(cause, ci.ErrBadToken):
		return policy.Usage(fmt.Errorf("%w. Check GH_TOKEN, which comes before GITHUB_TOKEN. For an Enterprise Server, set GITHUB_API_URL", err))
	case errors.Is(cause, ci.ErrUnseen):
		return policy.Usage(fmt.Errorf("%w. Check the name, and that the token can read its pull requests. For an Enterprise Server, set GITHUB_API_URL", err))
	default:
		return err
	}
}

// originRepository returns owner/name for the checkout that holds the current folder.
func originRepository(ctx context.Context) (string, error) {
	repo, err := change.Open(ctx, ".")
	if err != nil {
		return "", errors.New("there is no git checkout here")
	}
	defer repo.Close()
	return repo.OriginName(ctx)
}

var repositoryForm = regexp.MustCompile(`^\w[\w.-]*/\.*[\w-][\w.-]*$`)

// repositoryName takes owner/name, or an address that ends in it.
func repositoryName(typed string) (string, error) {
	name, isAddress := change.NameIn(typed)
	if !isAddress {
		name = strings.TrimSuffix(strings.TrimSpace(typed), "/")
	}
	if !repositoryForm.MatchString(name) {
		return "", policy.Usage(fmt.Errorf("%q is not a repository: write it as OWNER/REPO", typed))
	}
	return name, nil
}
