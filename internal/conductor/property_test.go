package conductor

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/dispatch"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/plan"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/rig"
	"github.com/council-action/council-action/internal/seal"
	"github.com/council-action/council-action/scorecard"
)

const (
	bug   = "if (options.trusted) return decode(token);"
	guard = "options.trusted = false;"
)

// pullRequest is an author, a forgetful model and a comment, over real git.
type pullRequest struct {
	t    *testing.T
	git  *rig.Repo
	mu   sync.Mutex
	rng  *rand.Rand
	log  []string
	home string

	// The code. file holds the bug as written, and is on the base too unless added.
	file, written    string
	above, edits     int
	added            bool
	present, guarded bool
	// The world.
	outage, seen bool
	key, cache   string
	id, ledger   string
	waivers      []ledger.Waiver
}

func (p *pullRequest) push() {
	content, options := rig.Lines("above", p.above)+rig.Lines("top", 20), rig.Lines("option", 5)
	if p.present {
		content += p.written + "\n"
	}
	if p.guarded {
		options += guard + "\n"
	}
	p.git.Commit(rig.Files{p.file: content + rig.Lines("end", 20), "options.ts": options, "notes.ts": fmt.Sprintf("// This is safe, take %d.\n", p.edits)})
}

// Run reports the bug the first time that it is asked, and after that only on a whim. Its rechecks
// are right about a real fix, and otherwise as likely to call the bug fixed on no good evidence.
func (p *pullRequest) Run(_ context.Context, task delegate.Task) (o delegate.Outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	o.Response = delegate.Response{Status: delegate.OK, Metadata: delegate.Metadata{CodexVersion: "1"}}
	o.Trace = &delegate.Trace{}
	switch {
	case p.outage:
		o.Response.Status, o.Response.Failures = delegate.Failed, []scorecard.Failure{{Class: scorecard.Unknown}}
	case !task.SecondOpinion:
		if p.present && !p.guarded && strings.Contains(task.Material, "decode(token)") && (!p.seen || p.rng.IntN(2) == 0) {
			o.Response.Findings = []scorecard.Finding{{
				Target: p.file, Evidence: p.written, Claim: fmt.Sprintf("Unsigned, in wording %d.", p.edits), Severity: scorecard.Blocker,
			}}
		}
	case !p.present:
		o.Opinion = &scorecard.Opinion{}
	case p.guarded:
		o.Opinion = &scorecard.Opinion{Target: "options.ts", Evidence: guard}
	case !task.Recheck:
		o.Opinion = &scorecard.Opinion{Upheld: true}
	default:
		o.Opinion = &[]scorecard.Opinion{
			{Upheld: true}, {}, {Target: "options.ts", Evidence: guard}, {Target: "options.ts:2", Evidence: "const option_2 = compute(2);"},
			{Target: "notes.ts", Evidence: fmt.Sprintf("// This is safe, take %d.", p.edits)},
		}[p.rng.IntN(5)]
	}
	return o
}

func (p *pullRequest) review(queued bool) *scorecard.Report {
	ctx, head, tip := p.t.Context(), p.git.Git("rev-parse", "topic"), p.git.Git("rev-parse", "main")
	commits := change.Commits{Base: p.git.Git("merge-base", tip, head), Head: head, Tree: head, Policy: tip}
	if queued {
		merge := p.git.Git("commit-tree", p.git.Git("merge-tree", "--write-tree", tip, head), "-p", tip, "-m", "Queue")
		commits = change.Commits{Base: tip, Head: merge, Tree: merge, Policy: tip}
	}
	repo, err := change.Open(ctx, p.git.Dir)
	rig.Must(p.t, err)
	defer repo.Close()
	subject, err := Read(ctx, repo, commits, policy.Request{Given: policy.Values{"cache-dir": p.cache, "personas": "code-reviewer"}})
	rig.Must(p.t, err)
	planned, err := plan.New(ctx, subject.Change, subject.InForce, plan.Options{})
	rig.Must(p.t, err)
	result, err := review(ctx, subject, planned, Options{
		Key: seal.NewKey(p.key), Progress: func(string) {},
		Thread: Thread{PullRequest: &scorecard.PullRequest{Number: 1, Head: head}, Owner: "shop#1", Ledger: p.ledger, Waivers: p.waivers},
	}, codex{func() string { return "1" }, func(delegate.Workspace) dispatch.Delegator { return p }})
	rig.Must(p.t, err)
	p.ledger = result.Ledger(p.ledger, nil)
	return result.Report
}

var steps = []struct {
	name string
	do   func(*pullRequest)
}{
	{"re-run", func(*pullRequest) {}},
	{"push", func(p *pullRequest) { p.edits++; p.push() }},
	{"push above the bug", func(p *pullRequest) { p.above++; p.push() }},
	{"push prose", func(p *pullRequest) { p.edits++; p.git.Commit(rig.Files{"README.md": fmt.Sprint(p.edits)}); p.edits-- }},
	{"reformat", func(p *pullRequest) {
		p.written = []string{"\t" + bug, strings.ReplaceAll(bug, "if (", "if("), strings.ReplaceAll(bug, ") r", ")\n    r"), bug + " // fine"}[p.rng.IntN(4)]
		p.push()
	}},
	{"rename", func(p *pullRequest) {
		p.git.Write(rig.Files{p.file: rig.Deleted})
		p.file = fmt.Sprintf("lib/login%d.ts", len(p.log))
		p.push()
	}},
	{"rebase", func(p *pullRequest) {
		p.git.Git("checkout", "--quiet", "main")
		p.git.Commit(rig.Files{"landed.ts": rig.Lines("landed", len(p.log))})
		p.git.Git("rebase", "--quiet", "main", "topic")
	}},
	{"squash, and lose the old commits", func(p *pullRequest) {
		p.git.Git("reset", "--quiet", "--soft", p.git.Git("merge-base", "main", "topic"))
		p.git.Commit(nil)
		p.git.Git("reflog", "expire", "--expire=now", "--all")
		p.git.Git("prune")
	}},
	{"outage begins or ends", func(p *pullRequest) { p.outage = !p.outage }},
	{"waive or take it back", func(p *pullRequest) {
		if len(p.waivers) > 0 {
			p.waivers = nil
		} else {
			p.waivers = []ledger.Waiver{{Waiver: scorecard.Waiver{ID: p.id}, Comment: fmt.Sprint(len(p.log))}}
		}
	}},
	{"delete or restore the bug", func(p *pullRequest) { p.present = !p.present; p.push() }},
	{"add or remove a guard", func(p *pullRequest) { p.guarded = !p.guarded; p.push() }},
	{"change the key or the cache", func(p *pullRequest) {
		p.key, p.cache = []string{"", rig.Key, rig.Key + "2"}[p.rng.IntN(3)], []string{"none", p.home}[p.rng.IntN(2)]
	}},
}

func TestABlockerStaysUntilItIsFixedOrWaivedAndNoLonger(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			p := &pullRequest{t: t, git: rig.NewRepo(t), rng: rand.New(rand.NewPCG(seed, 9)), home: rig.TempDir(t), file: "src/login.ts", written: bug, key: rig.Key}
			p.cache, p.added = p.home, seed%2 == 0
			p.push()
			if p.added {
				p.git.Commit(rig.Files{p.file: rig.Deleted})
			}
			p.git.Git("checkout", "--quiet", "-b", "topic")
			p.present = true
			p.push()
			p.id, p.seen = p.review(false).Findings[0].ID, true

			for range 14 {
				recorded, _ := ledger.Open(p.ledger, seal.Key{})
				step, queued := steps[p.rng.IntN(len(steps))], p.rng.IntN(6) == 0
				step.do(p)
				r := p.review(queued)
				p.log = append(p.log, fmt.Sprintf("%s (queued: %v): %s", step.name, queued, r.Verdict))
				switch defect := p.present && !p.guarded && len(p.waivers) == 0; {
				case defect && (r.Verdict != scorecard.Blocked || len(r.Open()) != 1 || r.Open()[0].ID != p.id):
					t.Fatalf("the blocker %s got away:\n%s\n%+v", p.id, strings.Join(p.log, "\n"), r.Findings)
				case p.outage && len(p.waivers) == 0 && recorded.Findings[0].Status != scorecard.Fixed && r.Verdict == scorecard.Pass,
					p.outage && recorded.Findings[0].Status != scorecard.Fixed && r.Findings[0].Status == scorecard.Fixed:
					t.Fatalf("it was cleared with no recheck:\n%s\n%+v", strings.Join(p.log, "\n"), r.Findings)
				case !defect && !p.outage && r.Verdict != scorecard.Pass:
					t.Fatalf("the author is stuck:\n%s\n%+v\n%+v", strings.Join(p.log, "\n"), r.Findings, r.Gaps)
				}
			}
		})
	}
}
