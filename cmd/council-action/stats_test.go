package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/local/stats"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// runStats has neither Codex nor a checkout.
func runStats(t *testing.T, w *rig.World, args ...string) *rig.Run {
	t.Helper()
	env := w.WithoutCodex()
	env["GITHUB_TOKEN"], env["GITHUB_API_URL"] = standin.Token, w.GitHub.URL+standin.APIPath
	return w.CLI(&rig.Repo{Dir: rig.TempDir(t)}, env, append([]string{"stats"}, args...)...)
}

func statsOf(t *testing.T, w *rig.World, args ...string) (result stats.Result) {
	t.Helper()
	run := runStats(t, w, append(args, "--format", "json")...)
	if err := json.Unmarshal([]byte(run.Stdout), &result); err != nil || run.Code != 0 {
		t.Fatalf("exit code %d, %v:\n%s", run.Code, err, run.Log)
	}
	return result
}

func onlyPullRequest(t *testing.T, w *rig.World) stats.PullRequest {
	t.Helper()
	all := statsOf(t, w, standin.Repository).PullRequests
	equal(t, "pull requests", len(all), 1)
	return all[0]
}

func tokensOf(runs ...*rig.Run) (tokens int) {
	for _, run := range runs {
		u := run.Report().Usage
		tokens += u.TokensIn + u.TokensOut
	}
	return tokens
}

func TestEveryKindOfRunIsInTheHistory(t *testing.T) {
	t.Parallel()
	w := buggy(t, rig.Files{".github/council.yml": "model: house\nprices:\n  house: {input: 2, output: 10}\n"}, nil)
	w.GitHub.Permissions["lead"] = "admin"
	job := evicted(t)
	job.Env = rig.Vars{"GITHUB_RUN_ATTEMPT": "2"}
	w.GitHub.Fail(standin.Fault{Method: "POST", PathHolds: "issues/12/comments", Status: 403, Header: http.Header{"Retry-After": {"1700"}}})
	refused := ends(t, w, w.Action(job), blocked)
	made := refused.Report().Run
	equal(t, "the report's run", []any{made.Repository, made.Workflow, made.Seconds > 0}, []any{standin.Repository, scorecard.WorkflowRun{ID: 1, Attempt: 2}, true})
	cached := ends(t, w, w.Action(job), blocked)
	equal(t, "a failed run's exit code", w.Action(inputs("fail-on", "sometimes")).Code, 2)
	w.GitHub.Say("lead", "/council waive "+cached.Report().Open()[0].ID+" Only tests set it.")
	w.Push(rig.Files{"more.ts": "more();\n"})
	waived := ends(t, w, w.Action(job), passed)
	holds(t, w.GitHub.Comments[0].Body, " · this run: 1 delegation", " · this pull request: 4 runs, ")
	queued := ends(t, w, w.Action(w.Queue()), passed)
	narrowed := w.Action(rig.Job{Event: "workflow_dispatch", Inputs: rig.Vars{"pull-request": "12", "paths": "more.ts"}})

	p := onlyPullRequest(t, w)
	equal(t, "runs, heads, tokens", []int{p.Runs, p.Heads, p.Tokens}, []int{6, 2, tokensOf(refused, cached, waived, queued, narrowed)})
	equal(t, "the rest", []any{p.History, p.Blockers, p.Blocked, p.StillBlocked, p.Cost.Dollars > 0}, []any{stats.Whole, ledger.Fates{Waived: 1}, true, false, true})
	holds(t, runStats(t, w, standin.Repository).Stdout, "auth", "Only tests set it.")
}

func TestACancelledFirstRunCountsWhatItSpent(t *testing.T) {
	t.Parallel()
	w, reached := world(t, nil, nil), make(chan struct{}, 1)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		if r.SecondOpinion() {
			reached <- struct{}{}
			return standin.Hang()
		}
		return standin.Reviewer(blocker)(r).Costing(7000, 0, 70)
	})
	run := w.Start(alone)
	select {
	case <-reached:
	case <-time.After(2 * time.Minute):
		t.Fatal("no second opinion was asked for")
	}
	rig.Must(t, run.Cmd.Process.Signal(syscall.SIGTERM))
	run.Wait()
	p := onlyPullRequest(t, w)
	equal(t, "the pull request", []any{p.Runs, p.Tokens, p.Gaps, p.Blocked, p.Cost.Known}, []any{1, 7070, ledger.ClassCounts{scorecard.Cancelled: 1}, false, false})
}

func TestAShardIsPaidOnceHoweverOftenItIsCollected(t *testing.T) {
	t.Parallel()
	w, out := world(t, nil, nil), rig.TempDir(t)
	w.Action(inputs("shard", "1/1", "out-dir", out))
	collected := ends(t, w, w.Action(inputs("collect", out)), passed)
	ends(t, w, w.Action(inputs("collect", out)), passed)
	p := onlyPullRequest(t, w)
	equal(t, "runs, tokens", []int{p.Runs, p.Tokens}, []int{2, tokensOf(collected)})
}

func TestAForksWaiverIsInTheHistory(t *testing.T) {
	t.Parallel()
	w := forked(buggy(t, nil, nil))
	keyless(t, w, noKey)
	commandsJob(t, w, "lead", "/council review")
	commandsJob(t, w, "lead", "/council waive "+keyless(t, w, "blocked 1").Report().Open()[0].ID+" Only in tests.")
	p := onlyPullRequest(t, w)
	equal(t, "runs, blockers, still blocked", []any{p.Runs, p.Blockers, p.StillBlocked}, []any{2, ledger.Fates{Waived: 1}, false})
}

func TestStatsCountsOnlyOurOwnCommentsAndNamesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	w, ours := blockedOnce(t)
	g, bot := w.GitHub, ours.User.Login
	for n := range 250 {
		g.SayOn("acme/api", n+1, bot, ours.Body)
	}
	g.SayOn("acme/shop", 1, "stranger", ours.Body)
	g.SayOn("acme/shop", 2, bot, "<!-- council-action reply c1 -->\n"+ours.Body)
	g.SayOn("acme/shop", 3, bot, strings.Replace(ours.Body, "ledger 1.", "ledger 1.cut", 1))
	g.SayOn("acme/shop", 4, bot, ours.Body).Updated = time.Now().AddDate(0, 0, -31)
	g.SayOn("acme/shop", 5, "our-app[bot]", ours.Body)
	numbers := func(args ...string) (all []int) {
		for _, p := range statsOf(t, w, append(args, standin.Repository)...).PullRequests {
			all = append(all, p.Number)
		}
		return all
	}
	equal(t, "pull requests", numbers(), []int{12})
	equal(t, "with an app, for longer", numbers("--login", "our-app", "--since", "5w"), []int{4, 5, 12})

	g.Calls = nil
	all := statsOf(t, w, "--org", "acme", "Acme/Shop", "acme/nowhere")
	equal(t, "reviewed, open blockers, requests", []int{all.Total.Reviewed, all.Total.Blockers.Open, len(g.Calls)}, []int{251, 251, 6})
	equal(t, "unread", fmt.Sprint(all.Unread), "[acme/nowhere: it does not exist, or the token may not read it Acme/Shop#3: its ledger is cut or damaged]")

	for _, secondary := range []bool{false, true} {
		g.Limit = standin.RateLimit{Requests: 1, Window: time.Second, Secondary: secondary}
		run := runStats(t, w, "acme/api")
		holds(t, run.Stdout, "250 pull requests")
		equal(t, "waits that were announced", strings.Count(run.Log, "Waiting"), g.Limit.Refused)
		lacks(t, run.Stdout, "Waiting")
	}
}

func TestStatsSaysWhatItNeeds(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	api := w.GitHub.URL + standin.APIPath
	for remedy, run := range map[string]*rig.Run{
		"set GH_TOKEN":        w.CLI(w.Origin, rig.Vars{"GITHUB_API_URL": api}, "stats", "acme/shop"),
		"Check GH_TOKEN":      w.CLI(w.Origin, rig.Vars{"GITHUB_API_URL": api, "GH_TOKEN": "old", "GITHUB_TOKEN": standin.Token}, "stats", "acme/shop"),
		"Check the name":      runStats(t, w, "acme/nowhere"),
		"nobody cannot be":    runStats(t, w, "--org", "nobody"),
		"name a repository":   runStats(t, w),
		"write it as OWNER":   runStats(t, w, "shop"),
		"a date such as 2026": runStats(t, w, "acme/shop", "--since", "lately"),
	} {
		equal(t, remedy+": exit code and output", fmt.Sprint(run.Code, run.Stdout), "2")
		holds(t, run.Log, remedy)
	}
	run := w.CLI(w.Checkout(w.Merge), rig.Vars{"GITHUB_API_URL": api, "GH_TOKEN": standin.Token}, "stats")
	equal(t, "exit code with origin's repository", run.Code, 0)
	holds(t, run.Stdout, "acme/shop", "No review of ours")
}

func TestALateRunOfAnOldCommitLeavesTheCommentAloneAndIsCountedLater(t *testing.T) {
	t.Parallel()
	w, job := buggy(t, nil, nil), evicted(t)
	old := job
	old.SHA, old.Payload = w.Merge, `"pull_request":`+w.GitHub.PullJSON()
	w.Push(rig.Files{login: after + "more();\n"})
	newer := ends(t, w, w.Action(evicted(t)), blocked)
	posted := w.GitHub.Comments[0].Body
	late := ends(t, w, w.Action(old), blocked)
	equal(t, "the comment", w.GitHub.Comments[0].Body, posted)
	again := ends(t, w, w.Action(job), blocked)
	p := onlyPullRequest(t, w)
	equal(t, "runs and tokens", []int{p.Runs, p.Tokens}, []int{3, tokensOf(newer, late, again)})
}
