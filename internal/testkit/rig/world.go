package rig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/standin"
)

// Key is the model's key in every run that is not given another.
const Key = "sk-aStandInKeyAndNoSecret"

// World is a repository with one pull request, from the branch topic to main.
type World struct {
	Origin *Repo
	GitHub *standin.GitHub
	Model  *standin.Model
	// Merge is the pull request's test merge commit.
	Merge string
	Home  string

	t      T
	binary string
}

// NewWorld commits base to main, and opens a pull request with head.
func NewWorld(t T, binary string, base, head Files) *World {
	t.Helper()
	w := newWorld(t, binary)
	w.Origin.Commit(base)
	w.Origin.Git("checkout", "--quiet", "-b", "topic")
	w.Push(head)
	return w
}

// NeedCodex leaves a test out of `go test -short`. In any other run, a missing Codex fails it.
func NeedCodex(t T) {
	t.Helper()
	if test, isTest := t.(testing.TB); isTest && testing.Short() {
		test.Skip("it runs Codex")
	}
	if _, err := exec.LookPath("codex"); err != nil {
		t.Fatalf("there is no codex on PATH: run this through make, which installs it")
	}
}

func newWorld(t T, binary string) *World {
	t.Helper()
	NeedCodex(t)
	binary, err := filepath.Abs(binary)
	Must(t, err)
	w := &World{Origin: NewRepo(t), Model: standin.NewModel(), Home: TempDir(t), t: t, binary: binary}
	w.GitHub = standin.NewGitHub(filepath.Join(w.Origin.Dir, ".git"))
	t.Cleanup(w.Model.Close)
	t.Cleanup(w.GitHub.Close)
	w.Origin.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	w.Origin.Git("config", "uploadpack.allowFilter", "true")
	return w
}

// Push adds a commit to the pull request.
func (w *World) Push(files Files) {
	w.GitHub.Head = w.Origin.Commit(files)
	w.refresh()
}

// Land adds a commit to main.
func (w *World) Land(files Files) {
	w.Origin.Git("checkout", "--quiet", "main")
	w.Origin.Commit(files)
	w.Origin.Git("checkout", "--quiet", "topic")
	w.refresh()
}

func (w *World) refresh() {
	g, git := w.GitHub, w.Origin.Git
	g.Base = git("rev-parse", "main")
	w.Merge = git("commit-tree", git("merge-tree", "--write-tree", g.Base, g.Head), "-p", g.Base, "-p", g.Head, "-m", "Merge")
	git("update-ref", "refs/pull/"+w.Merge, w.Merge)
}

// Checkout is what actions/checkout leaves: one commit, with its credentials stored.
func (w *World) Checkout(sha string, fetchOptions ...string) *Repo {
	r := w.Fetched(sha, fetchOptions...)
	r.Git("checkout", "--quiet", "--detach", sha)
	return r
}

// Fetched is Checkout before any file is checked out.
func (w *World) Fetched(sha string, fetchOptions ...string) *Repo {
	r := NewRepo(w.t)
	r.Git("remote", "add", "origin", w.GitHub.URL+"/"+standin.Repository)
	r.Git("config", "http."+w.GitHub.URL+"/.extraheader", "AUTHORIZATION: "+standin.GitAuthorization())
	r.Git(append(append([]string{"fetch", "--quiet", "--depth=1"}, fetchOptions...), "origin", "+"+sha+":refs/remotes/pull/merge")...)
	return r
}

// Clone is a developer's clone, on the branch topic.
func (w *World) Clone() *Repo {
	r := &Repo{w.t, TempDir(w.t)}
	r.Git("clone", "--quiet", "--branch", "topic", w.Origin.Dir, ".")
	r.Git("remote", "set-head", "origin", "main")
	return r
}

// Vars holds inputs or environment variables.
type Vars map[string]string

// Job is a run of the action. The zero Job reviews the pull request.
type Job struct {
	Event string
	// Payload holds the event's own JSON members, without braces.
	Payload string
	// SHA is the commit that the workflow runs on, and Checkout replaces the usual checkout of it.
	SHA         string
	Checkout    *Repo
	Inputs, Env Vars
}

// Commented is the job that a new comment sets off. It has neither Codex nor a key.
func (w *World) Commented(c *standin.Comment) Job {
	text, err := json.Marshal(c)
	Must(w.t, err)
	job := Job{Event: "pull_request_review_comment", Payload: `"pull_request":` + w.GitHub.PullJSON(), Inputs: Vars{"openai-api-key": ""}, Env: w.WithoutCodex()}
	if c.Path == "" {
		job.Event, job.Payload = "issue_comment", fmt.Sprintf(`"issue":{"number":%d,"state":%q,"pull_request":{}}`, standin.PullNumber, w.GitHub.State)
	}
	job.Payload += `,"action":"created","comment":` + string(text)
	return job
}

// Keyless runs a job as a fork's own: with no key, and a token that can only read. It is recorded as a new run of council.yml.
func (w *World) Keyless(job Job) *Run {
	g, id := w.GitHub, int64(len(w.GitHub.Runs)+1)
	for _, earlier := range g.Runs {
		earlier.Status = "completed"
	}
	g.Runs[id] = &standin.WorkflowRun{Status: "completed", Event: "pull_request", Head: g.Head, Path: ".github/workflows/council.yml"}
	inputs := Vars{"openai-api-key": "", "base-url": ""}
	maps.Copy(inputs, job.Inputs)
	job.Inputs = inputs
	g.ReadOnly = true
	defer func() { g.ReadOnly = false }()
	return w.Action(job)
}

// Queue is the job of the pull request's merge group.
func (w *World) Queue() Job {
	return Job{Event: "merge_group", SHA: w.Merge, Inputs: Vars{}, Payload: fmt.Sprintf(
		`"merge_group":{"base_sha":%q,"head_sha":%q,"head_ref":"refs/heads/gh-readonly-queue/main/pr-%d-%[1]s"}`, w.GitHub.Base, w.Merge, standin.PullNumber)}
}

// Environ is the least environment that works. Its proxy is a closed loopback
// port, so that a program's default address leads nowhere.
func (w *World) Environ(more Vars) (env []string) {
	vars := Vars{
		"PATH": os.Getenv("PATH"), "HOME": w.Home, "LANG": "C.UTF-8",
		"HTTPS_PROXY": "http://127.0.0.1:1", "HTTP_PROXY": "http://127.0.0.1:1", "NO_PROXY": "127.0.0.1",
	}
	if dir := os.Getenv("GOCOVERDIR"); dir != "" {
		vars["GOCOVERDIR"] = dir
	}
	maps.Copy(vars, more)
	for name, value := range vars {
		env = append(env, name+"="+value)
	}
	return env
}

// WithoutCodex is a PATH that has only git.
func (w *World) WithoutCodex() Vars {
	dir := TempDir(w.t)
	git, err := exec.LookPath("git")
	Must(w.t, err)
	Must(w.t, os.Symlink(git, filepath.Join(dir, "git")))
	return Vars{"PATH": dir}
}

// Prepare returns the checkout and the variables that a runner would have for job.
func (w *World) Prepare(job Job) (*Repo, Vars) {
	event := cmp.Or(job.Event, "pull_request")
	sha := cmp.Or(job.SHA, w.GitHub.Base)
	ref := "refs/heads/main"
	if event == "pull_request" {
		sha, ref = cmp.Or(job.SHA, w.Merge), fmt.Sprintf("refs/pull/%d/merge", standin.PullNumber)
	}
	if strings.HasPrefix(event, "pull_request") && job.Payload == "" {
		job.Payload = `"pull_request":` + w.GitHub.PullJSON()
	}
	temp := TempDir(w.t)
	payload := "{" + cmp.Or(job.Payload, `"inputs":{}`) + `,"repository":` + standin.RepositoryJSON + "}"
	Must(w.t, os.WriteFile(temp+"/event.json", []byte(payload), 0o644))
	vars := Vars{
		"GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": temp + "/event.json", "GITHUB_SHA": sha, "GITHUB_REF": ref,
		"GITHUB_REPOSITORY": standin.Repository, "GITHUB_RUN_ID": "1", "GITHUB_SERVER_URL": w.GitHub.URL,
		"GITHUB_API_URL": w.GitHub.URL + standin.APIPath, "GITHUB_GRAPHQL_URL": w.GitHub.URL + "/api/graphql",
		"GITHUB_OUTPUT": temp + "/output", "GITHUB_STEP_SUMMARY": temp + "/summary",
		"INPUT_GITHUB_TOKEN": standin.Token, "INPUT_OPENAI_API_KEY": Key, "INPUT_BASE_URL": w.Model.URL(), "INPUT_CACHE_DIR": "none",
	}
	for name, value := range job.Inputs {
		vars["INPUT_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))] = value
	}
	maps.Copy(vars, job.Env)
	if job.Checkout == nil {
		job.Checkout = w.Checkout(sha)
	}
	return job.Checkout, vars
}

// Start begins a job.
func (w *World) Start(job Job) *Run {
	checkout, vars := w.Prepare(job)
	return w.Spawn(checkout, vars, w.binary, "action")
}

// Action runs a job to its end.
func (w *World) Action(job Job) *Run { return w.Start(job).Wait() }

// CLI runs a command in a checkout.
func (w *World) CLI(checkout *Repo, env Vars, args ...string) *Run {
	return w.Spawn(checkout, env, w.binary, args...).Wait()
}

// Check returns the newest check run.
func (w *World) Check() *standin.Check {
	w.t.Helper()
	if len(w.GitHub.Checks) == 0 {
		w.t.Fatalf("no check run was created")
	}
	return w.GitHub.Checks[len(w.GitHub.Checks)-1]
}
