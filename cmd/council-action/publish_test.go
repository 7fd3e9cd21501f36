package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// noisy has a medium finding on each line of a new file.
func noisy(t *testing.T, count int, claim string) *rig.World {
	t.Helper()
	content := rig.Lines("n", count)
	var findings []scorecard.Finding
	for line := range strings.Lines(content) {
		findings = append(findings, scorecard.Finding{Target: "noisy.ts", Evidence: line, Claim: claim, Category: claim, Severity: scorecard.Medium})
	}
	w := world(t, nil, rig.Files{"noisy.ts": content})
	w.Model.Follow(standin.Reviewer(findings...))
	return w
}

// satisfied is a model that finds nothing, and upholds nothing.
func satisfied(r standin.Request) standin.Reply {
	if r.SecondOpinion() {
		return standin.Opinion(scorecard.Opinion{Reason: "The line is gone."})
	}
	return standin.Findings()
}

func TestEverythingArrivesOnceThroughFaults(t *testing.T) {
	t.Parallel()
	for _, stored := range []bool{true, false} {
		w := noisy(t, 130, strings.Repeat("未検証 ", 150))
		for _, f := range []string{"POST check-runs", "PATCH check-runs", "POST issues", "POST reviews", "GET pulls"} {
			method, path, _ := strings.Cut(f, " ")
			w.GitHub.Fail(standin.Fault{Method: method, PathHolds: path, Status: 502, Stored: stored})
		}
		w.GitHub.Latency = 5 * time.Millisecond
		lacks(t, ends(t, w, w.Action(inputs("inline-comments", "true")), passed).Log, "::warning title=")
		g := w.GitHub
		equal(t, "checks, annotations, comments, reviews, inline comments, overlapping writes",
			[]int{len(g.Checks), len(places(w)), len(g.Comments), g.Reviews, len(g.ReviewComments), g.Overlaps}, []int{1, 130, 1, 1, 25, 0})
	}
}

func TestRateLimitsAreWaitedOutUnlessTheyAreLong(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	spent := func(wait time.Duration) http.Header {
		return http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {fmt.Sprint(time.Now().Add(wait).Unix())}}
	}
	w.GitHub.Fail(
		standin.Fault{Method: "POST", PathHolds: "check-runs", Status: 429, Header: http.Header{"Retry-After": {"0"}}},
		standin.Fault{Method: "POST", PathHolds: "issues", Status: 403, Header: spent(0)})
	ends(t, w, w.Action(alone), blocked)
	equal(t, "comments", len(w.GitHub.Comments), 1)

	w.GitHub.Fail(slices.Repeat([]standin.Fault{{Method: "POST", PathHolds: "check-runs", Status: 403, Header: spent(time.Hour)}}, 2)...)
	run := w.Action(alone)
	equal(t, "exit code", run.Code, 1)
	holds(t, run.Summary, blocker.Claim, "rate")
	lacks(t, run.Summary, "lacks")
}

func TestACheckThatCouldNotBeStartedIsStillCompleted(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	w.GitHub.Fail(standin.Fault{Method: "POST", PathHolds: "check-runs", Status: 429, Header: http.Header{"Retry-After": {"3600"}}})
	ends(t, w, w.Action(alone), blocked)
}

func TestAFailedRunReplacesAnEarlierPass(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	ends(t, w, w.Action(alone), passed)
	ends(t, w, w.Action(inputs("timeout", "soon")), "failure 2")
	holds(t, w.GitHub.Comments[0].Body, "could not review", "soon")
}

func TestARunThatFailsAfterItsReviewStillStoresTheBlocker(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	ends(t, w, w.Action(rig.Job{Env: rig.Vars{"GITHUB_OUTPUT": rig.TempDir(t)}}), "failure 3")
	w.Model.Follow(standin.Reviewer())
	ends(t, w, w.Action(rig.Job{}), blocked)
}

func TestAReadOnlyTokenStillGates(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	w.GitHub.ReadOnly = true
	run := w.Action(alone)
	equal(t, "exit code", run.Code, 1)
	holds(t, run.Log, "::error file="+login+",line=21,")
	holds(t, run.Summary, blocker.Claim, "checks: write", "pull-requests: write")
}

func TestRejectedAnnotationsDoNotCostTheVerdict(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	w.GitHub.Fail(standin.Fault{Method: "PATCH", PathHolds: "check-runs", Status: 422})
	holds(t, ends(t, w, w.Action(alone), blocked).Log, "::error file="+login)
}

func TestOneCommentPerNameIsEditedByTheNewestHeadOnly(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	w.GitHub.Login = "our-app[bot]"
	for range 120 {
		w.GitHub.Say("visitor", "Hello.")
	}
	w.Action(alone)
	ours, older := w.GitHub.Comments[120], rig.Job{SHA: w.Merge, Payload: `"pull_request":` + w.GitHub.PullJSON()}
	w.GitHub.Comments[0].Body = ours.Body // pasted, marker and all

	w.Push(rig.Files{login: before + "fine();\n"})
	w.Model.Follow(satisfied)
	ends(t, w, w.Action(alone), passed)
	w.Model.Follow(standin.Reviewer(blocker))
	ends(t, w, w.Action(older), blocked)
	holds(t, ours.Body, "Passed")
	holds(t, w.GitHub.Comments[0].Body, "Blocked")
	w.Action(inputs("name", "Other"))
	equal(t, "comments", len(w.GitHub.Comments), 122)
}

func TestAnInlineCommentsLife(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	fix := blocker
	job := inputs("inline-comments", "true")
	fix.Suggestion = "  // ```\n  verify(token);"
	w.Model.Follow(standin.Reviewer(fix))
	w.Action(job)
	comment := w.GitHub.ReviewComments[0]
	holds(t, comment.Body, "````suggestion\n"+fix.Suggestion+"\n````")
	original := comment.Body

	w.Push(rig.Files{login: rig.Lines("above", 3) + after})
	w.Action(job)
	w.Push(rig.Files{login: before + "fine();\n"})
	w.Action(rig.Job{Inputs: job.Inputs, Env: w.WithoutCodex()})
	equal(t, "before a recheck was answered", comment.Body, original)
	w.Model.Follow(satisfied)
	w.Action(job)
	holds(t, comment.Body, "Fixed")

	w.Push(rig.Files{login: after})
	w.Model.Follow(standin.Reviewer())
	w.Action(job)
	equal(t, "when it came back", comment.Body, original)
	equal(t, "inline comments", len(w.GitHub.ReviewComments), 1)
}

func TestOneRejectedInlineCommentLosesNoOther(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{"a.ts": "one();\ntwo();\n", "z.ts": "three();\n"})
	in := func(target, quote string) scorecard.Finding {
		return scorecard.Finding{Target: target, Evidence: quote, Claim: "Wrong.", Severity: scorecard.Low}
	}
	w.Model.Follow(standin.Reviewer(blocker, in("a.ts", "one();\ntwo();"), in("z.ts", "three();")))
	w.GitHub.RejectPath = login
	w.Action(inputs("inline-comments", "true"))
	var got []string
	for _, c := range w.GitHub.ReviewComments {
		got = append(got, fmt.Sprint(c.Path, c.StartLine, c.Line))
	}
	equal(t, "inline comments", got, []string{"a.ts1 2", "z.ts0 1"})
}

func TestARerunPostsNoMoreInlineComments(t *testing.T) {
	t.Parallel()
	w := noisy(t, 60, "Unchecked.")
	w.Action(inputs("inline-comments", "true"))
	w.Action(inputs("inline-comments", "true"))
	equal(t, "inline comments", len(w.GitHub.ReviewComments), 25)
}
