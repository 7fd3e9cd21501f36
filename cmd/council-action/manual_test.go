package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

// manual returns each page's text, by its path from the root.
func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/how-to/*.md"} {
		files, err := filepath.Glob(root + pattern)
		rig.Must(t, err)
		for _, file := range files {
			pages[strings.TrimPrefix(file, root)] = readAll(t, file)
		}
	}
	return pages
}

var (
	codeBlock    = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	markdownLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	redirection  = regexp.MustCompile(` [|>] .*`)
	notInAnchor  = regexp.MustCompile(`[^a-z0-9 _-]`)
)

// anchors are those that GitHub gives a page's headings.
func anchors(page string) (all []string) {
	for _, m := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return all
}

// example is a code block of the manual.
type example struct{ page, text string }

func examples(t *testing.T, language string) (all []example) {
	t.Helper()
	pages := manual(t)
	for _, page := range keys(pages) {
		for _, m := range codeBlock.FindAllStringSubmatch(pages[page], -1) {
			if m[1] == language {
				all = append(all, example{page, m[2]})
			}
		}
	}
	if len(all) == 0 {
		t.Fatalf("the manual has no example in %s", language)
	}
	return all
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for page, text := range pages {
		for _, m := range markdownLink.FindAllStringSubmatch(text, -1) {
			target, anchor := page, m[2]
			if m[1] != "" {
				target = path.Join(path.Dir(page), m[1])
			}
			_, err := os.Stat(root + target)
			if err != nil || anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s leads nowhere", page, m[0])
			}
		}
		if page != "README.md" && !strings.Contains(pages["README.md"], "]("+page+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
}

func TestEveryHowToOpensWithAnExample(t *testing.T) {
	for page, text := range manual(t) {
		opening, _, _ := strings.Cut(text, "\n```")
		if strings.HasPrefix(page, "docs/how-to/") && (strings.Contains(opening, "\n## ") || strings.Count(opening, "\n") > 5) {
			t.Errorf("%s does not open with an example", page)
		}
	}
}

// withParent puts beside a clone's origin the shared policy that the manual names.
func withParent(t *testing.T, clone *rig.Repo) {
	t.Helper()
	parent := rig.NewRepo(t)
	parent.Commit(rig.Files{"council.yml": readAll(t, root+"docs/examples/organisation.yml")})
	host := rig.TempDir(t)
	clone.Git("remote", "set-url", "origin", host+"/acme/shop")
	clone.Git("clone", "--quiet", parent.Dir, host+"/acme/policies")
}

func TestTheManualsFilesAreValid(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	accepted := func(e example, files rig.Files) {
		clone := w.Clone()
		withParent(t, clone)
		clone.Write(files)
		if run := w.CLI(clone, nil, "plan", "--config", ".github/council.yml"); run.Code != 0 {
			t.Errorf("%s:\n%s\n%s", e.page, e.text, run.Log)
		}
	}
	for _, e := range examples(t, "markdown") {
		accepted(e, rig.Files{".github/council.yml": "", ".github/council/rules/example.md": e.text, ".github/council/agents/example.md": e.text})
	}
	for _, e := range examples(t, "yaml") {
		switch {
		case strings.Contains(e.text, "- uses:"):
			var steps []step
			rig.Must(t, yaml.Unmarshal([]byte(e.text), &steps))
			for name := range steps[0].With {
				equal(t, e.page+": "+name+" is an input", slices.Contains(keys(readAction(t).Inputs), name), true)
			}
		case strings.HasPrefix(e.text, "repos:"):
			holds(t, readAll(t, root+".pre-commit-hooks.yaml"), regexp.MustCompile(`- id: \S+`).FindString(e.text)+"\n")
		default:
			accepted(e, rig.Files{".github/council.yml": e.text})
		}
	}
}

func TestTheManualsCommandLinesRun(t *testing.T) {
	t.Parallel()
	w := buggy(t, rig.Files{"src/auth/session.ts": "open();\n", ".github/council.yml": "", "other.yml": "effort: low\n"}, nil)
	ends(t, w, w.Action(alone), blocked)
	clone := w.Clone()
	clone.Git("tag", "v1.4.0", "origin/main")
	clone.Git("config", "url."+w.Origin.Dir+".insteadOf", w.GitHub.URL+"/"+standin.Repository)
	clone.Git("remote", "set-url", "origin", w.GitHub.URL+"/"+standin.Repository)
	w.Origin.Git("update-ref", fmt.Sprintf("refs/pull/%d/head", standin.PullNumber), w.GitHub.Head)
	env := rig.Vars{"OPENAI_BASE_URL": w.Model.URL(), "GITHUB_API_URL": w.GitHub.URL + standin.APIPath, "GH_TOKEN": standin.Token}
	ours := strings.NewReplacer("412", fmt.Sprint(standin.PullNumber), "http://localhost:11434/v1", w.Model.URL())

	ran := map[string]bool{}
	for _, e := range examples(t, "sh") {
		for line := range strings.Lines(e.text) {
			line = redirection.ReplaceAllString(strings.TrimSpace(line), "")
			if !strings.HasPrefix(line, "council-action ") || ran[line] {
				continue
			}
			ran[line] = true
			run := w.Spawn(clone, env, "sh", "-c", ours.Replace(line)).Wait()
			if run.Code > 1 || run.Stdout == "" || strings.Contains(run.Log, "codex_") {
				t.Errorf("%s: %s exits with %d:\n%s", e.page, line, run.Code, run.Log)
			}
		}
	}
}

func TestTheManualsCommentsAreObeyed(t *testing.T) {
	t.Parallel()
	w := buggy(t, nil, nil)
	w.GitHub.Permissions["lead"] = "write"
	w.GitHub.Runs[1] = &standin.WorkflowRun{}
	id := ends(t, w, w.Action(alone), blocked).Report().Open()[0].ID
	for _, e := range examples(t, "text") {
		if !strings.HasPrefix(e.text, "/council ") {
			continue
		}
		w.GitHub.Runs[1].Status = "completed"
		body := regexp.MustCompile(`\b[0-9a-f]{40}\b`).ReplaceAllString(e.text, w.GitHub.Head)
		comment := w.GitHub.Say("lead", regexp.MustCompile(`\b[0-9a-f]{12}\b`).ReplaceAllString(body, id))
		w.Action(w.Commented(comment))
		equal(t, e.page+": the reactions to "+e.text, comment.Reactions, []string{"+1"})
	}
}
