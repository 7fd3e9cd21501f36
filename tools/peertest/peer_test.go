//go:build act

// Package peertest runs the binary with the real reviewdog and the real pre-commit, with everything on loopback.
package peertest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

const (
	root   = "../../"
	login  = "src/login.ts"
	bug    = "  if (options.trusted)\n    return decode(token);\n"
	mended = "  return verify(token);"
)

// tool finds a program that `make test-peers` has built.
func tool(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(root + ".tools/" + name)
	rig.Must(t, err)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v: run this through `make test-peers`", err)
	}
	return path
}

// world has a pull request that adds the bug, and a scripted model that reports it.
func world(t *testing.T) *rig.World {
	t.Helper()
	w := rig.NewWorld(t, tool(t, "council-action"), rig.Files{login: "start();\n"}, rig.Files{login: "start();\n" + bug})
	w.Model.Follow(standin.Reviewer(scorecard.Finding{
		Target: login + ":2-3", Evidence: bug, Severity: scorecard.Blocker, Claim: "A token is accepted unsigned, @octocat.", Ask: "Verify it.", Suggestion: mended,
	}))
	return w
}

func expect(t *testing.T, run *rig.Run, code int, parts ...string) *rig.Run {
	t.Helper()
	if run.Code != code {
		t.Fatalf("%s: exit code %d, want %d:\n%s", run.Cmd, run.Code, code, run.Log)
	}
	for _, part := range parts {
		if !strings.Contains(run.Log, part) {
			t.Fatalf("%s: %q is missing from:\n%s", run.Cmd, part, run.Log)
		}
	}
	return run
}

func TestReviewdogPrintsOurFindingsFromAnyFolder(t *testing.T) {
	t.Parallel()
	w := world(t)
	clone := w.Clone()
	for folder, place := range map[string]string{".": login + ":2:1: error", "src": "login.ts:2:1: error"} {
		script := `cd "$1" && "$2" review --format rdjson 2>/dev/null | "$3" -f=rdjson -diff='git diff origin/main' -fail-level=error`
		run := w.Spawn(clone, rig.Vars{"OPENAI_BASE_URL": w.Model.URL()}, "sh", "-c", script, "sh", folder, tool(t, "council-action"), tool(t, "reviewdog"))
		expect(t, run.Wait(), 1, place)
	}
}

// forge is the stand-in with two routes as reviewdog needs them. It returns its URL, and the comments of each review.
func forge(t *testing.T, github *standin.GitHub) (string, <-chan []standin.Comment) {
	t.Helper()
	target, err := url.Parse(github.URL)
	rig.Must(t, err)
	mux := http.NewServeMux()
	repository := standin.APIPath + "/repos/" + standin.Repository
	reviews := make(chan []standin.Comment, 10)
	mux.Handle("/", httputil.NewSingleHostReverseProxy(target))
	mux.HandleFunc("GET "+repository, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"html_url": %q}`, github.URL+"/"+standin.Repository)
	})
	mux.HandleFunc("POST "+repository+"/pulls/{number}/reviews", func(_ http.ResponseWriter, r *http.Request) {
		var review struct{ Comments []standin.Comment }
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			t.Error(err)
		}
		reviews <- review.Comments
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL, reviews
}

func TestReviewdogPostsOurSuggestion(t *testing.T) {
	t.Parallel()
	w := world(t)
	found := expect(t, w.CLI(w.Clone(), nil, "review", "--format", "rdjson", "--base-url", w.Model.URL()), 1)
	api, reviews := forge(t, w.GitHub)
	checkout, env := w.Prepare(rig.Job{Env: rig.Vars{
		"GITHUB_ACTIONS": "true", "GITHUB_API": api + standin.APIPath + "/", "REVIEWDOG_GITHUB_API_TOKEN": standin.Token, rig.Stdin: found.Stdout,
	}})
	run := expect(t, w.Spawn(checkout, env, tool(t, "reviewdog"), "-f=rdjson", "-reporter=github-pr-review").Wait(), 0)
	if len(reviews) != 1 {
		t.Fatalf("reviewdog posted %d reviews:\n%s", len(reviews), run.Log)
	}
	c := (<-reviews)[0]
	if c.Path != login || c.StartLine != 2 || c.Line != 3 || !strings.Contains(c.Body, "```suggestion\n"+mended+"\n```") || strings.Contains(c.Body, "@octocat") {
		t.Errorf("reviewdog posted %+v", c)
	}
}

// hookRepository is this project as pre-commit would clone it, uncommitted edits included.
func hookRepository(t *testing.T) (dir, commit string) {
	t.Helper()
	project, err := filepath.Abs(root)
	rig.Must(t, err)
	repo := rig.NewRepo(t)
	repo.Git("--work-tree", project, "add", "--all")
	repo.Git("commit", "--quiet", "--message", "Snapshot")
	return repo.Dir, repo.Git("rev-parse", "HEAD")
}

// offlineGo lets pre-commit build from the modules that are already here.
func offlineGo(t *testing.T) rig.Vars {
	t.Helper()
	out, err := exec.Command("go", "env", "GOROOT", "GOMODCACHE", "GOCACHE").Output()
	rig.Must(t, err)
	paths := strings.Split(string(out), "\n")
	return rig.Vars{
		"PATH": paths[0] + "/bin:" + os.Getenv("PATH"), "GOMODCACHE": paths[1], "GOCACHE": paths[2],
		"GOPROXY": "off", "GOTOOLCHAIN": "local",
	}
}

func TestTheHooksUnderPreCommit(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("pre-commit"); err != nil {
		t.Fatal("there is no pre-commit on PATH: .ci/run installs it in .tools/conda/bin")
	}
	hooks, revision := hookRepository(t)
	for _, id := range []string{"council-action", "council-action-system"} {
		t.Run(id, func(t *testing.T) {
			w, env := world(t), offlineGo(t)
			env["OPENAI_BASE_URL"] = w.Model.URL()
			if id == "council-action-system" {
				env["PATH"] += ":" + filepath.Dir(tool(t, "council-action"))
			}
			repo := rig.NewRepo(t)
			commit := func(args ...string) *rig.Run {
				return w.Spawn(repo, env, "git", append([]string{"-c", "user.name=rig", "-c", "user.email=rig@example.com", "commit", "-m", "Change"}, args...)...).Wait()
			}
			repo.Write(rig.Files{login: "start();\n", ".pre-commit-config.yaml": fmt.Sprintf("repos: [{repo: %q, rev: %q, hooks: [{id: %s}]}]\n", hooks, revision, id)})
			repo.Git("add", ".")
			expect(t, w.Spawn(repo, env, "pre-commit", "install").Wait(), 0)
			expect(t, commit(), 0, "2 of 2 files fully reviewed")

			repo.Write(rig.Files{login: "start();\n" + bug})
			expect(t, commit("--all"), 1, "Blocked by 1 finding")

			w.Model.Follow(func(standin.Request) standin.Reply { return standin.Refuse(401, "invalid_api_key", "Bad key.") })
			repo.Write(rig.Files{login: "start();\n" + mended + "\n"})
			expect(t, commit("--all"), 1, "codex_auth_expired")
		})
	}
}
