package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// stats reads copies of a real comment, whose pull request was blocked and then waived, each beside the waiver.
func (b bench) stats() []row {
	const many, few, commentsEach = 5000, 500, 2
	w := rig.NewWorld(b.t, b.binary, nil, rig.Many(20, 10))
	first, _, _ := strings.Cut(w.Origin.Git("diff", "--name-only", "main", "topic"), "\n")
	line, _, _ := strings.Cut(w.Origin.Git("show", "topic:"+first), "\n")
	w.Model.Follow(standin.Reviewer(scorecard.Finding{
		Target: first + ":1", Evidence: line, Claim: "It is used unchecked.", Ask: "Check it.", Severity: scorecard.Blocker, Category: "validation",
	}))
	w.GitHub.Permissions["lead"] = "admin"
	waiver := w.GitHub.Say("lead", "/council waive "+w.Action(rig.Job{}).Report().Open()[0].ID+" The caller checks it.")
	b.passed(w.Action(rig.Job{}))
	summary := w.GitHub.Comments[0]

	requests, peak := map[int]int{}, map[int]float64{}
	over := func(pulls int) func() time.Duration {
		repository := fmt.Sprint("acme/pulls-", pulls)
		for number := range pulls {
			w.GitHub.SayOn(repository, number+1, summary.User.Login, summary.Body)
			w.GitHub.SayOn(repository, number+1, waiver.User.Login, waiver.Body)
		}
		env := rig.Vars{"GH_TOKEN": standin.Token, "GITHUB_API_URL": w.GitHub.URL + standin.APIPath}
		return func() time.Duration {
			w.GitHub.Calls = nil
			run := b.passed(w.CLI(w.Origin, env, "stats", repository, "--format", "csv"))
			if counted := strings.Count(run.Stdout, "The caller checks it."); counted != pulls {
				b.t.Fatalf("stats found the waiver in %d of %d pull requests", counted, pulls)
			}
			requests[pulls] = len(w.GitHub.Calls)
			peak[pulls] = max(peak[pulls], peakMB(run))
			return run.Took
		}
	}
	large, small := race(over(many), over(few))
	const allowed = many*commentsEach/100 + 5
	return []row{
		{"`stats` over 5,000 pull requests with 10,000 comments", large.String(), fmt.Sprintf("500 pull requests: %s", small), large.over(small), 12},
		{"Its requests", fmt.Sprint(requests[many]), fmt.Sprintf("one for each 100 comments, plus 5: %d", allowed), float64(requests[many]) / allowed, 1},
		{"Its peak memory", fmt.Sprintf("%.0f MB", peak[many]), "200 MB", peak[many] / 200, 1},
	}
}
