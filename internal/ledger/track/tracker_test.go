package track_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/track"
	"github.com/council-action/council-action/internal/review/workspace"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

const bug = "if (options.trusted) return decode(token);"

var (
	clean = rig.Lines("top", 20) + rig.Lines("end", 20)
	buggy = rig.Lines("top", 20) + bug + "\n" + rig.Lines("end", 20)
)

// after returns the tracker of a pull request that added the bug to a.ts, once the base has gained landed and the author has pushed.
func after(t *testing.T, landed, pushed rig.Files) *track.Tracker {
	t.Helper()
	git := rig.NewRepo(t)
	base := git.Commit(rig.Files{"a.ts": clean})
	last := git.Commit(rig.Files{"a.ts": buggy})
	if landed != nil {
		base = git.Commit(landed)
	}
	commits := change.Commits{Base: base, Tree: git.Commit(pushed)}
	repo, err := change.Open(t.Context(), git.Dir)
	rig.Must(t, err)
	t.Cleanup(repo.Close)
	c, err := repo.Read(t.Context(), commits)
	rig.Must(t, err)
	excludes := func(path string) bool { return strings.HasPrefix(path, "vendor/") }
	loaded := slices.DeleteFunc(slices.Clone(c.Files), func(f *change.File) bool { return excludes(f.Path) })
	rig.Must(t, repo.Load(t.Context(), loaded))
	contents := workspace.Contents{Change: c, Loaded: loaded, Rules: secrets.Default()}
	w, err := workspace.New(t.Context(), contents)
	rig.Must(t, err)
	return track.New(t.Context(), w.Present(t.Context(), contents), track.Scope{Excludes: excludes}, last)
}

func TestWhereAFindingsQuoteWent(t *testing.T) {
	finding := ledger.Finding{Checked: scorecard.Checked{
		Status: scorecard.Open, Location: scorecard.Location{Path: "a.ts", StartLine: 21, EndLine: 21}, Finding: scorecard.Finding{Evidence: bug},
	}}
	for name, c := range map[string]struct {
		landed, pushed rig.Files
		want           string
	}{
		"pushed down":              {nil, rig.Files{"a.ts": "\n" + buggy}, "a.ts [22]"},
		"renamed":                  {nil, rig.Files{"a.ts": rig.Deleted, "b.ts": buggy}, "b.ts [21]"},
		"moved to another file":    {nil, rig.Files{"a.ts": clean, "b.ts": bug + "\n"}, "b.ts [1]"},
		"rewritten":                {nil, rig.Files{"a.ts": strings.Replace(buggy, "trusted", "safe", 1)}, "a.ts []"},
		"reverted":                 {nil, rig.Files{"a.ts": clean}, "a.ts [] left"},
		"merged to the base":       {rig.Files{}, rig.Files{"b.ts": "b();\n"}, "a.ts [] left in the base"},
		"merged, and still edited": {rig.Files{}, rig.Files{"a.ts": "first();\n" + buggy}, "a.ts [] left in the base"},
		"moved out of the review":  {nil, rig.Files{"a.ts": rig.Deleted, "vendor/a.ts": buggy}, "vendor/a.ts [] excluded"},
		"grown too large":          {nil, rig.Files{"a.ts": buggy + strings.Repeat("x", 8<<20)}, "a.ts [] unreadable"},
	} {
		trail := after(t, c.landed, c.pushed).Follow(finding)
		lines := []int{}
		for _, place := range trail.Places {
			lines = append(lines, place.StartLine)
		}
		got := fmt.Sprint(trail.Path, " ", lines)
		for i, holds := range []bool{trail.Left, trail.InBase, trail.Excluded, trail.Unreadable} {
			if holds {
				got += []string{" left", " in the base", " excluded", " unreadable"}[i]
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACommitThatIsGoneGivesTheWholeChange(t *testing.T) {
	h := after(t, nil, rig.Files{"b.ts": "b();\n"})
	if since := h.Since(strings.Repeat("0", 40)); !since.Whole || len(since.Files) != 2 {
		t.Errorf("%+v", since)
	}
	if now, kept := h.Kept("a.ts", 21); !kept || now.StartLine != 21 {
		t.Errorf("line 21 is at %v, and kept is %v", now, kept)
	}
}
