package starter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
)

func TestBothWorkflowsArePinnedAndHaveTheKey(t *testing.T) {
	dir := t.TempDir()
	_, err := Write(dir, Pin{Ref: "v1.2.3"})
	rig.Must(t, err)
	for _, name := range []string{reviewPath, commandsPath} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		rig.Must(t, err)
		for _, want := range []string{"uses: council-action/council-action@v1.2.3\n", "runs-on: ubuntu-24.04\n", "openai-api-key: ${{ secrets.OPENAI_API_KEY }}\n"} {
			if !strings.Contains(string(text), want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
	}
}

func TestTheStepsFitTheRepositoryAndThePin(t *testing.T) {
	release, commit := Pin{Ref: "v1.2.3"}, strings.Repeat("ab", 20)
	for name, c := range map[string]struct {
		present     rig.Files
		pin         Pin
		says, omits string
	}{
		"no Dependabot":    {nil, release, "/council review", "Dependabot"},
		"dependabot.yml":   {rig.Files{".github/dependabot.yml": ""}, release, "--app dependabot", "dependabot.yaml"},
		"dependabot.yaml":  {rig.Files{".github/dependabot.yaml": ""}, release, "skip-authors", "dependabot.yml"},
		"a release":        {nil, release, "pinned to v1.2.3", "from source"},
		"a commit":         {nil, Pin{Ref: commit}, "must be on GitHub", "uncommitted"},
		"edits":            {nil, Pin{Ref: commit, Edited: true}, "uncommitted", "no record"},
		"a checkout":       {nil, Pin{Ref: commit, Checkout: "/src/council"}, "/src/council", "main branch"},
		"no pin":           {nil, Pin{Ref: "main"}, "replace @main", "is pinned"},
		"kept without key": {rig.Files{reviewPath: "", commandsPath: "# openai-api-key: none\n"}, release, "has no openai-api-key", "pinned"},
		"kept with a key":  {rig.Files{commandsPath: commandsWorkflow}, release, "pinned to", "has no openai-api-key"},
	} {
		repo := rig.NewRepo(t)
		repo.Write(c.present)
		files, err := Write(repo.Dir, c.pin)
		rig.Must(t, err)
		var steps strings.Builder
		rig.Must(t, WriteSteps(&steps, repo.Dir, files, c.pin))
		if !strings.Contains(steps.String(), c.says) || strings.Contains(steps.String(), c.omits) {
			t.Errorf("%s: it should say %q and not %q:\n%s", name, c.says, c.omits, &steps)
		}
	}
}
