package change_test

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/testkit/rig"
)

func commitSaying(checkout *rig.Repo, message string) string {
	checkout.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return checkout.Git("rev-parse", "HEAD")
}

// mergeOf merges a new branch, on which work commits.
func mergeOf(checkout *rig.Repo, message string, work func()) string {
	checkout.Git("checkout", "--quiet", "-B", "topic")
	work()
	checkout.Git("checkout", "--quiet", "main")
	checkout.Git("merge", "--quiet", "--no-ff", "--message", message, "topic")
	return checkout.Git("rev-parse", "HEAD")
}

func findBlamed(t testing.TB, checkout *rig.Repo) change.BlameSearch {
	t.Helper()
	repo, err := change.Open(t.Context(), checkout.Dir)
	rig.Must(t, err)
	defer repo.Close()
	search, err := repo.FindBlamed(t.Context(), "main")
	rig.Must(t, err)
	return search
}

func expectBlamed(t *testing.T, checkout *rig.Repo, leftOut map[change.LeftOut]int, want ...string) {
	t.Helper()
	search := findBlamed(t, checkout)
	var got []string
	for _, blamed := range search.Blamed {
		for _, fix := range blamed.Fixes {
			got = append(got, fmt.Sprintf("%s < %s %t", blamed.Title, fix.Title, fix.Revert))
		}
	}
	if !slices.Equal(got, want) || !maps.Equal(search.LeftOut, leftOut) {
		t.Errorf("got %q and %v, want %q and %v", got, search.LeftOut, want, leftOut)
	}
}

func TestBlamedChangesAreNewestFirstWithEveryFix(t *testing.T) {
	checkout := rig.NewRepo(t)
	root := commitSaying(checkout, "root")
	older, newer := commitSaying(checkout, "older"), commitSaying(checkout, "newer")
	checkout.Git("checkout", "--quiet", "-b", "unmerged")
	elsewhere := commitSaying(checkout, "elsewhere\n\nFixes: "+older)
	checkout.Git("checkout", "--quiet", "main")
	commitSaying(checkout, "first\n\nA regression in "+newer[:7]+".\n\nFixes: "+newer)
	commitSaying(checkout, "second\n\nThis reverts commit "+newer+".")
	commitSaying(checkout, "third\n\nFixes: "+older[:12])
	commitSaying(checkout, "none\n\nFixes: "+elsewhere+"\nFixes: "+root+"\nFixes: defaced\nFixes: 12345678")
	expectBlamed(t, checkout, map[change.LeftOut]int{change.NotInHistory: 1, change.NoParent: 1},
		"newer < first false", "newer < second true", "older < third false")
}

func TestABlamedCommitOfASideBranchStandsForItsMerge(t *testing.T) {
	checkout := rig.NewRepo(t)
	root := commitSaying(checkout, "root")
	var side string
	merge := mergeOf(checkout, "Merge pull request #1 from a/b\n\nfeature", func() {
		side = commitSaying(checkout, "side")
		commitSaying(checkout, "early\n\nFixes: "+side)
	})
	mergeOf(checkout, "merge of the fix\n\nFixes: "+side, func() { commitSaying(checkout, "fix\n\nFixes: "+side) })
	commitSaying(checkout, "undo\n\nThis reverts commit "+merge+", reversing\nchanges made to "+root+".")
	expectBlamed(t, checkout, map[change.LeftOut]int{change.MergedWithFix: 1}, "feature (#1) < fix false", "feature (#1) < undo true")
	if got := findBlamed(t, checkout).Blamed[0]; got.Commit != merge || got.Parent != root || got.Fixes[0].Named != side {
		t.Errorf("got %+v", got)
	}
}

func TestARevertIsNotAtFaultForBeingReverted(t *testing.T) {
	checkout := rig.NewRepo(t)
	commitSaying(checkout, "root")
	feature := commitSaying(checkout, "feature")
	undo := mergeOf(checkout, "merge", func() { commitSaying(checkout, "undo\n\nThis reverts commit "+feature+".") })
	redo := commitSaying(checkout, "redo\n\nThis reverts commit "+undo+".")
	again := commitSaying(checkout, "undo again\n\nThis reverts commit "+redo+".")
	commitSaying(checkout, "mend\n\nFixes: "+again)
	expectBlamed(t, checkout, map[change.LeftOut]int{change.Relanded: 1}, "undo again < mend false", "redo < undo again true", "feature < undo true")
}

func TestAShallowCloneBlamesNoMergeForWhatLiesBeyondItsEdge(t *testing.T) {
	origin := rig.NewRepo(t)
	commitSaying(origin, "root")
	old := commitSaying(origin, "old")
	origin.Git("branch", "topic")
	commitSaying(origin, "beyond")
	commitSaying(origin, "beyond too")
	edge := commitSaying(origin, "edge")
	within := commitSaying(origin, "within")
	origin.Git("checkout", "--quiet", "topic")
	commitSaying(origin, "side")
	origin.Git("checkout", "--quiet", "main")
	origin.Git("merge", "--quiet", "--no-ff", "--message", "merge", "topic")
	commitSaying(origin, fmt.Sprintf("fix\n\nFixes: %s, %s, %s", old, edge, within))
	shallow := rig.NewRepo(t)
	shallow.Git("pull", "--quiet", "--depth=4", "file://"+origin.Dir, "main")
	expectBlamed(t, shallow, map[change.LeftOut]int{change.NoParent: 2}, "within < fix false")
}

// importCommits adds a commit to main for each message, and returns the ids of all, oldest first.
func importCommits(t testing.TB, checkout *rig.Repo, messages []string) []string {
	t.Helper()
	var stream strings.Builder
	for i, message := range messages {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter a <a@example.com> 1700000000 +0000\ndata %d\n%s\n", len(message), message)
		if i == 0 {
			stream.WriteString("from refs/heads/main^0\n")
		}
	}
	cmd := exec.Command("git", "fast-import", "--quiet")
	cmd.Dir, cmd.Stdin = checkout.Dir, strings.NewReader(stream.String())
	rig.Must(t, cmd.Run())
	return strings.Fields(checkout.Git("rev-list", "--reverse", "main"))
}

func TestAShortIDOfTwoCommitsNeedsATitle(t *testing.T) {
	t.Parallel()
	checkout := rig.NewRepo(t)
	commitSaying(checkout, "root")
	// The commits are the same on every run, and two of them start with the same seven digits.
	var messages []string
	for n := range 30_000 {
		messages = append(messages, fmt.Sprintf("change %d.", n))
	}
	ids := importCommits(t, checkout, messages)[1:]
	firstWith := map[string]int{}
	for n, id := range ids {
		if twin, taken := firstWith[id[:7]]; taken {
			commitSaying(checkout, "unclear\n\nFixes: "+id[:7])
			commitSaying(checkout, fmt.Sprintf("clear\n\nFixes: %s (%q)", id[:7], messages[twin]))
			expectBlamed(t, checkout, map[change.LeftOut]int{change.Ambiguous: 1}, fmt.Sprintf("%s < clear false", messages[twin]))
			return
		}
		firstWith[id[:7]] = n
	}
	t.Fatal("no two commits start alike")
}

// BenchmarkFindBlamed searches 50,000 commits, of which half blame one of the others.
func BenchmarkFindBlamed(b *testing.B) {
	const half = 25_000
	body := strings.Repeat("Some words on what this changes, and why it does so.\n", 10)
	checkout := rig.NewRepo(b)
	commitSaying(checkout, "root")
	var fixes []string
	for _, id := range importCommits(b, checkout, slices.Repeat([]string{"Change\n\n" + body}, half))[1:] {
		fixes = append(fixes, fmt.Sprintf("Mend\n\n%s\nFixes: %.12s (\"Change\")", body, id))
	}
	importCommits(b, checkout, fixes)
	for b.Loop() {
		if found := len(findBlamed(b, checkout).Blamed); found != half {
			b.Fatalf("found %d", found)
		}
	}
}
