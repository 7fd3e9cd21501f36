package starter

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
)

func TestTheWorkflowsAreTheRecipes(t *testing.T) {
	for name, ours := range map[string]string{"required.yml": reviewWorkflow, "commands.yml": commandsWorkflow} {
		if recipe, err := os.ReadFile("../../../docs/recipes/" + name); err != nil || string(recipe) != ours {
			t.Errorf("they differ (%v): cp docs/recipes/%s internal/local/starter/workflows/", err, name)
		}
	}
}

func TestThePolicysExamplesLoadOnceUncommented(t *testing.T) {
	file := filepath.Join(t.TempDir(), "council.yml")
	uncommented := regexp.MustCompile(`(?m)^# ([a-z]+:$|  )`).ReplaceAllString(firstPolicy, "$1")
	if err := os.WriteFile(file, []byte(uncommented), 0o644); err != nil {
		t.Fatal(err)
	}
	p, err := policy.Load(policy.Request{OnDisk: file, Trusted: &change.Tree{}, Head: &change.Tree{}})
	if err != nil {
		t.Fatal(err)
	}
	if !p.Settings.Excludes("vendor/a.go") {
		t.Errorf("the example excludes nothing:\n%s", uncommented)
	}
	if got := p.Settings.Prices["your-model"].Output; got != 10 {
		t.Errorf("the example's price of output is %v, want 10", got)
	}
}
