package change_test

import (
	"slices"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/testkit/rig"
)

func lastSteps(t *testing.T, checkout *rig.Repo, count int) (*change.Repo, []change.Landed) {
	t.Helper()
	repo, err := change.Open(t.Context(), checkout.Dir)
	rig.Must(t, err)
	t.Cleanup(repo.Close)
	steps, err := repo.History(t.Context(), "HEAD", count)
	rig.Must(t, err)
	return repo, steps
}

func TestHistoryIsTheFirstParentsWithTheirTitles(t *testing.T) {
	checkout := rig.NewRepo(t)
	checkout.Commit(rig.Files{"a": "a\n"})
	checkout.Git("commit", "--quiet", "--allow-empty", "--allow-empty-message", "--message", "")
	checkout.Git("checkout", "--quiet", "-b", "topic")
	checkout.Commit(rig.Files{"b": "b\n"})
	checkout.Git("checkout", "--quiet", "main")
	checkout.Git("merge", "--quiet", "--no-ff", "--message", "Merge pull request #7 from acme/topic\n\nAdd b\n\nMore.", "topic")
	checkout.Git("commit", "--quiet", "--allow-empty", "--message", "Squash (#8)\n\ncommit 123")
	_, steps := lastSteps(t, checkout, 20)
	var titles []string
	for _, step := range steps {
		titles = append(titles, step.Title)
	}
	if !slices.Equal(titles, []string{"Squash (#8)", "Add b (#7)", ""}) || steps[1].Parent != steps[2].Commit {
		t.Errorf("got %+v", steps)
	}
}

func TestFollowNoticesOnlyAChangeToTheLinesThemselves(t *testing.T) {
	const content = "one\ntwo\nthree\nfour\nfive\n"
	quoted, vacated := change.Span{Path: "f", First: 2, Last: 3}, change.Span{Path: "f", First: 2, Last: 2, Vacated: true}
	for name, c := range map[string]struct {
		edit     rig.Files
		from, to change.Span
	}{
		"another file":      {rig.Files{"g": "g\n"}, quoted, quoted},
		"its neighbours":    {rig.Files{"f": "zero\n1\ntwo\nthree\n4\nfive\n"}, quoted, change.Span{Path: "f", First: 3, Last: 4}},
		"less above":        {rig.Files{"f": "two\nthree\nfour\nfive\n"}, quoted, change.Span{Path: "f", First: 1, Last: 2}},
		"renamed":           {rig.Files{"f": rig.Deleted, "g.go": content}, quoted, change.Span{Path: "g.go", First: 2, Last: 3}},
		"indented":          {rig.Files{"f": "one\n{\n two\r\n three\r\n}\nfour\nfive\n"}, quoted, change.Span{Path: "f", First: 3, Last: 4}},
		"edited":            {rig.Files{"f": "one\ntwo\n3\nfour\nfive\n"}, quoted, change.Span{}},
		"a line between":    {rig.Files{"f": "one\ntwo\nguard\nthree\nfour\nfive\n"}, quoted, change.Span{}},
		"deleted":           {rig.Files{"f": rig.Deleted}, quoted, change.Span{}},
		"still removed":     {rig.Files{"f": content + "six\n"}, vacated, vacated},
		"put back":          {rig.Files{"f": "one\ncheck\ntwo\nthree\nfour\nfive\n"}, vacated, change.Span{}},
		"its file put back": {rig.Files{"gone": "check\n"}, change.Span{Path: "gone", First: 1, Last: 1, Vacated: true}, change.Span{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkout := rig.NewRepo(t)
			checkout.Commit(rig.Files{"f": content})
			checkout.Commit(c.edit)
			repo, steps := lastSteps(t, checkout, 1)
			if got, err := repo.Follow(t.Context(), steps[0], []change.Span{c.from}); err != nil || got[0] != c.to {
				t.Errorf("got %+v (%v), want %+v", got, err, c.to)
			}
		})
	}
}
