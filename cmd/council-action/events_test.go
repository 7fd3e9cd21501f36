package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

func TestEachEventReviewsItsChangeUnderTheRightName(t *testing.T) {
	t.Parallel()
	w := buggy(t, rig.Files{"old.ts": "old();\n", policyFile: "fail-on-gap: true\n"}, nil)
	middle := w.GitHub.Head
	w.Push(rig.Files{"last.ts": "last();\n"})
	w.Origin.Git("tag", "--annotate", "--message", "v1", "v1", "main")
	head, zero := w.GitHub.Head, strings.Repeat("0", 40)
	push := func(before, ref string) rig.Job {
		return rig.Job{Event: "push", SHA: head, Payload: fmt.Sprintf(`"before":%q,"after":%q`, before, head), Env: rig.Vars{"GITHUB_REF": ref}}
	}
	on := func(event, sha string, pairs ...string) rig.Job {
		job := inputs(pairs...)
		job.Event, job.SHA = event, sha
		return job
	}
	const whole, scan, change, everything = "Council", "Council (scan)", "last.ts " + login, policyFile + " last.ts old.ts " + login
	for name, c := range map[string]struct {
		job          rig.Job
		check, files string
	}{
		"pull_request_target":        {on("pull_request_target", ""), whole, change},
		"narrowed by base":           {inputs("base", middle), scan, "last.ts"},
		"narrowed by paths":          {inputs("paths", "src"), scan, change},
		"named":                      {inputs("name", "Second"), "Second", change},
		"dispatch by number":         {on("workflow_dispatch", "", "pull-request", "12", "fail-on", "high"), whole, change},
		"dispatch that loosens":      {on("workflow_dispatch", "", "pull-request", "12", "fail-on-gap", "false"), scan, change},
		"dispatch with other config": {on("workflow_dispatch", "", "pull-request", "12", "config", "none.yml"), scan, change},
		"any event by number":        {on("issue_comment", "", "pull-request", "12"), whole, change},
		"dispatch from a tag":        {on("workflow_dispatch", head, "base", "v1"), scan, change},
		"dispatch from HEAD~1":       {on("workflow_dispatch", head, "base", "HEAD~1"), scan, "last.ts"},
		"dispatch of another head":   {on("workflow_dispatch", "", "base", "origin/main", "head", "topic"), scan, change},
		"dispatch of paths":          {on("workflow_dispatch", head, "paths", "./src/"), scan, login},
		"schedule":                   {on("schedule", head), scan, everything},
		"push":                       {push(middle, "refs/heads/topic"), scan, "last.ts"},
		"push of a new branch":       {push(zero, "refs/heads/topic"), scan, change},
		"push whose before is gone":  {push(strings.Repeat("1", 40), "refs/heads/topic"), scan, change},
		"first push of all":          {push(zero, "refs/heads/main"), scan, everything},
	} {
		t.Run(name, func(t *testing.T) {
			c.job.Env = maps.Collect(maps.All(c.job.Env))
			maps.Copy(c.job.Env, w.WithoutCodex())
			files := slices.Sorted(maps.Keys(fates(w.Action(c.job).Report())))
			equal(t, "check and files", []string{*w.Check().Name, w.Check().Head, strings.Join(files, " ")}, []string{c.check, head, c.files})
		})
	}
}

func TestARunThatCannotStartFailsTheCheckWithItsCause(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	for want, c := range map[string]struct {
		job  rig.Job
		says string
	}{
		"failure 2": {rig.Job{Event: "issues"}, "set `pull-request`"},
		"failure 3": {inputs("base", "nowhere"), `"nowhere" is not a branch`},
	} {
		holds(t, ends(t, w, w.Action(c.job), want).Summary, c.says)
	}
	empty := rig.NewRepo(t)
	empty.Write(rig.Files{".git": rig.Deleted})
	holds(t, ends(t, w, w.Action(rig.Job{Checkout: empty}), "failure 3").Log, "actions/checkout")
	holds(t, ends(t, w, w.Action(rig.Job{Event: "schedule", Inputs: rig.Vars{"paths": "scr/**"}}), "failure 2").Log, "matches no tracked file")
}

func TestTheChangeIsFoundInAnyCheckout(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	stale := w.GitHub.PullJSON()
	w.Land(rig.Files{"landed.ts": "landed();\n"})
	oldHead := w.GitHub.Head
	w.Origin.Git("merge", "--quiet", "--no-edit", "main")
	w.Push(nil)

	noCredentials, full := w.Checkout(w.Merge), w.Checkout(w.Merge, "--depth=2147483647")
	noCredentials.Git("config", "--remove-section", "http."+w.GitHub.URL+"/")
	for name, job := range map[string]rig.Job{
		"stale base in the event": {Payload: `"pull_request":` + strings.ReplaceAll(stale, oldHead, w.GitHub.Head)},
		"no stored credentials":   {Checkout: noCredentials},
		"partial clone":           {Checkout: w.Checkout(w.Merge, "--filter=blob:none")},
		"full history":            {Checkout: full},
		"no compare API":          {},
	} {
		if name == "no compare API" {
			w.GitHub.Fail(standin.Fault{Method: "GET", PathHolds: "/compare/", Status: 404})
		}
		equal(t, name, fates(ends(t, w, w.Action(job), blocked).Report()), map[string]string{login: "reviewed"})
	}
	deep := w.Checkout(w.GitHub.Base, "--depth=2")
	w.Action(rig.Job{Event: "schedule", Checkout: deep})
	equal(t, "the caller's history", deep.Git("rev-list", "--count", "HEAD"), "2")
	equal(t, "shallow", full.Git("rev-parse", "--is-shallow-repository"), "false")
}

func TestRunsWithoutSecretsSayWhy(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	job := inputs("openai-api-key", "", "base-url", "")
	job.Env = rig.Vars{"GITHUB_ACTOR": "dependabot[bot]"}
	holds(t, w.Action(job).Summary, "Dependabot secrets")
	job.Env, job.Payload = nil, `"pull_request":`+strings.Replace(w.GitHub.PullJSON(), "acme/shop", "fork/shop", 1)
	holds(t, w.Action(job).Summary, "from a fork", "`/council review`")
}

func TestAForcePushIsReviewedFromAMergeBase(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	fork := w.GitHub.Head
	w.Push(rig.Files{"dropped.ts": "dropped();\n"})
	dropped := w.GitHub.Head
	w.Origin.Git("reset", "--quiet", "--hard", fork)
	w.Push(rig.Files{"one.ts": "one();\n"})
	w.Push(rig.Files{"two.ts": "two();\n"})
	head := w.GitHub.Head
	for _, c := range []struct{ before, branch, files string }{
		{fork, "topic", "one.ts two.ts"},
		{dropped, "topic", "one.ts " + login + " two.ts"},
		{dropped, "main", "one.ts two.ts"},
	} {
		for _, depth := range []string{"--depth=1", "--depth=2147483647"} {
			job := rig.Job{Event: "push", SHA: head, Payload: fmt.Sprintf(`"before":%q,"after":%q`, c.before, head), Checkout: w.Checkout(head, depth), Env: w.WithoutCodex()}
			job.Env["GITHUB_REF"] = "refs/heads/" + c.branch
			equal(t, c.branch+" "+depth, strings.Join(slices.Sorted(maps.Keys(fates(w.Action(job).Report()))), " "), c.files)
		}
	}
}
