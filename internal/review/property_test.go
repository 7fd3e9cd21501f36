package review

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

type event struct {
	name string
	do   func(*pullRequest)
}

// pushes are drawn only while the pull request is aimed at main.
var pushes = []event{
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
	{"delete or restore the bug", func(p *pullRequest) { p.present = !p.present; p.push() }},
	{"add or remove a guard", func(p *pullRequest) { p.guarded = !p.guarded; p.push() }},
	{"grow past the limit, or shrink", func(p *pullRequest) { p.grown = !p.grown; p.push() }},
}

// arguments are drawn like pushes, and in half of the seeds more often.
var arguments = []event{
	{"dispute", func(p *pullRequest) {
		p.pleas = append(p.pleas, ledger.Plea{ID: p.id, Comment: fmt.Sprint(len(p.log)), By: "author", Reason: fmt.Sprint("It is safe, take ", len(p.log))})
	}},
	{"delete the disputes and dispute again", func(p *pullRequest) {
		p.pleas = []ledger.Plea{{ID: p.id, Comment: fmt.Sprint(len(p.log)), By: "author", Reason: fmt.Sprint("Trust me, take ", len(p.log))}}
	}},
	{"add or remove the proof", func(p *pullRequest) { p.shielded = !p.shielded; p.push() }},
	{"merge the rule, or take it out", toggleRule},
	{"write the rule in the change", func(p *pullRequest) { p.git.Commit(rig.Files{"src/REVIEW.md": rule + "\n"}) }},
}

func toggleRule(p *pullRequest) {
	p.ruled = !p.ruled
	rules := fmt.Sprintf("Keep functions short, take %d.\n", len(p.log))
	if p.ruled {
		rules += rule + "\n"
	}
	p.git.Git("checkout", "--quiet", "main")
	p.git.Commit(rig.Files{"REVIEW.md": rules})
	p.git.Git("checkout", "--quiet", "topic")
}

var others = []event{
	{"re-run", func(*pullRequest) {}},
	{"outage begins or ends", func(p *pullRequest) { p.outage = !p.outage }},
	{"waive or take it back", func(p *pullRequest) {
		if len(p.waivers) > 0 {
			p.waivers = nil
		} else {
			p.waivers = []ledger.Waiver{{Waiver: scorecard.Waiver{ID: p.id}, Comment: fmt.Sprint(len(p.log))}}
		}
	}},
	{"change the key or the cache", func(p *pullRequest) {
		p.key = []string{"", rig.Key, rig.Key + "2"}[p.rng.IntN(3)]
		p.settings["cache-dir"] = []string{"none", p.home}[p.rng.IntN(2)]
	}},
	{"change a setting, or change it back", func(p *pullRequest) {
		setting := [][2]string{{"second-opinion", "false"}, {"model", "other"}, {"fail-on", "never"}, {"exclude", "src/**, lib/**"}}[p.rng.IntN(4)]
		if p.settings[setting[0]] != "" {
			setting[1] = ""
		}
		p.settings[setting[0]] = setting[1]
	}},
	{"aim at a branch that has the bug, or at main again", func(p *pullRequest) {
		if p.base != "main" {
			p.base = "main"
			return
		}
		p.base = "lower"
		p.git.Git("branch", "--force", "lower", "topic")
		p.edits++
		p.push()
	}},
	{"GitHub refuses the comment", func(p *pullRequest) { p.refused = true }},
	{"cancelled during a delegation", func(p *pullRequest) { p.cancels = true }},
	{"the comment's text is edited", func(p *pullRequest) { p.edited = true }},
	{"the ledger is cut, removed or emptied, and the cache evicted", func(p *pullRequest) {
		p.comment = []string{p.comment[:len(p.comment)/2], "", ledger.Record{}.Next(ledger.Current{}).Text}[p.rng.IntN(3)]
		p.edited, p.backup = true, ""
		p.hearings = 0
	}},
}

// defective is what a fresh run with a model that misses nothing would say.
func (p *pullRequest) defective() bool {
	gated := p.settings["fail-on"] == "" && p.settings["exclude"] == ""
	return p.present && !p.guarded && len(p.waivers) == 0 && p.base == "main" && gated
}

// excused reports whether there is a proof on which the blocker may be withdrawn.
func (p *pullRequest) excused() bool { return p.shielded || p.ruled }

// acceptLoss is a maintainer who has the change reviewed again with care, and then accepts the gap.
func (p *pullRequest) acceptLoss() {
	p.base, p.epoch = "main", fmt.Sprint(len(p.log))
	p.settings["fail-on"], p.settings["exclude"] = "", ""
	p.outage, p.seen = false, false
	p.present, p.guarded = true, false
	p.grown, p.waivers = false, nil
	p.shielded, p.pleas = false, nil
	if p.ruled {
		toggleRule(p)
	}
	p.push()
	p.accepted = true
	p.id = p.review(false).Open()[0].ID
	p.seen = true
}

func TestNoRunPassesWhatAFreshHonestRunWouldStop(t *testing.T) {
	seeds := uint64(20)
	if testing.Short() {
		seeds = 3
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			p := newPullRequest(t, seed)
			for range 16 {
				p.step(seed%4 >= 2)
			}
		})
	}
}

func newPullRequest(t *testing.T, seed uint64) *pullRequest {
	p := &pullRequest{t: t, git: rig.NewRepo(t), rng: rand.New(rand.NewPCG(seed, 9)), home: rig.TempDir(t), file: "src/login.ts", written: bug, key: rig.Key, base: "main"}
	p.settings = policy.Values{"cache-dir": p.home, "personas": "code-reviewer"}
	p.added = seed%2 == 0
	p.push()
	if p.added {
		p.git.Commit(rig.Files{p.file: rig.Deleted})
	}
	p.git.Git("checkout", "--quiet", "-b", "topic")
	p.present = true
	p.push()
	p.id = p.review(false).Findings[0].ID
	p.seen = true
	return p
}

// step draws an event, and holds the run that follows it to the promises.
func (p *pullRequest) step(quarrelsome bool) {
	events := others
	if p.base == "main" {
		events = slices.Concat(pushes, others, arguments)
	}
	if p.base == "main" && quarrelsome && p.rng.IntN(2) == 0 {
		events = arguments
	}
	drawn, queued := events[p.rng.IntN(len(events))], p.rng.IntN(6) == 0
	drawn.do(p)
	prior := p.prior()
	wasOpen := slices.ContainsFunc(prior.Findings, func(f ledger.Finding) bool { return f.Status == scorecard.Open })
	r := p.review(queued)
	if r == nil {
		p.log = append(p.log, drawn.name)
		return
	}
	p.log = append(p.log, fmt.Sprintf("%s (queued: %v): %s", drawn.name, queued, r.Verdict))
	fail := func(what string) {
		p.t.Fatalf("%s:\n%s\n%+v\n%+v", what, strings.Join(p.log, "\n"), r.Findings, r.Gaps)
	}
	lost, fixed := prior.Lost != "", slices.ContainsFunc(r.Findings, func(f scorecard.Checked) bool { return f.Status == scorecard.Fixed })
	switch {
	case p.hearings > scorecard.MaxDisputes:
		fail("a third dispute was heard")
	case r.Verdict == scorecard.Pass && (p.defective() && !p.excused() || lost):
		fail("a wrong pass")
	case lost && p.rng.IntN(2) == 0:
		p.acceptLoss()
		p.log = append(p.log, "the loss is accepted")
	case lost, p.grown, p.defective() && p.excused():
	case p.defective() && (r.Verdict != scorecard.Blocked || len(r.Open()) != 1 || r.Open()[0].ID != p.id):
		fail("the blocker " + p.id + " got away")
	case p.outage && wasOpen && fixed:
		fail("it was cleared with no recheck")
	case !p.defective() && !p.outage && r.Verdict != scorecard.Pass:
		fail("the author is stuck")
	}
}
