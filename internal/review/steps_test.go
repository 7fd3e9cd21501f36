package review

import (
	"context"
	"fmt"
	"testing"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

var blockerGate = scorecard.Gate{FailOn: scorecard.Blocker, FailOnGap: true}

// replies gives every call one result.
type replies struct {
	result dispatch.Result
	calls  int
}

func (r *replies) Run(_ context.Context, _ string, calls []dispatch.Call) (results []dispatch.Result) {
	for _, call := range calls {
		r.calls++
		r.result.Call = call
		results = append(results, r.result)
	}
	return results
}

func answered(opinion *scorecard.Opinion, findings ...scorecard.Finding) dispatch.Result {
	return dispatch.Result{Outcome: delegate.Outcome{Response: delegate.Response{Status: delegate.OK, Findings: findings}, Opinion: opinion}}
}

var (
	outage   = dispatch.Result{Withheld: scorecard.OverBudget}
	unsigned = scorecard.Finding{Target: "a.ts:1", Evidence: bug, Claim: "Unsigned.", Severity: scorecard.Blocker}
)

// prepared returns the steps for a pull request that adds the bug in a.ts, and the guard in b.ts.
func prepared(t *testing.T) (steps, ledger.Prior) {
	t.Helper()
	git := rig.NewRepo(t)
	base, head := git.Commit(nil), git.Commit(rig.Files{"a.ts": bug + "\n", "b.ts": guard + "\n"})
	repo, err := change.Open(t.Context(), git.Dir)
	rig.Must(t, err)
	t.Cleanup(repo.Close)
	given := policy.Values{"personas": "code-reviewer", "cache-dir": rig.TempDir(t)}
	subject, err := Read(t.Context(), repo, change.Commits{Base: base, Head: head, Tree: head, Policy: base}, policy.Request{Given: given})
	rig.Must(t, err)
	planned, err := plan.New(t.Context(), subject.Change, subject.InForce, plan.Options{})
	rig.Must(t, err)
	pull := PullRequestState{PullRequest: &scorecard.PullRequest{Number: 1, Head: head}, Prior: ledger.Open(ledger.Sources{}, seal.NewKey(rig.Key))}
	s, err := prepare(t.Context(), subject, planned, Options{PullRequest: pull},
		codexRunner{func() string { return "1" }, func(delegate.Workspace) dispatch.Delegator { return nil }})
	rig.Must(t, err)
	return s, pull.Prior
}

func TestRecall(t *testing.T) {
	s, prior := prepared(t)
	prior.Credit = ledger.NewCredit(s.files, map[string]bool{"b.ts": true}, prior.Key())
	prior.Findings = []ledger.Finding{{Checked: scorecard.Checked{Status: scorecard.Open, Location: scorecard.Location{Path: "a.ts"}, Finding: unsigned}}}
	for name, c := range map[string]struct {
		files  []ledger.File
		spends bool
		want   string
	}{
		"with credit":   {s.files, true, "map[b.ts:true] a.ts:1"},
		"with no cache": {s.files, false, "map[] a.ts:1"},
		"as a shard is": {nil, true, "map[] a.ts:1"},
	} {
		r := s.recaller
		r.files, r.spendsCredit = c.files, c.spends
		if got := r.recall(prior); fmt.Sprint(got.credited, " ", got.carried[0].Ref()) != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestFind(t *testing.T) {
	s, _ := prepared(t)
	for name, c := range map[string]struct {
		credited map[string]bool
		reply    dispatch.Result
		want     string
	}{
		"all is new":       {nil, answered(nil, unsigned), "1 calls, 1 findings, map[a.ts:true b.ts:true]"},
		"one has credit":   {map[string]bool{"a.ts": true}, answered(nil), "1 calls, 0 findings, map[b.ts:true]"},
		"both have credit": {map[string]bool{"a.ts": true, "b.ts": true}, answered(nil, unsigned), "0 calls, 0 findings, map[]"},
		"an outage":        {nil, outage, "1 calls, 0 findings, map[]"},
	} {
		model := &replies{result: c.reply}
		s.finder.dispatcher = model
		found := s.find(t.Context(), recalled{credited: c.credited})
		if got := fmt.Sprintf("%d calls, %d findings, %v", model.calls, len(found.findings), found.coverage.reviewed); got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestJudge(t *testing.T) {
	s, _ := prepared(t)
	s.finder.dispatcher = &replies{result: answered(nil, unsigned)}
	found := s.find(t.Context(), recalled{})
	for name, c := range map[string]struct {
		reply dispatch.Result
		want  scorecard.Status
	}{
		"upheld":           {answered(&scorecard.Opinion{Upheld: true}), scorecard.Open},
		"disproved":        {answered(&scorecard.Opinion{Target: "b.ts:1", Evidence: guard}), scorecard.Refuted},
		"only doubted":     {answered(&scorecard.Opinion{}), scorecard.Open},
		"by its own line":  {answered(&scorecard.Opinion{Target: "a.ts:1", Evidence: bug}), scorecard.Open},
		"by invented code": {answered(&scorecard.Opinion{Target: "b.ts:1", Evidence: "verify(token);"}), scorecard.Open},
		"an outage":        {outage, scorecard.Open},
	} {
		s.judger.dispatcher = &replies{result: c.reply}
		if got := s.judge(t.Context(), recalled{}, found).findings; len(got) != 1 || got[0].Status != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestConclude(t *testing.T) {
	const id, head = "0123456789ab", "9f2c4e1a7b3d5f60718293a4b5c6d7e8f9012345"
	blocker := []ledger.Finding{{Checked: scorecard.Checked{ID: id, Status: scorecard.Open, Personas: []string{"p"}, Finding: unsigned}}}
	failed := outage
	failed.Call = dispatch.Call{Personas: []string{"p"}, Files: []string{"a.ts"}}
	for name, c := range map[string]struct {
		ledger  string
		waivers []ledger.Waiver
		judged  judged
		want    string
	}{
		"nothing":          {want: "pass, 0 recorded"},
		"a blocker":        {judged: judged{findings: blocker}, want: "blocked, 1 recorded"},
		"a waived blocker": {judged: judged{findings: blocker}, waivers: []ledger.Waiver{{Waiver: scorecard.Waiver{ID: id}}}, want: "pass, 1 recorded"},
		"a failed call":    {judged: judged{answers: []dispatch.Result{failed}}, want: "incomplete, 0 recorded"},
		"a lost ledger":    {ledger: "damaged", want: "incomplete, 0 recorded"},
	} {
		prior := ledger.Open(ledger.Sources{Comments: []string{c.ledger}}, seal.Key{})
		step := concluder{
			known: reportParts{gate: blockerGate, commits: change.Commits{Head: head}}, pull: PullRequestState{Prior: prior},
			closeStore: func() ([]string, error) { return nil, nil },
		}
		result, err := step.conclude(t.Context(), recalled{waivers: prior.Waivers(c.waivers)}, found{}, c.judged)
		rig.Must(t, err)
		next, report := result.Next(prior.Unchanged())
		text := next.Text
		if got := fmt.Sprintf("%s, %d recorded", report.Verdict, len(ledger.Peek(text).IDs)); got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestUsageCountsWhatWasPaidFor(t *testing.T) {
	paid := answered(nil)
	paid.Response.Metadata = delegate.Metadata{Model: "m", TokensIn: 1_000_000, TokensOut: 100_000}
	reused, uncounted := paid, answered(nil)
	reused.Reused = true
	prices := budget.Prices{"m": {Input: 2, Output: 10}}
	for name, c := range map[string]struct {
		results []dispatch.Result
		want    string
	}{
		"paid and reused":         {[]dispatch.Result{paid, reused, outage}, "2 1 1000000 {3 true}"},
		"an answer with no usage": {[]dispatch.Result{paid, uncounted}, "2 0 1000000 {0 false}"},
	} {
		if u := usage(c.results, prices); fmt.Sprint(u.Delegations, u.Reused, u.TokensIn, u.Cost) != c.want {
			t.Errorf("%s: %+v", name, u)
		}
	}
}
