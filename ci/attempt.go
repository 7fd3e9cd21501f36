package ci

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"

	"github.com/council-action/council-action/scorecard"
)

// attempt is one go at a workflow run. Each re-run is another.
type attempt struct {
	run int64
	// number counts from 1. It is 0 if it is not known.
	number int
}

func (r *Runner) attempt() attempt {
	a := parseAttempt(r.getenv("GITHUB_RUN_ID"), r.getenv("GITHUB_RUN_ATTEMPT"))
	a.number = max(a.number, 1)
	return a
}

// Where returns the repository, and the workflow run if there is one.
func (r *Runner) Where() (repository string, run scorecard.WorkflowRun) {
	if a := r.attempt(); a.run != 0 {
		run = scorecard.WorkflowRun{ID: a.run, Attempt: a.number}
	}
	return r.getenv("GITHUB_REPOSITORY"), run
}

// parseAttempt leaves 0 for what is not a number.
func parseAttempt(run, number string) (a attempt) {
	a.run, _ = strconv.ParseInt(run, 10, 64)
	a.number, _ = strconv.Atoi(number)
	return a
}

// newExternalID returns a unique id for a check, from which a later run can tell that it is ours and who began it.
func (a attempt) newExternalID() string {
	return fmt.Sprintf("council-action/%d/%d/%s", a.run, a.number, rand.Text())
}

var (
	externalIDForm = regexp.MustCompile(`^council-action/(\d+)/(\d+)/`)
	// Checks that earlier releases left have only the random part, and name their run in their link.
	bareIDForm  = regexp.MustCompile(`^[A-Z2-7]{26}$`)
	runLinkForm = regexp.MustCompile(`/actions/runs/(\d+)$`)
)

// begunBy returns the attempt that created a check, if the check is one of ours.
func (c listedCheck) begunBy() (_ attempt, ours bool) {
	if m := externalIDForm.FindStringSubmatch(c.ExternalID); m != nil {
		return parseAttempt(m[1], m[2]), true
	}
	if m := runLinkForm.FindStringSubmatch(c.DetailsURL); m != nil && bareIDForm.MatchString(c.ExternalID) {
		return parseAttempt(m[1], ""), true
	}
	return attempt{}, false
}
