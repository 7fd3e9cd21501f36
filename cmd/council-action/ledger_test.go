package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// evicted is a job with reuse on and nothing in its cache.
func evicted(t *testing.T, pairs ...string) rig.Job {
	return inputs(append([]string{"personas", "security-reviewer", "cache-dir", rig.TempDir(t)}, pairs...)...)
}

// forgetful finds nothing, and gives every second opinion and recheck one answer.
func forgetful(o scorecard.Opinion) func(standin.Request) standin.Reply {
	return func(r standin.Request) standin.Reply {
		if r.SecondOpinion() {
			return standin.Opinion(o)
		}
		return standin.Findings()
	}
}

// blockedOnce has had the bug reported, by a model that will not report it again.
func blockedOnce(t *testing.T) (w *rig.World, comment *standin.Comment) {
	t.Helper()
	w = buggy(t, nil, nil)
	ends(t, w, w.Action(evicted(t)), blocked)
	w.Model.Follow(standin.Reviewer())
	w.Model.Take()
	return w, w.GitHub.Comments[0]
}

var ledgerBlock = regexp.MustCompile(`<!-- council-action ledger (\S*) -->\n`)

func TestABlockersLife(t *testing.T) {
	t.Parallel()
	w, comment := blockedOnce(t)
	w.Push(rig.Files{login: "\n" + after, "old.ts": "use('" + token("short-lived") + "');\n"})
	open := ends(t, w, w.Action(evicted(t)), blocked).Report().Open()
	equal(t, "places, and which is carried", []any{open[0].Ref(), open[0].Since != "", open[1].Ref(), open[1].Since != ""}, []any{"old.ts:1", false, login + ":22", true})

	w.Push(rig.Files{"old.ts": "options.trusted = false;\n"})
	w.Model.Follow(forgetful(scorecard.Opinion{Reason: "Never trusted now.", Target: "old.ts:1", Evidence: "options.trusted = false;"}))
	run := ends(t, w, w.Action(evicted(t, "second-opinion", "false")), passed)
	equal(t, "statuses", statuses(run.Report()), []string{"fixed", "fixed"})
	holds(t, comment.Body, "Never trusted now.", "Revoke it")
	lacks(t, told(w)+written(t, w, run), token("short-lived"))
	holds(t, w.CLI(run.Checkout, nil, "verify", run.Outputs["run-dir"]).Stdout, "verified: ")

	w.Push(rig.Files{"old.ts": rig.Deleted})
	ends(t, w, w.Action(rig.Job{Inputs: alone.Inputs, Env: w.WithoutCodex()}), blocked+" codex_not_installed")
}

func TestAPushPaysForItsOwnFilesUntilSomeoneOrdersAReview(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{"a.ts": "first();\n", "b.ts": "second();\n"})
	sent := func(job rig.Job) string {
		t.Helper()
		ends(t, w, w.Action(job), passed)
		return fmt.Sprint(regexp.MustCompile(`first|second\(|third`).FindAllString(strings.Join(regexp.MustCompile(`\+1: .*`).FindAllString(told(w), -1), " "), -1))
	}
	equal(t, "the first push", sent(evicted(t)), "[first second(]")
	w.Push(rig.Files{"b.ts": "third();\n"})
	equal(t, "the second", sent(evicted(t)), "[third]")
	holds(t, w.GitHub.Comments[0].Body, "3 of 3 files fully reviewed", "2 unchanged")
	queued := w.Queue()
	queued.Inputs = evicted(t).Inputs
	equal(t, "the queue", sent(queued), "[]")

	w.Land(rig.Files{"REVIEW.md": "Amounts are cents.\n"})
	job := evicted(t)
	equal(t, "new guidelines", sent(job), "[first third]")
	w.GitHub.Permissions["owner"] = "write"
	w.GitHub.Say("owner", "/council review")
	equal(t, "ordered", sent(job), "[first third]")
	equal(t, "the run after that", sent(job), "[]")
	w.Push(rig.Files{"b.ts": rig.Deleted})
	equal(t, "a file left the change", sent(job), "[first]")
}

func TestAnUnreadLedgerIsAGapAndStaysAsItWas(t *testing.T) {
	t.Parallel()
	w, comment := blockedOnce(t)
	held := func() ledger.Ledger {
		l, err := ledger.Read(ledgerBlock.FindStringSubmatch(comment.Body)[1:])
		rig.Must(t, err)
		l.History = ledger.History{}
		return l
	}
	before := held()
	w.GitHub.Fail(standin.Fault{Method: "GET", PathHolds: "issues/12/comments", Status: 403, Header: http.Header{
		"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {fmt.Sprint(time.Now().Add(time.Hour).Unix())},
	}})
	ends(t, w, w.Action(evicted(t)), gapped+"ledger_unread")
	equal(t, "the ledger, but for its history", held(), before)
	ends(t, w, w.Action(evicted(t)), blocked)
}

func TestWhatTheQueueFindsStays(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	ends(t, w, w.Action(alone), passed)
	w.Land(rig.Files{"landed.ts": "landedMeanwhile();\n"})
	w.Model.Follow(standin.Reviewer(blocker))
	ends(t, w, w.Action(w.Queue()), blocked)
	w.Model.Follow(forgetful(scorecard.Opinion{Target: "landed.ts:1", Evidence: "landedMeanwhile();"}))
	ends(t, w, w.Action(w.Queue()), blocked)
	ends(t, w, w.Action(alone), blocked)
}

func TestAFindingThatNewlyFailsTheGateGetsItsSecondOpinion(t *testing.T) {
	t.Parallel()
	w, high := world(t, nil, nil), blocker
	high.Severity = scorecard.High
	w.Model.Follow(standin.Reviewer(high))
	ends(t, w, w.Action(evicted(t)), passed)
	w.Model.Take()
	for _, want := range []int{1, 0} {
		ends(t, w, w.Action(evicted(t, "fail-on", "high")), blocked)
		equal(t, "requests", len(w.Model.Take()), want)
	}
}

func TestShardsCarryABlockerAndTheFirstRechecksIt(t *testing.T) {
	t.Parallel()
	w, _ := blockedOnce(t)
	sharded := func(want string) (rechecks []int) {
		t.Helper()
		out := rig.TempDir(t)
		for _, n := range []string{"1", "2"} {
			w.Action(evicted(t, "shard", n+"/2", "out-dir", out+"/"+n))
			rechecks = append(rechecks, strings.Count(told(w), "since the claim was last checked"))
		}
		collect := evicted(t, "collect", out, "openai-api-key", "")
		collect.Env = w.WithoutCodex()
		ends(t, w, w.Action(collect), want)
		return rechecks
	}
	w.Push(rig.Files{login: "\n" + after})
	equal(t, "rechecks by shard", sharded(blocked), []int{1, 0})
	w.Push(rig.Files{login: before + "fine();\n"})
	w.Model.Follow(forgetful(scorecard.Opinion{}))
	equal(t, "rechecks by shard", sharded(passed), []int{1, 0})
}
