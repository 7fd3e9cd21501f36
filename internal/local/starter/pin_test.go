package starter

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
)

func TestEachWayOfBuildingGivesItsPin(t *testing.T) {
	commit, other := strings.Repeat("0123456789", 4), strings.Repeat("ab", 20)
	pseudo, afterTag := "v0.0.0-20260302090000-"+commit[:12], "v1.2.4-0.20260302090000-"+commit[:12]

	cache := rig.NewRepo(t)
	for _, version := range []string{pseudo, afterTag} {
		stem := "cache/download/" + module + "/@v/" + version
		cache.Write(rig.Files{
			stem + ".info": fmt.Sprintf(`{"Version":%q,"Time":"2026-03-02T09:00:00Z","Origin":{"VCS":"git","Hash":%q}}`, version, commit),
			stem + ".mod":  "module " + module + "\n",
		})
	}
	t.Setenv("GOMODCACHE", cache.Dir)

	clone := rig.NewRepo(t)
	first := clone.Commit(rig.Files{"copy/go.mod": "module " + module + "\n"})
	worktree := filepath.Join(rig.TempDir(t), "linked")
	clone.Git("worktree", "add", "--quiet", "--detach", worktree)
	clone.Commit(nil)
	t.Chdir(clone.Dir)

	for name, c := range map[string]struct {
		build build
		want  Pin
	}{
		"a release":                     {build{version: "v1.2.3"}, Pin{Ref: "v1.2.3"}},
		"a release candidate":           {build{version: "v2.0.0-rc.1"}, Pin{Ref: "v2.0.0-rc.1"}},
		"a clone at a tag":              {build{version: "v1.2.3", revision: commit}, Pin{Ref: "v1.2.3"}},
		"a dirty clone at a tag":        {build{version: "v1.2.3+dirty", revision: commit, modified: true}, Pin{Ref: "v1.2.3", Edited: true}},
		"a clone":                       {build{version: "v0.0.0-20260302090000-" + other[:12], revision: other}, Pin{Ref: other}},
		"a dirty clone":                 {build{version: pseudo + "+dirty", revision: commit, modified: true}, Pin{Ref: commit, Edited: true}},
		"go install of a commit":        {build{version: pseudo}, Pin{Ref: commit}},
		"go install past a tag":         {build{version: afterTag}, Pin{Ref: commit}},
		"go install on another machine": {build{version: "v0.0.0-20260302090000-" + other[:12]}, Pin{Ref: "main"}},
		"make dist past a tag":          {build{version: "v1.2.3-4-g" + commit}, Pin{Ref: commit}},
		"make dist with edits":          {build{version: "v1.2.3-dirty"}, Pin{Ref: "v1.2.3", Edited: true}},
		"make dist with no tag":         {build{version: commit}, Pin{Ref: commit}},
		"an archive":                    {build{version: "(devel)", archived: commit}, Pin{Ref: commit}},
		"an archive in a repository":    {build{version: "v9.0.0", revision: other, archived: commit}, Pin{Ref: commit}},
		"a linked worktree":             {build{version: "(devel)", archived: "$Format:%H$", source: worktree}, Pin{Ref: first, Checkout: worktree}},
		"a copy in a repository":        {build{version: "(devel)", source: clone.Dir + "/copy"}, Pin{Ref: "main"}},
		"a trimmed path":                {build{version: "(devel)", source: "."}, Pin{Ref: "main"}},
	} {
		if got := c.build.pin(t.Context()); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
