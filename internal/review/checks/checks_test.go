package checks

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/workspace"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/testkit/rig"
)

func TestWhoseChecksAreMade(t *testing.T) {
	token := fmt.Sprintf("ghp_%.18x", sha256.Sum256(nil))
	git := rig.NewRepo(t)
	commits := change.Commits{Base: git.Commit(nil), Tree: git.Commit(rig.Files{
		"a.ts": "use('" + token + "');\nuse('" + token + "');\n", "b.ts": "<<<<<<< HEAD\none();\n=======\ntwo();\n>>>>>>> topic\n",
	})}
	repo, err := change.Open(t.Context(), git.Dir)
	rig.Must(t, err)
	defer repo.Close()
	c, err := repo.Read(t.Context(), commits)
	rig.Must(t, err)
	rig.Must(t, repo.Load(t.Context(), c.Files))
	w, err := workspace.New(t.Context(), workspace.Contents{Change: c, Loaded: c.Files, Rules: secrets.Default()})
	rig.Must(t, err)

	for _, want := range []struct {
		persona string
		invalid *policy.Error
		found   string
		notices int
	}{
		{policy.SecurityReviewer, nil, "[credential a.ts:1 credential a.ts:2]", 0},
		{policy.CodeReviewer, nil, "[merge-conflict b.ts:1-5]", 1},
		{"sre", &policy.Error{File: "b.ts", Line: 2}, "[invalid-policy b.ts:2]", 1},
	} {
		result := Run(c.Files, w, []string{want.persona}, want.invalid)
		var found []string
		digests := map[string]bool{}
		for _, f := range result.Findings {
			found = append(found, f.Category, f.Ref())
			digests[f.LinesDigest] = true
			if !f.Static || !Made([]string{want.persona})(f.Persona()) || strings.Contains(f.Evidence, token) {
				t.Errorf("%s: %+v", want.persona, f)
			}
		}
		if fmt.Sprint(found) != want.found || len(result.Notices) != want.notices || len(digests) != len(result.Findings) {
			t.Errorf("%s: found %v, with the digests %v and the notices %q", want.persona, found, digests, result.Notices)
		}
	}
}
