package change_test

import (
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/testkit/rig"
)

func TestChangedNearFollowsLinesToTheirFix(t *testing.T) {
	const bug = "charge(customer, twice);\n"
	above, below := rig.Lines("above", 20), rig.Lines("below", 20)
	more := rig.Lines("more", 30)
	aboveLines, belowLines := strings.SplitAfter(above, "\n"), strings.SplitAfter(below, "\n")
	content := above + bug + below
	with := func(old, now string) rig.Files { return rig.Files{"f": strings.Replace(content, old, now, 1)} }
	for name, c := range map[string]struct {
		between, fix rig.Files
		want         bool
	}{
		"the line itself":      {nil, with(bug, "once();\n"), true},
		"three above":          {nil, with(aboveLines[17], "x\n"), true},
		"four above":           {nil, with(aboveLines[16], "x\n"), false},
		"three below":          {nil, with(belowLines[2], "x\n"), true},
		"four below":           {nil, with(belowLines[3], "x\n"), false},
		"inserted three above": {nil, with(aboveLines[18], "x\n"+aboveLines[18]), true},
		"inserted four above":  {nil, with(aboveLines[17], "x\n"+aboveLines[17]), false},
		"inserted three below": {nil, with(belowLines[2], "x\n"+belowLines[2]), true},
		"inserted four below":  {nil, with(belowLines[3], "x\n"+belowLines[3]), false},
		"another file":         {nil, rig.Files{"g": content}, false},
		"deleted by the fix":   {nil, rig.Files{"f": rig.Deleted}, true},
		"only renamed by it":   {nil, rig.Files{"f": rig.Deleted, "g.go": content}, false},
		"pushed down":          {rig.Files{"f": more + content}, rig.Files{"f": more + above + below}, true},
		"its old place":        {rig.Files{"f": more + content}, rig.Files{"f": rig.Lines("more", 19) + content}, false},
		"renamed":              {rig.Files{"f": rig.Deleted, "g": "x\n" + content}, rig.Files{"g": "x\n" + above + below}, true},
		"moved in its file":    {rig.Files{"f": above + below + bug}, rig.Files{"f": above + below}, true},
		"moved to another":     {rig.Files{"f": above + below, "g": more + bug}, rig.Files{"g": more}, true},
		"edited in between":    {with(bug, "bill(twice);\n"), with(bug, "bill(once);\n"), true},
		"removed in between":   {with(bug, ""), with(bug+belowLines[0], "x\n"), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkout := rig.NewRepo(t)
			blamed := checkout.Commit(rig.Files{"f": content})
			checkout.Commit(c.between)
			checkout.Commit(c.fix)
			repo, steps := lastSteps(t, checkout, 1)
			got, err := repo.ChangedNear(t.Context(), blamed, []change.Span{{Path: "f", First: 21, Last: 21}}, steps[0], 3)
			if err != nil || got[0] != c.want {
				t.Errorf("got %v (%v), want %v", got, err, c.want)
			}
		})
	}
}
