package review

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

// nights is a repository that is scanned again and again, by a model that reports the bug only until it forgets.
type nights struct {
	t     *testing.T
	git   *rig.Repo
	cache string
	key   string
	// responses is where shards leave theirs.
	responses string

	forgets bool
	// recheck is the answer to one, and nil for an outage.
	recheck *scorecard.Opinion
	// cancelsAt is the kind of delegation at which the scan is cancelled, if cancels is set.
	cancels   bool
	cancelsAt delegate.Kind
	cancel    context.CancelFunc

	mu    sync.Mutex
	asked []string
}

func flawed(name string) string { return rig.Lines(name, 10) + bug + "\n" }

func newNights(t *testing.T) *nights {
	n := &nights{t: t, git: rig.NewRepo(t), cache: t.TempDir(), key: rig.Key, responses: t.TempDir(), recheck: &scorecard.Opinion{Upheld: true}}
	n.git.Commit(rig.Files{"login.ts": flawed("l"), "admin.ts": flawed("a"), "cart.ts": rig.Lines("c", 10), "shop.ts": rig.Lines("s", 10)})
	return n
}

func (n *nights) Run(_ context.Context, task delegate.Task) (o delegate.Outcome) {
	n.mu.Lock()
	defer n.mu.Unlock()
	o.Response = delegate.Response{Status: delegate.OK, Metadata: delegate.Metadata{CodexVersion: "1"}}
	if n.cancels && task.Kind == n.cancelsAt {
		n.cancel()
		o.Response.Status = delegate.Failed
		return o
	}
	path := scorecard.ParseTarget(task.Target).Path
	switch task.Kind {
	case delegate.Review:
		for _, file := range append([]string{path}, task.ContextFiles...) {
			n.asked = append(n.asked, "review "+file)
			if content, _ := os.ReadFile(filepath.Join(n.git.Dir, file)); !n.forgets && strings.Contains(string(content), bug) {
				o.Response.Findings = append(o.Response.Findings, scorecard.Finding{Target: file, Evidence: bug, Claim: "Unsigned.", Severity: scorecard.High})
			}
		}
	case delegate.SecondOpinion:
		n.asked = append(n.asked, "opinion "+path)
		o.Opinion = &scorecard.Opinion{Upheld: true}
	default:
		n.asked = append(n.asked, "recheck "+path)
		o.Opinion = n.recheck
		if n.recheck == nil {
			o.Response.Status, o.Response.Failures = delegate.Failed, []scorecard.Failure{{Class: scorecard.Unknown}}
		}
	}
	return o // with no trace it is not cached, so the ledger alone saves anything
}

// scan scans the working tree, with settings given as pairs.
func (n *nights) scan(settings ...string) *scorecard.Report {
	n.t.Helper()
	ctx, cancel := context.WithCancel(n.t.Context())
	defer cancel()
	n.cancel, n.asked = cancel, nil
	given := policy.Values{"cache-dir": n.cache, "fail-on": "never", "personas": policy.CodeReviewer}
	for pair := range slices.Chunk(settings, 2) {
		given[pair[0]] = pair[1]
	}
	repo, err := change.Open(ctx, n.git.Dir)
	rig.Must(n.t, err)
	defer repo.Close()
	selected, err := repo.Select(ctx, change.Selection{Scan: true})
	rig.Must(n.t, err)
	subject, err := Read(ctx, repo, selected.Commits, policy.Request{Given: given})
	rig.Must(n.t, err)
	planned, err := plan.New(ctx, subject.Change, subject.InForce, plan.Options{})
	rig.Must(n.t, err)
	opt := Options{Key: seal.NewKey(n.key), Progress: func(string) {}, ResponsesDir: n.responses, Scanned: &Branch{repo.Identity(ctx), repo.BranchOf(ctx, "")}}
	result, err := carryOut(ctx, subject, planned, opt, codexRunner{func() string { return "1" }, func(delegate.Workspace) dispatch.Delegator { return n }})
	rig.Must(n.t, err)
	return result.Report
}

// expect scans, and checks what was asked and what the report holds. Each is a sorted list.
func (n *nights) expect(asked, findings string, settings ...string) *scorecard.Report {
	n.t.Helper()
	r := n.scan(settings...)
	var got []string
	for _, f := range r.Findings {
		status := string(f.Status)
		if f.Status == scorecard.Open && f.Since == "" {
			status = "new"
		}
		got = append(got, f.Path+" "+status)
	}
	sorted := func(list []string) string { return strings.Join(slices.Sorted(slices.Values(list)), ", ") }
	if sorted(n.asked) != asked || sorted(got) != findings {
		n.t.Fatalf("asked %q, want %q\nfound %q, want %q\nnotices %q, gaps %v", sorted(n.asked), asked, sorted(got), findings, r.Notices, r.Gaps)
	}
	return r
}

const (
	everyFile = "review admin.ts, review cart.ts, review login.ts, review shop.ts"
	firstScan = "opinion admin.ts, opinion login.ts, " + everyFile
	bothNew   = "admin.ts new, login.ts new"
	bothOpen  = "admin.ts open, login.ts open"
)

// scanned is newNights after the first, from which on the model misses the bug.
func scanned(t *testing.T) *nights {
	n := newNights(t)
	n.earlier(n.expect(firstScan, bothNew), scorecard.ScanFirst)
	n.forgets = true
	return n
}

func (n *nights) earlier(r *scorecard.Report, want scorecard.EarlierScan) {
	n.t.Helper()
	if r.EarlierScan != want {
		n.t.Fatalf("the earlier scan is %q, want %q", r.EarlierScan, want)
	}
}

func (n *nights) ledgerFile() string {
	files, _ := filepath.Glob(n.cache + "/scans/*.json")
	if len(files) != 1 {
		n.t.Fatalf("the ledgers are %q, want one", files)
	}
	return files[0]
}

func TestAScanPaysOnlyForWhatChanged(t *testing.T) {
	n := scanned(t)
	n.earlier(n.expect("", bothOpen), scorecard.ScanContinued)
	n.git.Commit(rig.Files{"cart.ts": rig.Lines("c", 11), "shop.ts": rig.Deleted})
	n.expect("review cart.ts", bothOpen)
	n.git.Commit(rig.Files{"login.ts": flawed("l") + "more();\n"})
	before := n.expect("recheck login.ts, review login.ts", bothOpen)
	n.git.Git("mv", "login.ts", "signin.ts")
	n.git.Commit(nil)
	after := n.expect("review signin.ts", "admin.ts open, signin.ts open")
	if before.Findings[1].ID != after.Findings[1].ID {
		t.Errorf("a rename changed the id from %s to %s", before.Findings[1].ID, after.Findings[1].ID)
	}
}

func TestAScansFindingLeavesOnlyByARecheck(t *testing.T) {
	n := scanned(t)
	n.git.Commit(rig.Files{"login.ts": rig.Lines("l", 10)})
	n.recheck = nil
	if r := n.expect("recheck login.ts, review login.ts", "admin.ts open, login.ts unverified"); len(r.Standing()) != 2 {
		t.Errorf("%d findings stand while a recheck is owed, want 2", len(r.Standing()))
	}
	n.recheck = &scorecard.Opinion{}
	n.expect("recheck login.ts", "admin.ts open, login.ts fixed")
	n.expect("", "admin.ts open")
	n.git.Commit(rig.Files{"login.ts": flawed("l")})
	n.expect("review login.ts", "admin.ts open, login.ts new") // it is as it was when it was upheld
}

func TestAScanSaysWhyAFindingOfADeletedFileIsStillOpen(t *testing.T) {
	n := scanned(t)
	n.git.Git("rm", "--quiet", "login.ts")
	n.git.Git("commit", "--quiet", "--message=Remove login")
	const asked, findings = "recheck login.ts", "admin.ts open, login.ts unverified"
	r := n.expect(asked, findings)
	if id := r.Findings[1].ID; len(r.Gaps) != 0 || len(r.Notices) != 1 || !strings.Contains(r.Notices[0], id) {
		t.Errorf("gaps %v and notices %q, want only a notice of %s", r.Gaps, r.Notices, id)
	}
	r = n.expect(asked, findings, "fail-on", "high")
	if len(r.Gaps) != 1 || len(r.Notices) != 0 {
		t.Errorf("where it would fail the gate: gaps %v and notices %q, want only a gap", r.Gaps, r.Notices)
	}
}

func TestAScanSeesAFixInAFileThatNamesTheFindings(t *testing.T) {
	n := scanned(t)
	n.git.Commit(rig.Files{"cart.ts": "import './login';\n" + guard + "\n"})
	n.recheck = nil
	n.expect("recheck login.ts, review cart.ts", bothOpen)
	n.recheck = &scorecard.Opinion{Target: "cart.ts", Evidence: guard}
	n.expect("recheck login.ts", "admin.ts open, login.ts fixed")
	n.git.Commit(rig.Files{"cart.ts": rig.Lines("c", 10)})
	n.expect("review cart.ts", "admin.ts open, login.ts new")
}

func TestAScanWhoseLastCommitIsGone(t *testing.T) {
	n := scanned(t)
	rig.Must(t, os.RemoveAll(n.git.Dir+"/.git"))
	n.git.Git("init", "--quiet", "--initial-branch=main")
	n.git.Commit(rig.Files{"login.ts": guard + "\n" + flawed("l")})
	n.recheck = &scorecard.Opinion{Target: "login.ts", Evidence: guard}
	n.expect("recheck login.ts, review login.ts", "admin.ts open, login.ts fixed")
}

func TestAScanOfUncommittedWorkWithNoKey(t *testing.T) {
	n := newNights(t)
	n.key = ""
	n.git.Commit(rig.Files{"login.ts": guard + "\n" + flawed("l")})
	n.git.Git("checkout", "--quiet", "--detach")
	n.git.Write(rig.Files{"login.ts": flawed("l")})
	n.expect(firstScan, bothNew)
	n.forgets = true
	n.expect("", bothOpen)
	n.git.Git("checkout", "login.ts") // git now shows no change at all
	n.recheck = &scorecard.Opinion{Target: "login.ts", Evidence: guard}
	n.expect("recheck login.ts, review login.ts", "admin.ts open, login.ts fixed")
}

func TestOtherScansLeaveTheLedgerAlone(t *testing.T) {
	n := scanned(t)
	file := n.ledgerFile()
	before, err := os.ReadFile(file)
	rig.Must(t, err)
	n.earlier(n.expect("review login.ts", "", "paths", "login.ts"), "")
	n.earlier(n.expect(everyFile, "", "question", "Is it slow?"), "")
	n.earlier(n.expect(everyFile, "", "cache-dir", "none"), scorecard.ScanUnkept)
	n.earlier(n.expect(everyFile, "", "name", "Other"), scorecard.ScanFirst)
	n.git.Git("checkout", "--quiet", "-b", "topic")
	n.earlier(n.expect(everyFile, ""), scorecard.ScanFirst)
	if after, _ := os.ReadFile(file); string(after) != string(before) {
		t.Error("the ledger changed")
	}
}

func TestAScanSaysThatItsLedgerIsUnreadable(t *testing.T) {
	for name, content := range map[string]string{"empty": "", "cut": `{"text":"1.eJy`, "damaged": `{"text":"1.eJy."}`, "newer": `{"text":"99.x.y"}`} {
		t.Run(name, func(t *testing.T) {
			n := scanned(t)
			file := n.ledgerFile()
			rig.Must(t, os.WriteFile(file, []byte(content), 0o644))
			r := n.expect(everyFile, "")
			n.earlier(r, scorecard.ScanLost)
			if kept, err := os.ReadFile(file + ".unread"); err != nil || string(kept) != content || len(r.Notices) != 1 {
				t.Errorf("set aside %q (%v), with the notices %q", kept, err, r.Notices)
			}
			n.earlier(n.expect("", ""), scorecard.ScanContinued)
		})
	}
}

func TestAScanWithAnotherKeyKeepsFindingsAndNoCredit(t *testing.T) {
	n := scanned(t)
	n.key = "another key, long enough"
	n.expect(everyFile, bothOpen)
}

func TestAScanThatIsCutShortGoesOn(t *testing.T) {
	n := newNights(t)
	n.cancels, n.cancelsAt = true, delegate.SecondOpinion
	n.expect(everyFile, bothNew)
	n.cancels, n.forgets = false, true
	n.expect("opinion admin.ts, opinion login.ts", bothOpen)

	n.git.Commit(rig.Files{"login.ts": flawed("l") + "more();\n"})
	if r := n.expect("", bothOpen, "max-tokens", "1"); !slices.Equal(r.GapClasses(), []scorecard.Class{scorecard.OverBudget}) {
		t.Errorf("the gaps are %v", r.GapClasses())
	}
	n.expect("recheck login.ts, review login.ts", bothOpen)
}

func TestShardsShareTheCollectingJobsLedger(t *testing.T) {
	n := newNights(t)
	night := func(findings string) {
		t.Helper()
		n.key, n.responses = rig.Key, t.TempDir()
		seen := map[string]bool{}
		for shard := range 2 {
			n.scan("shard", fmt.Sprintf("%d/2", shard+1))
			for _, asked := range n.asked {
				if seen[asked] {
					t.Errorf("both shards asked %q", asked)
				}
				seen[asked] = true
			}
		}
		n.key = ""
		if r := n.expect("", findings, "collect", n.responses); r.Verdict != scorecard.Pass {
			t.Errorf("the verdict is %s, with %v", r.Verdict, r.Gaps)
		}
	}
	night(bothNew)
	n.forgets, n.recheck = true, &scorecard.Opinion{}
	n.git.Commit(rig.Files{"login.ts": rig.Lines("l", 10)})
	night("admin.ts open, login.ts fixed")
}
