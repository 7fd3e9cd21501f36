package action

import "os"

// requester says whose work is reviewed: the pull request's author, whoever started the run. With no pull request, it is the run's actor.
func (j *reviewJob) requester() (repository, author string) {
	repository = os.Getenv("GITHUB_REPOSITORY")
	if pr := j.event.PullRequest; pr != nil {
		return repository, pr.Author()
	}
	if queued := j.comments(); queued != nil {
		return repository, queued.PullRequest.Author()
	}
	return repository, os.Getenv("GITHUB_ACTOR")
}
