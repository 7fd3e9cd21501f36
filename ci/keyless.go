package ci

import "github.com/council-action/council-action/scorecard"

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
	switch {
	case e.PullRequest == nil:
		return ""
	case e.byDependabot():
		return scorecard.DependabotRemedy
	case e.fromFork():
		return scorecard.ForkRemedy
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
