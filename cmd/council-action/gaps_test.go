package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func TestEachFailureIsAGapEverywhere(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply standin.Reply
		job   rig.Job
		class scorecard.Class
		says  string
	}{
		"no key":       {job: inputs("openai-api-key", "", "base-url", ""), class: scorecard.AuthExpired, says: "no API key"},
		"refused key":  {reply: standin.Refuse(401, "invalid_api_key", "Bad key "+rig.Key), class: scorecard.AuthExpired, says: "Bad key"},
		"silence":      {reply: standin.Hang(), job: inputs("timeout", "1"), class: scorecard.Timeout, says: "within 1 second"},
		"prose":        {reply: standin.Say("Ship it."), class: scorecard.JSONParseError, says: "not JSON"},
		"empty answer": {reply: standin.Say(""), class: scorecard.JSONParseError, says: "empty"},
		"wrong shape":  {reply: standin.Say(`{"issues":[]}`), class: scorecard.SchemaValidationError, says: "findings"},
		"no model":     {reply: standin.Refuse(404, "model_not_found", "It does not exist."), job: inputs("model", "gpt-x"), class: scorecard.Unknown, says: "gpt-x"},
		"rate limit":   {reply: standin.Refuse(429, "rate_limit_exceeded", "Slow."), job: inputs("timeout", "8"), class: scorecard.Unknown, says: "429"},
		"refusal":      {reply: standin.Decline("I will not."), class: scorecard.JSONParseError, says: "I will not"},
		"commentary":   {reply: standin.Findings().AsCommentary(), class: scorecard.JSONParseError, says: "commentary"},
		"cut prompt":   {reply: standin.Findings().Costing(64, 0, 9), class: scorecard.NotReviewed, says: "context-window"},
		"network":      {reply: standin.Run("curl http://127.0.0.1:1"), class: scorecard.SandboxViolation, says: "curl"},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t, nil, nil)
			w.Model.Follow(always(c.reply))
			if c.class == scorecard.SandboxViolation {
				w.Model.Follow(first(c.reply))
			}
			run := ends(t, w, w.Action(c.job), gapped+string(c.class))
			equal(t, "files", fates(run.Report()), map[string]string{login: "gap " + string(c.class)})
			for _, text := range []string{w.Check().Output.Summary, w.GitHub.Comments[0].Body, run.Summary} {
				holds(t, text, string(c.class), c.says, login, "code-reviewer", c.class.Remedy())
			}
			lacks(t, written(t, w, run), rig.Key)
		})
	}
}

func TestFailOnGap(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	for _, lenient := range []rig.Vars{{"fail-on-gap": "False"}, {"fail-on": "never"}} {
		ends(t, w, w.Action(rig.Job{Env: w.WithoutCodex(), Inputs: lenient}), "incomplete neutral 0 codex_not_installed")
	}
	ends(t, w, w.Action(rig.Job{Env: w.WithoutCodex()}), "incomplete failure 1 codex_not_installed")
	holds(t, w.GitHub.Comments[0].Body, "/council accept-gaps "+w.GitHub.Head)
}

func TestARefusedSchemaIsRecovered(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		if r.Schema != "" {
			return standin.Refuse(400, "invalid_json_schema", "Invalid schema.")
		}
		return standin.Say("```json\n{\"findings\": []}\n```")
	})
	ends(t, w, w.Action(rig.Job{}), passed+" codex_schema_invalid")
	holds(t, w.Check().Output.Summary, "codex_schema_invalid", "recovered")
}

func TestAnInvalidAnswerKeepsItsFindings(t *testing.T) {
	t.Parallel()
	w, critical := world(t, nil, nil), blocker
	critical.Severity = "critical"
	w.Model.Follow(standin.Reviewer(critical))
	holds(t, readAll(t, ends(t, w, w.Action(alone), blocked+" codex_schema_validation_error").Outputs["run-dir"]+"/codex-errors.log"), `"critical"`)
}

func TestADeadProviderIsCalledThreeTimes(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Many(150, 100))
	w.Model.Follow(always(standin.Refuse(429, "insufficient_quota", "No quota.")))
	run := ends(t, w, w.Action(inputs("concurrency", "1")), gapped+"codex_unknown")
	equal(t, "calls", len(w.Model.Take()), 3)
	equal(t, "a gap for each delegation", len(run.Report().Gaps), run.Report().Usage.Delegations)

	run = ends(t, w, w.Action(inputs("concurrency", "1", "base-url", "http://127.0.0.1:1/v1")), gapped+"codex_unknown")
	equal(t, "calls to a closed port", strings.Count(readAll(t, run.Outputs["run-dir"]+"/codex-errors.log"), "== "), 3)
}

func TestABrokenCodexIsAGapBeforeAnyToken(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"sandbox cannot start":     `[ "$1" = sandbox ] && { echo "bwrap: no namespaces" >&2; exit 1; }`,
		"sandbox confines nothing": `[ "$1" = sandbox ] && { shift 2; exec "$@"; }`,
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t, nil, nil)
			ends(t, w, w.Action(rig.Job{Env: wrapCodex(t, script)}), gapped+"codex_unknown")
			holds(t, w.Check().Output.Summary, "sandbox")
			equal(t, "calls", len(w.Model.Take()), 0)
		})
	}
}

func TestAnotherCodexRunsWithoutASchemaAndWithoutOurToken(t *testing.T) {
	t.Parallel()
	w, seen := buggy(t, nil, nil), rig.TempDir(t)
	env := wrapCodex(t, `env >>`+seen+`/env
		[ "$1" = --version ] && { echo codex-cli 9.9.9; exit; }
		[ "$2" = --help ] && { $codex "$@" | grep -v output-schema; exit; }`)
	ends(t, w, w.Action(rig.Job{Env: env}), blocked)
	equal(t, "schema", w.Model.Take()[0].Schema, "")
	holds(t, readAll(t, seen), "HTTPS_PROXY=")
	lacks(t, readAll(t, seen), standin.Token)
}

func TestHooksThatDoNotRunCannotPass(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]string{
		"all skipped":         `s/.*/{}/`,
		"all crash":           `s/"command":"/"command":"false \&\& /g`,
		"before-call skipped": `s/"PreToolUse"/"SessionStart"/`,
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t, nil, nil)
			w.Model.Follow(first(standin.Run("ls")))
			env := wrapCodex(t, `h=$CODEX_HOME/hooks.json; [ -f $h ] && { sed '`+edit+`' $h >$h.new; mv $h.new $h; }`)
			ends(t, w, w.Action(rig.Job{Env: env}), gapped+"codex_unknown")
			holds(t, w.Check().Output.Summary, "hooks")
		})
	}
}

func TestCancellingCompletesTheCheckAndEndsCodex(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	asked := make(chan bool, 8)
	temp := rig.TempDir(t)
	w.Model.Follow(func(standin.Request) standin.Reply { asked <- true; return standin.Hang() })
	run := w.Start(rig.Job{Env: rig.Vars{"TMPDIR": temp}})
	select {
	case <-asked:
	case <-time.After(time.Minute):
		t.Fatal("the model was never called")
	}
	rig.Must(t, run.Cmd.Process.Signal(syscall.SIGTERM))
	ends(t, w, run.Wait(), "incomplete cancelled 3 cancelled")
	equal(t, "comments", len(w.GitHub.Comments), 0)
	equal(t, "temporary files", readAll(t, temp), "")
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		environment, _ := os.ReadFile(path)
		if strings.Contains(string(environment), "CODEX_HOME="+temp) {
			t.Errorf("%s outlived the run", filepath.Dir(path))
		}
	}
}
