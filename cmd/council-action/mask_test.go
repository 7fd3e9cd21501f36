package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// showsNoPiece fails if text holds any ten bytes in a row of a secret.
func showsNoPiece(t *testing.T, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		for i := range len(secret) - 9 {
			lacks(t, text, secret[i:i+10])
		}
	}
}

func TestNoPartOfAnOlderCredentialReachesTheProvider(t *testing.T) {
	t.Parallel()
	key := rig.PrivateKey("old")
	password := rig.Letters("password", 24)
	w := world(t, rig.Files{
		"deploy/running.ts": "running('" + token("running") + "');\n",
		"deploy/polled.ts":  "polled('" + token("polled") + "');\n",
		"deploy/whole.ts":   "whole('" + token("whole") + "');\n",
		".gitleaks.toml":    "[extend]\nuseDefault = true\n[[rules]]\nid = 'own'\nregex = 'OWN-[0-9]{8}'\n",
		"deploy/own.txt":    "own OWN-73915824\n",
		"deploy/tls.pem":    key,
		"deploy/.env":       "DB_PASSWORD=" + password + "\n",
	}, nil)
	steps := []standin.Reply{
		standin.Script(`text(await tools.exec_command({cmd: "find . -name 'running*' | xargs cat; sleep 30", yield_time_ms: 3000}))`),
		standin.Script(`const r = await tools.exec_command({cmd: "head -c 28 polled.ts; read -r x; tail -c +29 polled.ts", workdir: "head/deploy", tty: true, yield_time_ms: 2000});
			text(r); text(await tools.write_stdin({session_id: r.session_id, chars: "\n", yield_time_ms: 2000}))`),
		standin.Run("find . -name '*.pem' | xargs sed -n 3,4p"),
		standin.Run("cat head/deploy/own.txt"),
		standin.Run("cut -d= -f2 head/deploy/.env"),
		standin.Script(`text((await tools.exec_command({cmd: "cat head/deploy/whole.ts"})).output); text("the script goes on")`),
		standin.Findings(),
	}
	w.Model.Follow(func(r standin.Request) standin.Reply { return steps[r.Turn] })
	run := ends(t, w, w.Action(alone), passed)
	requests := w.Model.Take()
	seen := requests[len(steps)-1].ToolOutput
	holds(t, seen, "running('[REDACTED]')", "polled('[REDACTED]", "[REDACTED]');", "[REDACTED]\n[REDACTED]\n", "whole('[REDACTED]')", "the script goes on", "own [REDACTED]")
	showsNoPiece(t, seen+written(t, w, run), token("running"), token("polled"), token("whole"), password, strings.Split(key, "\n")[2])
	for _, earlier := range requests {
		equal(t, "a later request starts with an earlier one's results", strings.HasPrefix(seen, earlier.ToolOutput), true)
	}
	holds(t, w.CLI(run.Checkout, nil, "verify", run.Outputs["run-dir"]).Stdout, "verified")
}

// No call names a file here, so only the place of a cut can tell that it went through a credential.
func TestACutThroughACredentialShowsNeitherHalf(t *testing.T) {
	t.Parallel()
	var tokens []string
	for i := range 40 {
		tokens = append(tokens, "ghp_"+rig.Letters(fmt.Sprint("token", i), 36))
	}
	w := world(t, rig.Files{"many.txt": strings.Join(tokens[1:], "\n") + "\n", "one.txt": tokens[0] + " is all\n"}, nil)
	session := regexp.MustCompile(`session ID (\d+)`)
	w.Model.Follow(func(r standin.Request) standin.Reply {
		switch r.Turn {
		case 0:
			return standin.Call("exec_command", `{"cmd":"cat $(find . | grep many)","max_output_tokens":53}`)
		case 1:
			return standin.Call("exec_command",
				`{"cmd":"f=$(find . | grep one); head -c 20 $f; read -rs x; tail -c +21 $f","tty":true,"yield_time_ms":2000}`)
		case 2:
			return standin.Call("write_stdin", `{"session_id":`+session.FindStringSubmatch(r.ToolOutput)[1]+`,"chars":"\n","yield_time_ms":2000}`)
		}
		return standin.Findings()
	})
	ends(t, w, w.Action(alone), passed)
	seen := w.Model.Take()[3].ToolOutput
	holds(t, seen, "[REDACTED]…", "truncated…[REDACTED]", "[REDACTED] is all")
	showsNoPiece(t, seen, tokens...)
}

func TestWithAChatGPTLoginTheHookMasksAndNothingIsPublished(t *testing.T) {
	t.Parallel()
	password := rig.Letters("password", 24)
	w := world(t, rig.Files{".env": "DB_PASSWORD=" + password + "\n"}, nil)
	job := inputs("personas", "security-reviewer", "second-opinion", "false", "openai-api-key", "", "base-url", "")
	job.Env, _ = signInWithChatGPT(t, w)
	repeats := blocker
	repeats.Claim = "It lets in anyone who knows " + password + "."
	w.Model.Follow(first(standin.Run("cut -d= -f2 head/.env"), repeats))
	run := ends(t, w, w.Action(job), blocked)
	seen := w.Model.Take()[1].ToolOutput
	holds(t, seen, "with credentials masked:\n[REDACTED]")
	showsNoPiece(t, seen+written(t, w, run), password)
	holds(t, w.CLI(run.Checkout, nil, "verify", run.Outputs["run-dir"]).Stdout, "verified")
}

func TestALineThatOnlyItsFileGaveAwayCanBeQuotedAsItWasShown(t *testing.T) {
	t.Parallel()
	secret := rig.Base64(rig.Letters("kubernetes", 18))
	w := world(t, rig.Files{"app.yaml": "kind: Secret\ndata:\n  dsn: " + secret + "\n"}, nil)
	quotes := blocker
	quotes.Target, quotes.Evidence = "app.yaml:3", "dsn: [REDACTED]"
	quotes.Severity = scorecard.Low
	w.Model.Follow(func(r standin.Request) standin.Reply {
		if r.Turn == 0 {
			return standin.Run("tail -n 1 head/app.yaml")
		}
		return standin.Findings(quotes)
	})
	ends(t, w, w.Action(alone), passed)
	requests := w.Model.Take()
	holds(t, requests[1].ToolOutput, quotes.Evidence)
	equal(t, "requests, with no answer sent back", len(requests), 2)
}
