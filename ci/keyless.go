package ci

const dependabot = "dependabot[bot]"

// GetsNoSecrets reports whether GitHub keeps the repository's secrets from this run: that of a fork's pull request, or Dependabot's.
func (e Event) GetsNoSecrets() bool { return e.fromFork() || e.byDependabot() }

func (e Event) fromFork() bool { return e.Name == "pull_request" && e.PullRequest.fork }

func (e Event) byDependabot() bool {
	return !e.commanded && (e.actor == dependabot || e.PullRequest != nil && e.PullRequest.author == dependabot)
}

// NoKeyHint says why this run has no secrets, if the event explains it.
func (e Event) NoKeyHint() string {
	switch {
	case e.byDependabot():
		return "Dependabot's runs get only Dependabot secrets."
	case e.fromFork():
		return "GitHub gives no secrets to a pull request from a fork."
	default:
		return ""
	}
}

// NoKeyAdvice says how a pull request whose runs get no secrets is reviewed all the same. It is empty for any other.
func (e Event) NoKeyAdvice() string {
	const command = "This run has no key for the model. Someone with write access can comment `/council review`: " +
		"that reviews this commit, and then runs this job again. Each push needs a new comment."
	switch {
	case e.PullRequest == nil:
		return ""
	case e.byDependabot():
		return command + " To review Dependabot's pull requests without one, add `OPENAI_API_KEY` under Settings, Secrets and variables, Dependabot. " +
			"To let them pass with no model's review, list `dependabot[bot]` under `skip-authors` in the policy."
	case e.fromFork():
		return command
	default:
		return ""
	}
}

// keyless reports whether a pull request's own runs cannot review it. One that recorded a review has shown that they can.
func (p *PullRequest) keyless(recorded Recorded) bool {
	return (p.fork || p.author == dependabot) && (recorded.Run == 0 || recorded.Keyless)
}

// Commanded reports whether the event is a comment whose job reviews the pull request.
func (e Event) Commanded() bool { return e.commanded }

// reviewing returns a comment's event as that of a job which reviews the pull request.
func (e Event) reviewing(pr *PullRequest) Event {
	e.PullRequest, e.Head = pr, pr.Head
	e.commanded = true
	return e
}
