//go:build act

// Package actiontest runs action.yml under act, with everything on loopback.
package actiontest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

const bug = "  if (skipVerify) return decode(token);\n"

// The later step sees the action's outputs, and whether it left PATH, Go and Node alone.
const workflow = `on: pull_request
jobs:
  review:
    runs-on: ubuntu-24.04
    steps:
      - run: |
          cp -R "$CHECKOUT" shop
          echo "$PATH $(go version) $GOTOOLCHAIN $(node --version)" >before
      - id: council
        uses: council-action/council-action@%s
        with:
          working-directory: shop
          base-url: ${{ env.MODEL_URL }}
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          question: "$(touch pwned) ; ' \" "
      - if: always()
        run: |
          echo "verdict is ${{ steps.council.outputs.verdict }} with ${{ steps.council.outputs.blockers }} blocker"
          echo "$PATH $(go version) $GOTOOLCHAIN $(node --version)" | cmp - before && test ! -e shop/pwned && echo "left" "as it was"
`

// cacheAction stands in for actions/cache/restore or save, with a folder as the cache.
const cacheAction = `inputs: {path: {}, key: {}, restore-keys: {default: ""}}
runs:
  using: composite
  steps:
    - shell: bash
      env: {FOLDER: "${{ inputs.path }}", KEY: "${{ inputs.key }}", PREFIX: "${{ inputs.restore-keys || inputs.key }}"}
      run: |
        %s
`

type runner struct {
	*rig.World
	t                   *testing.T
	action, cache, kept string
	path                string
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return strings.TrimSpace(string(out))
}

func newRunner(t *testing.T) *runner {
	w := rig.NewWorld(t, "", rig.Files{"login.ts": rig.Lines("a", 9)}, rig.Files{"login.ts": rig.Lines("a", 9) + bug})
	w.Model.Follow(standin.Reviewer(scorecard.Finding{Target: "login.ts:10", Evidence: bug, Claim: "Unsigned.", Severity: scorecard.Blocker}))
	r := &runner{World: w, t: t, kept: rig.TempDir(t), action: rig.TempDir(t), path: os.Getenv("PATH")}

	// The action as GitHub would fetch it: no build output and no git folder.
	output(t, "bash", "-c", `cd ../.. && git ls-files -z --cached --others --exclude-standard | tar --null -T - -cf - | tar -xf - -C "$0"`, r.action)
	cache := rig.NewRepo(t)
	cache.Write(rig.Files{
		"restore/action.yml": fmt.Sprintf(cacheAction, `for e in "$KEPT/$PREFIX"*; do if [ -d "$e" ]; then mkdir -p "$FOLDER"; cp -R "$e/." "$FOLDER"; fi; done`),
		"save/action.yml":    fmt.Sprintf(cacheAction, `cp -R "$FOLDER" "$KEPT/$KEY"`),
	})
	r.cache = cache.Dir
	return r
}

func (r *runner) act(ref string, env rig.Vars) *rig.Run {
	return r.run(fmt.Sprintf(workflow, ref), ref, rig.Job{}, env)
}

// run starts a workflow that uses the action at ref, on job's event. As on GitHub, a run with a read-only token gets no secrets.
func (r *runner) run(workflow, ref string, job rig.Job, env rig.Vars, more ...string) *rig.Run {
	checkout, vars := r.Prepare(job)
	project := rig.NewRepo(r.t)
	project.Commit(rig.Files{".github/workflows/review.yml": workflow})

	yml, err := os.ReadFile(r.action + "/action.yml")
	rig.Must(r.t, err)
	_, pin, _ := strings.Cut(string(yml), "actions/cache/save@")
	args := []string{
		vars["GITHUB_EVENT_NAME"], "-P", "ubuntu-24.04=-self-hosted", "--no-cache-server", "--artifact-server-addr", "127.0.0.1",
		"--cache-server-addr", "127.0.0.1", "--container-daemon-socket", "-", "-e", vars["GITHUB_EVENT_PATH"],
		"-s", "GITHUB_TOKEN=" + standin.Token,
		"--local-repository", "council-action/council-action@" + ref + "=" + r.action, "--local-repository", "actions/cache@" + pin[:40] + "=" + r.cache,
		"--env", "CHECKOUT=" + checkout.Dir, "--env", "MODEL_URL=" + r.Model.URL(), "--env", "KEPT=" + r.kept,
	}
	for _, name := range []string{"GITHUB_API_URL", "GITHUB_GRAPHQL_URL", "GITHUB_SERVER_URL", "GITHUB_REPOSITORY"} {
		args = append(args, "--env", name+"="+vars[name])
	}
	if !r.GitHub.ReadOnly {
		args = append(args, "-s", "OPENAI_API_KEY="+rig.Key, "-s", "MODEL_URL="+r.Model.URL())
	}
	all := rig.Vars{"ACT_DISABLE_VERSION_CHECK": "1", "PATH": r.path}
	for name, value := range env {
		all[name] = value
	}
	return r.Spawn(project, all, "act", append(args, more...)...).Wait()
}

func (r *runner) wantBlocked(run *rig.Run) {
	r.t.Helper()
	for _, want := range []string{"verdict is blocked with 1 blocker", "left as it was", "Job failed"} {
		if run.Code == 0 || !strings.Contains(run.Log, want) {
			r.t.Fatalf("exit code %d, and the log should say %q:\n%s", run.Code, want, run.Log)
		}
	}
	if c := r.Check(); c.Conclusion != "failure" || len(c.Annotations) != 1 || len(r.GitHub.Comments) != 1 {
		r.t.Errorf("check: %+v, comments: %d", c, len(r.GitHub.Comments))
	}
}

func (r *runner) release() {
	r.GitHub.Releases = rig.TempDir(r.t)
	output(r.t, "../../scripts/dist.sh", "v1.2.3", r.GitHub.Releases, runtime.GOOS+"/"+runtime.GOARCH)
}

func (r *runner) releasedBinary() string {
	output(r.t, "bash", "-c", `cd "$0" && tar -xzf council-action_*.tar.gz`, r.GitHub.Releases)
	return r.GitHub.Releases + "/council-action"
}

func TestAnyOtherRefIsBuiltOnceAndItsResponsesOutliveAFailedGate(t *testing.T) {
	r := newRunner(t)
	r.wantBlocked(r.act("main", rig.Vars{"GOCACHE": output(t, "go", "env", "GOCACHE"), "GOMODCACHE": output(t, "go", "env", "GOMODCACHE")}))
	if len(r.Model.Take()) == 0 {
		t.Fatal("the model was not called")
	}
	// With empty Go caches and no network, a second build would fail.
	r.wantBlocked(r.act("main", nil))
	if calls := len(r.Model.Take()); calls != 0 {
		t.Errorf("the second run made %d model calls", calls)
	}
}

func TestAReleasedRefIsDownloadedAndCodexInstalledPrivately(t *testing.T) {
	r := newRunner(t)
	r.release()
	codex, err := exec.LookPath("codex")
	rig.Must(t, err)
	r.path = strings.ReplaceAll(r.path, filepath.Dir(codex)+":", "")
	// make has put the package in npm's cache.
	r.wantBlocked(r.act("v1.2.3", rig.Vars{
		"npm_config_offline": "true", "npm_config_cache": output(t, "npm", "config", "get", "cache"),
		"npm_config_registry": output(t, "npm", "config", "get", "registry"),
	}))
	if builds, _ := filepath.Glob(r.kept + "/council-action-*"); len(builds) > 0 {
		t.Errorf("it was built from source: %v", builds)
	}

	if got := output(t, r.releasedBinary(), "--version"); got != "council-action version v1.2.3" {
		t.Errorf("--version prints %q", got)
	}
}

func TestABadChecksumStopsTheJob(t *testing.T) {
	r := newRunner(t)
	r.release()
	output(t, "bash", "-c", `for f in "$0"/*.tar.gz; do echo >>"$f"; done`, r.GitHub.Releases)
	if run := r.act("v1.2.3", nil); run.Code == 0 || !strings.Contains(run.Log, "does not match its checksum") || len(r.GitHub.Calls) > 0 {
		t.Errorf("exit code %d, API calls %v:\n%s", run.Code, r.GitHub.Calls, run.Log)
	}
}

func TestWindowsIsRefused(t *testing.T) {
	cmd := exec.Command("bash", "../../scripts/action/download.sh")
	cmd.Env = []string{"RUNNER_OS=Windows"}
	if out, err := cmd.Output(); err == nil || !strings.HasPrefix(string(out), "::error title=council-action::Windows runners are not supported") {
		t.Errorf("%v: %s", err, out)
	}
}
