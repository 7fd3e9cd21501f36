package main

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

// The stand-in serves one repository, so a branch of it holds the example. As on GitHub, the job's own token reads no team.
func TestTheOrganisationsRecipeAdmitsAllWhomItsExampleLetsWaive(t *testing.T) {
	t.Parallel()
	var recipe struct {
		Jobs map[string]struct{ Steps []step }
	}
	rig.Must(t, yaml.Unmarshal([]byte(readAll(t, root+"docs/recipes/organisation.yml")), &recipe))
	with := recipe.Jobs["review"].Steps[1].With
	equal(t, "the recipe's inputs, which the job below stands for", keys(with), []string{"extends", "fail-on-gap", "openai-api-key", "policy-token"})
	job := inputs("extends", standin.Repository+"/council.yml@policies", "policy-token", standin.Token, "fail-on-gap", with["fail-on-gap"])

	text := readAll(t, root+"docs/examples/organisation.yml")
	var example struct {
		WaiveBy []string `yaml:"waive-by"`
	}
	rig.Must(t, yaml.Unmarshal([]byte(text), &example))
	if len(example.WaiveBy) == 0 {
		t.Fatal("the example names nobody")
	}
	for _, entry := range example.WaiveBy {
		w := buggy(t, nil, nil)
		w.Origin.Git("checkout", "--quiet", "-b", "policies")
		w.Origin.Commit(rig.Files{"council.yml": text})
		w.Origin.Git("checkout", "--quiet", "topic")
		command := "/council waive " + ends(t, w, w.Action(job), blocked).Report().Findings[0].ID + " Only in tests."

		w.GitHub.Permissions["colleague"] = "write"
		w.GitHub.Say("colleague", command)
		ends(t, w, w.Action(job), blocked)

		admitted := "member"
		if name, named := strings.CutPrefix(entry, "@"); !named {
			w.GitHub.Permissions[admitted] = entry
		} else if !strings.Contains(name, "/") {
			admitted = name
		}
		w.GitHub.Say(admitted, command)
		equal(t, "waived by "+entry, ends(t, w, w.Action(job), passed).Outputs["waived"], "1")
	}
}
