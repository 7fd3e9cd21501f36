// Package stats owns the gate's own record: it adds up the histories in our comments, and shows whether the gate
// was right, whether it was in the way, what it cost and what to teach it.
package stats

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/text"
)

// progressEvery is how many comments are read between two lines of progress.
const progressEvery = 1000

// Source is GitHub, as ci.Reader has it.
type Source interface {
	SummariesSince(ctx context.Context, repository string, since time.Time, take func(page []ci.Summary, read int)) error
}

// Repository is what one repository's comments hold.
type Repository struct {
	Name         string
	PullRequests []PullRequest
	// Damaged are the ledgers that cannot be read.
	Damaged []Unread
}

// Unread is an organisation, a repository, or a pull request's ledger, that is in no figure.
type Unread struct {
	Name string `json:"name"`
	// Number is the pull request's, for a ledger.
	Number int    `json:"number,omitempty"`
	Reason string `json:"reason"`
}

func (u Unread) String() string {
	if u.Number == 0 {
		return u.Name + ": " + u.Reason
	}
	return fmt.Sprintf("%s#%d: %s", u.Name, u.Number, u.Reason)
}

// summaries are our comments on one pull request.
type summaries struct {
	// reviews holds a history for each review's name.
	reviews map[string]ledger.History
	updated time.Time
	// damage says why one of the ledgers cannot be read.
	damage error
}

func (c *summaries) add(s ci.Summary) {
	history, err := ledger.ReadHistory(s.Ledger)
	if err != nil {
		c.damage = err
		return
	}
	c.reviews[s.Review] = history.Join(c.reviews[s.Review])
	if s.Updated.After(c.updated) {
		c.updated = s.Updated
	}
}

// Read gets the pull requests whose summary was last written in the period. With an error it returns none, since they would pass for all.
func Read(ctx context.Context, from Source, name string, period Period, progress func(line string)) (Repository, error) {
	pulls := map[int]*summaries{}
	readAtLastLine := 0
	err := from.SummariesSince(ctx, name, period.Since, func(page []ci.Summary, read int) {
		for _, s := range page {
			if pulls[s.PullRequest] == nil {
				pulls[s.PullRequest] = &summaries{reviews: map[string]ledger.History{}}
			}
			pulls[s.PullRequest].add(s)
		}
		if read-readAtLastLine >= progressEvery {
			progress(fmt.Sprintf("  %s so far", text.Count(read, "comment")))
			readAtLastLine = read
		}
	})
	if err != nil {
		return Repository{}, err
	}
	repository := Repository{Name: name}
	for _, number := range slices.Sorted(maps.Keys(pulls)) {
		c := pulls[number]
		if c.damage != nil {
			repository.Damaged = append(repository.Damaged, Unread{name, number, c.damage.Error()})
		}
		if len(c.reviews) > 0 && !period.endedBy(c.updated) {
			repository.PullRequests = append(repository.PullRequests, newPullRequest(name, number, c))
		}
	}
	return repository, nil
}
