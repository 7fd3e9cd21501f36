package dispatch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

type tree map[string]string

func (t tree) Paths() []string         { return slices.Sorted(maps.Keys(t)) }
func (t tree) Blob(path string) string { return t[path] }

// model makes so many requests of 1,000 tokens for each task, as far as the budget lets it, and then answers.
type model struct {
	requests int
	outcome  delegate.Outcome
	calls    atomic.Int32
}

func (m *model) Run(ctx context.Context, task delegate.Task) delegate.Outcome {
	m.calls.Add(1)
	o := m.outcome
	for range m.requests {
		settle, err := task.Budget.Admit(ctx, "m", 1000)
		if err != nil {
			return delegate.Outcome{Response: delegate.Response{Status: delegate.Failed, Failures: []scorecard.Failure{{Class: scorecard.OverBudget}}}}
		}
		settle(delegate.Spent{Model: "m", In: 1000})
	}
	return o
}

func answered(commands ...string) delegate.Outcome {
	return delegate.Outcome{Response: delegate.Response{Status: delegate.OK, Metadata: delegate.Metadata{CodexVersion: "1"}}, Trace: &delegate.Trace{Commands: commands}}
}

func config(dir string) StoreConfig {
	return StoreConfig{
		CacheDir: dir, Reuses: dir != "none", Head: tree{"a.ts": "1", "lib/b.ts": "1", "c.ts": "1"}, Base: map[string]string{"gone.ts": "1"},
		TrackedIn:    func(_ context.Context, folder string) (string, []string, error) { return folder, nil, nil },
		CodexVersion: func() string { return "1" }, Key: seal.NewKey("a key that is long enough"),
	}
}

func call(kind delegate.Kind) Call {
	return Call{Task: delegate.Task{Kind: kind}, Files: []string{"a.ts"}, Personas: []string{"p"}, Tokens: 1000, Fingerprint: text.Digest(kind.String())}
}

func dispatcher(t *testing.T, cfg StoreConfig, m *model) Dispatcher {
	return Dispatcher{Delegator: m, Store: OpenStore(t.Context(), cfg), Budget: budget.New(policy.Settings{MaxTokens: 1 << 20}.Budget()), Concurrency: 1, Progress: func(string) {}}
}

func fates(results []Result) (all []string) {
	for _, r := range results {
		fate := "ok"
		for _, gap := range r.Gaps() {
			fate = string(gap.Class)
		}
		all = append(all, fate)
	}
	return all
}

func TestTheBudget(t *testing.T) {
	priced := budget.Prices{"m": {Input: 1000, Output: 1000}} // a dollar a request
	for name, c := range map[string]struct {
		settings              policy.Settings
		requests, concurrency int
		want                  string
	}{
		"enough":                        {policy.Settings{MaxTokens: 5000}, 1, 1, "[ok ok ok] [ok], 4 started"},
		"a share is kept for opinions":  {policy.Settings{MaxTokens: 3000}, 1, 1, "[ok ok over_budget] [ok], 3 started"},
		"those in flight count":         {policy.Settings{MaxTokens: 3000}, 1, 8, "[ok ok over_budget] [ok], 3 started"},
		"a conversation is stopped":     {policy.Settings{MaxTokens: 4500}, 3, 1, "[ok over_budget over_budget] [over_budget], 2 started"},
		"dollars":                       {policy.Settings{MaxTokens: 9000, MaxCost: 2, Prices: priced}, 1, 1, "[ok over_budget over_budget] [ok], 2 started"},
		"a model that has no price":     {policy.Settings{MaxTokens: 9000, MaxCost: 9, Prices: budget.Prices{"x": {}}}, 1, 1, "[over_budget over_budget over_budget] [over_budget], 4 started"},
		"what is not spent is not lost": {policy.Settings{MaxTokens: 1200}, 0, 8, "[ok ok ok] [ok], 4 started"},
	} {
		cfg, m := config("none"), &model{requests: c.requests, outcome: answered()}
		cfg.Reuses = false
		d := dispatcher(t, cfg, m)
		d.Budget = budget.New(c.settings.Budget())
		d.Concurrency = c.concurrency
		reviews := fates(d.Run(t.Context(), "", slices.Repeat([]Call{call(delegate.Review)}, 3)))
		if got := fmt.Sprintf("%v %v, %d started", reviews, fates(d.Run(t.Context(), "", []Call{call(delegate.SecondOpinion)})), m.calls.Load()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhatEndsReuse(t *testing.T) {
	unreviewed, unseen := answered(), answered()
	unreviewed.Unreviewed, unseen.Trace = []delegate.Unreviewed{{Path: "head/a.ts"}}, nil
	edit := func(file string) func(*StoreConfig) { return func(c *StoreConfig) { c.Head.(tree)[file] = "2" } }
	newFile := func(c *StoreConfig) { c.ChangeList = "added\tc.ts" }
	for name, c := range map[string]struct {
		outcome delegate.Outcome
		then    func(*StoreConfig)
		reused  bool
	}{
		"another file":               {answered("cat head/lib/b.ts"), edit("c.ts"), true},
		"a file that was read":       {answered("cat head/lib/b.ts"), edit("lib/b.ts"), false},
		"a base file that was read":  {answered("cat base/gone.ts"), func(c *StoreConfig) { c.Base["gone.ts"] = "2" }, false},
		"the list of changes":        {answered("ls"), newFile, true},
		"that list, once it is read": {answered("cat ./changed.txt"), newFile, false},
		"Codex's version":            {answered(), func(c *StoreConfig) { c.CodexVersion = func() string { return "2" } }, false},
		"another key":                {answered(), func(c *StoreConfig) { c.Key = seal.NewKey("another key, long enough") }, false},
		"no key":                     {answered(), func(c *StoreConfig) { c.Key = seal.Key{} }, true},
		"an order to review":         {answered(), func(c *StoreConfig) { c.Epoch = "c1" }, false},
		"a fix of a finding in it":   {answered(), func(c *StoreConfig) { c.Fixes = map[string]string{"a.ts": "x"} }, false},
		"a file left unreviewed":     {unreviewed, func(*StoreConfig) {}, false},
		"a command left running":     {unseen, func(*StoreConfig) {}, false},
	} {
		cfg, m := config(t.TempDir()), &model{outcome: c.outcome}
		dispatcher(t, cfg, m).Run(t.Context(), "", []Call{call(delegate.Review)})
		c.then(&cfg)
		if got := dispatcher(t, cfg, m).Run(t.Context(), "", []Call{call(delegate.Review)})[0].Reused; got != c.reused {
			t.Errorf("%s: reused is %v", name, got)
		}
	}
}

func TestCollectingKeepsBothResultsOfAShardThatRanTwice(t *testing.T) {
	dir, calls := t.TempDir(), []Call{call(delegate.Review), call(delegate.SecondOpinion)}
	for i, claim := range []string{"first", "second"} {
		cfg, o := config("none"), answered()
		cfg.Role.shards, cfg.ShardDir = 1, fmt.Sprint(dir, "/", i)
		o.Response.Findings, o.Opinion = []scorecard.Finding{{Claim: claim}}, &scorecard.Opinion{Upheld: i == 1}
		dispatcher(t, cfg, &model{outcome: o}).Run(t.Context(), "", calls)
	}
	cfg := config("none")
	cfg.Role.collect = dir
	got := dispatcher(t, cfg, nil).Run(t.Context(), "", calls)
	if claims := fmt.Sprint(got[0].Response.Findings, got[0].Others); !strings.Contains(claims, "first") || !strings.Contains(claims, "second") || !got[1].Answer().Upheld {
		t.Errorf("%+v", got)
	}
	cfg.Change = "another"
	if got := fates(dispatcher(t, cfg, nil).Run(t.Context(), "", calls[:1])); got[0] != "shard_missing" {
		t.Errorf("for another change: %v", got)
	}
}
