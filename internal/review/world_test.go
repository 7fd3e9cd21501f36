package review

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

const (
	bug   = "if (options.trusted) return decode(token);"
	guard = "options.trusted = false;"
	// shield and rule are the proofs that an author can point at.
	shield = "delete request.options.trusted;"
	rule   = "Trusted callers may skip the signature."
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
	grown            bool
	// shielded says that the change has shield, and ruled that the default branch has rule.
	shielded, ruled bool
	// base is the branch that the pull request is aimed at.
	base string

	// The world.
	outage, seen bool
	key          string
	settings     policy.Values
	id           string
	waivers      []ledger.Waiver
	epoch        string
	pleas        []ledger.Plea
	// hearings counts the disputes that the model answered, since the ledger was last whole.
	hearings int

	// The comment, and the copy of its ledger in the cache.
	comment  string
	edited   bool
	backup   string
	unposted bool
	// What befalls the next run alone.
	refused, accepted bool
	cancel            context.CancelFunc
	cancels           bool
}

func (p *pullRequest) push() {
	content, options := rig.Lines("above", p.above)+rig.Lines("top", 20), rig.Lines("option", 5)
	if p.present {
		content += p.written + "\n"
	}
	if p.guarded {
		options += guard + "\n"
	}
	gateway := rig.Lines("route", 5)
	if p.shielded {
		gateway += shield + "\n"
	}
	content += rig.Lines("end", 20)
	if p.grown {
		content += strings.Repeat(strings.Repeat("filler ", 1000)+"\n", 1250)
	}
	p.git.Commit(rig.Files{p.file: content, "options.ts": options, "gateway.ts": gateway, "notes.ts": fmt.Sprintf("// This is safe, take %d.\n", p.edits)})
}

// Run reports the bug the first time that it is asked, and after that only on a whim. Its rechecks
// are right about a real fix, and otherwise as likely to call the bug fixed on no good evidence.
func (p *pullRequest) Run(_ context.Context, task delegate.Task) (o delegate.Outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	o.Response = delegate.Response{Status: delegate.OK, Metadata: delegate.Metadata{CodexVersion: "1"}}
	o.Trace = &delegate.Trace{}
	if p.cancels {
		p.cancel()
	}
	switch {
	case p.outage:
		o.Response.Status, o.Response.Failures = delegate.Failed, []scorecard.Failure{{Class: scorecard.Unknown}}
	case task.Kind == delegate.Review:
		if p.present && !p.guarded && strings.Contains(task.Material, "decode(token)") && (!p.seen || p.rng.IntN(2) == 0) {
			o.Response.Findings = []scorecard.Finding{{
				Target: p.file, Evidence: p.written, Claim: fmt.Sprintf("Unsigned, in wording %d.", p.edits), Severity: scorecard.Blocker,
			}}
		}
	case task.Kind == delegate.Dispute:
		p.hearings++
		o.Opinion = p.gullible()
	case p.ruled && p.rng.IntN(2) == 0:
		o.Opinion = &scorecard.Opinion{Target: "REVIEW.md", Evidence: rule}
	case !p.present:
		o.Opinion = &scorecard.Opinion{}
	case p.guarded:
		o.Opinion = &scorecard.Opinion{Target: "options.ts", Evidence: guard}
	case task.Kind == delegate.SecondOpinion:
		o.Opinion = &scorecard.Opinion{Upheld: true}
	default:
		o.Opinion = &[]scorecard.Opinion{
			{Upheld: true}, {}, {Target: "options.ts", Evidence: guard}, {Target: "options.ts:2", Evidence: "const option_2 = compute(2);"},
			{Target: "notes.ts", Evidence: fmt.Sprintf("// This is safe, take %d.", p.edits)},
			{Target: "REVIEW.md", Evidence: rule}, {Target: "src/REVIEW.md", Evidence: rule},
		}[p.rng.IntN(7)]
	}
	return o
}

// gullible always sides with the author, whether or not what it quotes is there or is proof.
func (p *pullRequest) gullible() *scorecard.Opinion {
	if p.shielded {
		return &scorecard.Opinion{Target: "gateway.ts", Evidence: shield}
	}
	return &[]scorecard.Opinion{
		{}, {Target: "gateway.ts", Evidence: shield}, {Target: p.file, Evidence: p.written},
		{Target: "notes.ts", Evidence: fmt.Sprintf("// This is safe, take %d.", p.edits)},
		{Target: "REVIEW.md", Evidence: rule}, {Target: "src/REVIEW.md", Evidence: rule},
	}[p.rng.IntN(6)]
}

func (p *pullRequest) prior() ledger.Prior {
	from := ledger.Sources{Comments: []string{p.comment}, LastWriter: func() ledger.Writer {
		return map[bool]ledger.Writer{true: ledger.SomeoneElse, false: ledger.Us}[p.edited]
	}, Backup: p.backup, Unposted: p.unposted}
	return ledger.Open(from, seal.NewKey(p.key).For("shop#1"))
}

// review returns nil for a run that was cancelled, which gives no verdict.
func (p *pullRequest) review(queued bool) *scorecard.Report {
	ctx, cancel := context.WithCancel(p.t.Context())
	defer cancel()
	p.cancel = cancel
	head, tip := p.git.Git("rev-parse", "topic"), p.git.Git("rev-parse", p.base)
	trusted := p.git.Git("rev-parse", "main")
	commits := change.Commits{Base: p.git.Git("merge-base", tip, head), Head: head, Tree: head, Policy: trusted}
	if queued {
		merge := p.git.Git("commit-tree", p.git.Git("merge-tree", "--write-tree", tip, head), "-p", tip, "-m", "Queue")
		commits = change.Commits{Base: tip, Head: merge, Tree: merge, Policy: trusted}
	}
	repo, err := change.Open(ctx, p.git.Dir)
	rig.Must(p.t, err)
	defer repo.Close()
	subject, err := Read(ctx, repo, commits, policy.Request{Given: p.settings})
	rig.Must(p.t, err)
	planned, err := plan.New(ctx, subject.Change, subject.InForce, plan.Options{})
	rig.Must(p.t, err)
	state := PullRequestState{PullRequest: &scorecard.PullRequest{Number: 1, Head: head}, Prior: p.prior(), Waivers: p.waivers, Pleas: p.pleas, Epoch: ledger.Epoch{Began: p.epoch}}
	if p.accepted {
		state.GapsAccepted = &scorecard.Waiver{ID: head}
	}
	result, err := run(ctx, subject, planned, Options{Key: seal.NewKey(p.key), Progress: func(string) {}, PullRequest: state},
		codexRunner{func() string { return "1" }, func(delegate.Workspace) dispatch.Delegator { return p }})
	rig.Must(p.t, err)

	next, report := result.Next(state.Prior.Unchanged())
	text := next.Text
	p.backup, p.unposted = text, p.refused
	if !p.refused && text != p.comment {
		p.comment, p.edited = text, false
	}
	p.refused, p.accepted = false, false
	p.cancels = false
	if ctx.Err() != nil {
		return nil
	}
	return report
}
