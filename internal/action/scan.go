package action

import (
	"cmp"
	"os"
	"strings"

	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
)

// branch returns the branch whose ledger the job goes on with, if it turns out to scan every file.
func (j *reviewJob) branch(inputs policy.Settings) *review.Branch {
	name := cmp.Or(inputs.Head, "HEAD")
	if name == "HEAD" {
		name = j.event.Ref
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "origin/")
	return &review.Branch{Repository: os.Getenv("GITHUB_REPOSITORY"), Name: name}
}

// announceLedger has action.yml save a scan's ledger in the Actions cache. It comes before any publishing, which a cancelled job may not finish.
func (j *reviewJob) announceLedger(result review.Result) {
	if !result.Remembered {
		return
	}
	if err := j.runner.Output("remembered", "true"); err != nil {
		j.runner.Warn("The scan's ledger is not cached", err.Error())
	}
}
