package review

import (
	"context"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
)

// Subject is a change with the policy that it is reviewed under.
type Subject struct {
	Change *change.Change
	policy.InForce
}

// Read lists a change and settles its policy. It fills in what request needs of the repository.
func Read(ctx context.Context, repo *change.Repo, commits change.Commits, request policy.Request) (Subject, error) {
	c, err := repo.Read(ctx, commits)
	if err != nil {
		return Subject{}, err
	}
	request.Trusted = c.Trusted
	request.Head = c.Head
	request.Touched = c.Touched()
	request.Files = change.Paths(c.Files)
	if request.Fetch == nil {
		request.Fetch = FetchFrom(ctx, repo, request.Token)
	}
	inForce, err := policy.Load(request)
	return Subject{c, inForce}, err
}

// FetchFrom gets an organisation's policy from beside repo's origin.
func FetchFrom(ctx context.Context, repo *change.Repo, token string) policy.Fetch {
	return func(p policy.Parent, wanted func(string) bool) (map[string]string, error) {
		return repo.ReadSibling(ctx, change.Sibling{Repository: p.Repository, Ref: p.Ref, Token: token}, wanted)
	}
}
