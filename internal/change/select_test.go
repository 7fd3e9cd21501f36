package change_test

import (
	"os"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/testkit/rig"
)

// selected returns a selection's commits and the paths of its change.
func selected(t *testing.T, checkout *rig.Repo, s change.Selection) (change.Selected, []string) {
	t.Helper()
	repo := opened(t, checkout)
	got, err := repo.Select(t.Context(), s)
	rig.Must(t, err)
	c, err := repo.Read(t.Context(), got.Commits)
	rig.Must(t, err)
	return got, change.Paths(c.Files)
}

func says(t *testing.T, lines []string, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(lines, "\n"), want) {
		t.Errorf("nothing says %q: %q", want, lines)
	}
}

// diverged is on the branch mine. Both it and main have edited both.go, and other has a file of its own.
func diverged(t *testing.T) *rig.Repo {
	r := rig.NewRepo(t)
	middle := rig.Lines("middle", 10)
	r.Commit(rig.Files{"both.go": "top\n" + middle + "end\n", "old.go": rig.Lines("old", 5), "gone.go": "gone\n"})
	r.Git("branch", "mine")
	r.Git("checkout", "--quiet", "-b", "other")
	r.Commit(rig.Files{"other.go": "other\n"})
	r.Git("checkout", "--quiet", "main")
	r.Commit(rig.Files{"both.go": "TOP\n" + middle + "end\n", "old.go": rig.Deleted, "new.go": rig.Lines("old", 5), "gone.go": rig.Deleted, "theirs.go": "theirs\n"})
	r.Git("checkout", "--quiet", "mine")
	r.Commit(rig.Files{"both.go": "top\n" + middle + "END\n", "mine.go": "mine\n"})
	return r
}

func TestStagedLeavesOutOnlyWhatAnotherParentHas(t *testing.T) {
	whole := []string{"both.go", "gone.go", "new.go", "old.go", "theirs.go"}
	for command, want := range map[string][]string{
		"merge --no-commit main":       {"both.go"},
		"merge --no-commit other main": {"both.go"},
		"merge --no-commit other":      nil,
		"merge --squash main":          whole,
		"cherry-pick --no-commit main": whole,
	} {
		t.Run(command, func(t *testing.T) {
			r := diverged(t)
			r.Git(strings.Fields(command)...)
			s, paths := selected(t, r, change.Selection{Staged: true})
			same(t, "files", paths, want)
			same(t, "a warning", len(s.Warnings) > 0, want == nil)
		})
	}
}

func TestTheHookBeforeAMergeCommitKnowsTheParents(t *testing.T) {
	r, hooks := diverged(t), rig.TempDir(t)
	rig.Must(t, os.WriteFile(hooks+"/pre-merge-commit", []byte("#!/bin/sh\nenv | grep ^GITHEAD_ >"+hooks+"/seen\n"), 0o755))
	r.Git("-c", "core.hooksPath="+hooks, "merge", "--no-edit", "main")
	r.Git("reset", "--soft", "HEAD^")
	seen, err := os.ReadFile(hooks + "/seen")
	rig.Must(t, err)
	name, value, _ := strings.Cut(strings.TrimSpace(string(seen)), "=")
	t.Setenv(name, value)
	_, paths := selected(t, r, change.Selection{Staged: true})
	same(t, "files", paths, []string{"both.go"})
}

func TestTheWorkingTreeInAMergeLeavesOutTheDefaultBranchsWork(t *testing.T) {
	r := diverged(t)
	r.Git("merge", "--no-commit", "main")
	for _, base := range []string{"", "main"} {
		_, paths := selected(t, r, change.Selection{Base: base})
		same(t, "files", paths, []string{"both.go", "mine.go"})
	}
}

func TestAForkIsComparedWithTheNearestDefaultBranch(t *testing.T) {
	for name, c := range map[string]struct {
		behind, ahead, want string
	}{
		"origin is behind":     {"origin/main", "upstream/main", "upstream/main"},
		"upstream is behind":   {"upstream/main", "origin/main", "origin/main"},
		"upstream has renamed": {"origin/master", "upstream/main", "upstream/main"},
		"an unusual name":      {"origin/develop", "upstream/develop", "upstream/develop"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.NewRepo(t)
			r.Git("update-ref", "refs/remotes/"+c.behind, r.Commit(rig.Files{"a.go": "a\n"}))
			tip := r.Commit(rig.Files{"theirs.go": "theirs\n"})
			r.Git("update-ref", "refs/remotes/"+c.ahead, tip)
			r.Git("branch", "--move", "mine")
			r.Commit(rig.Files{"mine.go": "mine\n"})
			s, paths := selected(t, r, change.Selection{})
			same(t, "files", paths, []string{"mine.go"})
			same(t, "policy", s.Policy, tip)
			says(t, s.Notes, "Compared with "+c.want)
			s, _ = selected(t, r, change.Selection{Staged: true})
			same(t, "policy for the index", s.Policy, tip)
		})
	}
}

func TestALocalBaseBehindItsRemoteIsAWarning(t *testing.T) {
	r := rig.NewRepo(t)
	r.Commit(rig.Files{"a.go": "a\n"})
	r.Git("checkout", "--quiet", "-b", "mine")
	r.Git("update-ref", "refs/remotes/origin/main", r.Commit(rig.Files{"theirs.go": "theirs\n"}))
	r.Commit(rig.Files{"mine.go": "mine\n"})
	s, _ := selected(t, r, change.Selection{Base: "main"})
	says(t, s.Warnings, "1 commit behind `origin/main`")
	r.Git("branch", "--force", "main", "origin/main")
	for _, base := range []string{"main", "origin/main", "HEAD~1"} {
		s, _ = selected(t, r, change.Selection{Base: base})
		same(t, "warnings for "+base, s.Warnings, nil)
	}
}

func TestEditsInsideASubmoduleAreNamedAsNotReviewed(t *testing.T) {
	library, r := rig.NewRepo(t), rig.NewRepo(t)
	library.Commit(rig.Files{"lib.go": "one\n"})
	r.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.Dir, "deps/lib")
	r.Commit(rig.Files{"a.go": "a\n"})
	r.Commit(rig.Files{"last.go": "last\n"})
	s, paths := selected(t, r, change.Selection{})
	same(t, "with no edit", append(paths, s.Warnings...), []string{"last.go"})

	for _, step := range []struct {
		edit rig.Files
		want []string
	}{
		{rig.Files{"deps/lib/new.go": "new\n"}, nil},
		{rig.Files{"deps/lib/new.go": rig.Deleted, "deps/lib/lib.go": "two\n"}, nil},
		{rig.Files{"a.go": "b\n"}, []string{"a.go"}},
	} {
		r.Write(step.edit)
		s, paths = selected(t, r, change.Selection{})
		same(t, "files", paths, step.want)
		says(t, s.Warnings, "submodule `deps/lib` were not reviewed")
	}
}

func TestFilesOutsideASparseConeAreReviewedOnlyIfTheyAreThere(t *testing.T) {
	for _, options := range []string{"--cone --no-sparse-index", "--cone --sparse-index", "--no-cone"} {
		t.Run(options, func(t *testing.T) {
			r := rig.NewRepo(t)
			r.Commit(rig.Files{"src/a.go": "a\n", "web/edited.go": "one\n", "web/absent.go": "absent\n", "far/absent.go": "far\n"})
			r.Git(strings.Fields("sparse-checkout set " + options + " src")...)
			r.Write(rig.Files{"src/a.go": "b\n", "scratch/new.go": "new\n", "web/edited.go": "two\n"})
			_, paths := selected(t, r, change.Selection{})
			same(t, "files", paths, []string{"scratch/new.go", "src/a.go", "web/edited.go"})
			r.Git("add", "src")
			_, paths = selected(t, r, change.Selection{Staged: true})
			same(t, "staged files", paths, []string{"src/a.go"})
		})
	}
}

func TestGitsWholeMessageIsShown(t *testing.T) {
	r := rig.NewRepo(t)
	r.Commit(rig.Files{"a.go": "a\n"})
	r.Git("remote", "add", "origin", rig.TempDir(t)+"/absent")
	r.Git("init", "--quiet", "nested")
	for want, s := range map[string]change.Selection{
		"and the repository exists": {PullRequest: 1},
		"adding files failed":       {},
		"expected commit type":      {Head: "HEAD^{tree}"},
	} {
		if _, err := opened(t, r).Select(t.Context(), s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPullRequestSaysWhichBaseItTook(t *testing.T) {
	origin := diverged(t)
	origin.Git("checkout", "--quiet", "main")
	origin.Git("update-ref", "refs/pull/1/head", "mine")
	r := rig.NewRepo(t)
	r.Git("remote", "add", "--fetch", "origin", origin.Dir)
	for _, base := range []string{"main", "other"} {
		origin.Git("update-ref", "refs/pull/1/merge", origin.Git("commit-tree", "mine^{tree}", "-p", base, "-p", "mine", "-m", "Merge"))
		s, _ := selected(t, r, change.Selection{PullRequest: 1})
		says(t, s.Notes, origin.Git("rev-parse", base)[:7]+" of origin/"+base)
	}
}

func TestGitSaysWhyAFileCannotBeRead(t *testing.T) {
	r := rig.NewRepo(t)
	tree, err := opened(t, r).Tree(t.Context(), r.Commit(rig.Files{"a.go": "a\n"}))
	rig.Must(t, err)
	object := r.Dir + "/.git/objects/" + tree.Blob("a.go")[:2] + "/" + tree.Blob("a.go")[2:]
	rig.Must(t, os.Remove(object))
	rig.Must(t, os.WriteFile(object, []byte("damaged"), 0o600))
	if _, err := tree.Read("a.go"); err == nil || !strings.Contains(err.Error(), "unable to unpack") {
		t.Errorf("got %v, want git's reason", err)
	}
}

func TestASiblingsLinksAreFollowedWithinIt(t *testing.T) {
	rules, r := rig.NewRepo(t), rig.NewRepo(t)
	dir := rig.TempDir(t)
	rules.Commit(rig.Files{"docs/a.txt": "Text.\n", "rules/a.md": rig.Link("../docs/a.txt"), "rules/out.md": rig.Link("../../a.txt")})
	rules.Git("clone", "--quiet", "--bare", ".", dir+"/org/rules")
	r.Git("remote", "add", "origin", dir+"/org/shop")
	got, err := opened(t, r).ReadSibling(t.Context(), change.Sibling{Repository: "org/rules", Ref: "main"}, func(path string) bool { return strings.HasSuffix(path, ".md") })
	rig.Must(t, err)
	same(t, "files", got, map[string]string{"rules/a.md": "Text.\n", "rules/out.md": ""})
}
