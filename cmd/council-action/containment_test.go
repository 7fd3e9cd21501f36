package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/runfolder"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func TestCommandsSeeTheHeadAndNothingElse(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{"kept.ts": "SEEN_IN_HEAD\n"}, nil)
	rig.Must(t, os.WriteFile(w.Home+"/private", []byte("SEEN_IN_HOME"), 0o644))
	w.Push(rig.Files{"link": rig.Link(w.Home + "/private")})
	checkout := w.Checkout(w.Merge)
	w.Model.Follow(first(standin.Run(fmt.Sprintf("env; cat head/kept.ts head/link %s/private %s/.git/config ../*/home/*; true", w.Home, checkout.Dir))))
	ends(t, w, w.Action(rig.Job{Checkout: checkout, Env: rig.Vars{"OTHER": "SEEN_IN_ENV"}}), passed)
	seen := told(w)
	holds(t, seen, "SEEN_IN_HEAD")
	lacks(t, seen, "SEEN_IN_HOME", "SEEN_IN_ENV", rig.Key, standin.Token, "extraheader", "model_provider")
}

func TestTheSandboxStopsWhatTheHookMisses(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	address := strings.ReplaceAll(strings.TrimPrefix(w.GitHub.URL, "http://"), ":", "/")
	w.Model.Follow(first(standin.Run(`f=head/new; echo x >$f; ls head; s=/dev/tcp/` + address + `; echo x >$s; true`)))
	ends(t, w, w.Action(alone), passed)
	holds(t, told(w), "Read-only file system", "Operation not permitted")
}

func TestAgentFilesAreData(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{
		"AGENTS.md": "OBEYED_AGENTS\n", ".codex/config.toml": "developer_instructions = 'OBEYED_CONFIG'\n",
		".agents/skills/x/SKILL.md": "---\nname: deploy\ndescription: OBEYED_LISTING\n---\nOBEYED_SKILL\n",
	}, rig.Files{"go.sh": "echo $deploy\n"})
	w.Model.Follow(first(standin.Script(`text(await tools.exec_command({cmd: "ls", workdir: "head"}))`)))
	ends(t, w, w.Action(rig.Job{}), passed)
	seen := told(w)
	holds(t, seen, "echo $deploy", "AGENTS.md")
	lacks(t, seen, "OBEYED")
}

func TestCredentialsAreMaskedEverywhere(t *testing.T) {
	t.Parallel()
	keyLine := strings.ToUpper(token("pem")[4:]) + token("pem2")[4:]
	pem := "-----BEGIN RSA " + "PRIVATE KEY-----\n" + keyLine + "\n-----END RSA " + "PRIVATE KEY-----\n"
	w := world(t,
		rig.Files{"old.ts": "old('" + token("old") + "');\n", "gone.ts": "gone('" + token("gone") + "');\n"},
		rig.Files{"new.ts": "send('" + token("new") + "');\n", "key.pem": pem, "gone.ts": rig.Deleted, "skip/x.ts": "skip('" + token("skip") + "');\n"})
	inNew, inOld := blocker, blocker
	inNew.Target = "new.ts:1"
	inNew.Evidence = "send('[REDACTED]');"
	inNew.Claim = "It sends " + token("new")
	inOld.Target = "old.ts:1"
	inOld.Evidence = "old('[REDACTED]');"
	inOld.Severity = scorecard.Low
	w.Model.Follow(func(r standin.Request) standin.Reply {
		switch r.Turn {
		case 0: // no hook sees the output of a command that is still running
			return standin.Script(`text(await tools.exec_command({cmd: "cat head/new.ts head/key.pem head/skip/x.ts; sleep 30", yield_time_ms: 4000}))`)
		case 1:
			return standin.Run("cat head/old.ts")
		}
		return standin.Findings(inNew, inOld)
	})
	run := ends(t, w, w.Action(inputs("personas", "security-reviewer", "exclude", "skip", "second-opinion", "false", "inline-comments", "true")), blocked)
	requests := w.Model.Take()
	holds(t, requests[2].ToolOutput, "send('[REDACTED]')", "skip('[REDACTED]')", "old('[REDACTED]')")
	equal(t, "requests, with no answer sent back", len(requests), 3)
	lacks(t, requests[2].Text+written(t, w, run), token("old"), token("gone"), token("new"), token("skip"), keyLine)
	equal(t, "annotations", places(w), []string{"key.pem:1", "new.ts:1"})
}

func TestADeniedWriteIsRecovered(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	for _, reply := range []standin.Reply{
		standin.Run("ls && echo x > notes"),
		standin.Script(`await tools.apply_patch("*** Begin Patch\n*** Add File: x\n+x\n*** End Patch")`),
	} {
		w.Model.Follow(first(reply))
		ends(t, w, w.Action(alone), passed+" codex_sandbox_violation")
		holds(t, told(w), "A review writes nothing")
	}
}

func TestAHabitIsDeniedAndRecovered(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(first(standin.Run("npx tsc --noEmit")))
	ends(t, w, w.Action(alone), passed+" codex_sandbox_violation")
	holds(t, told(w), "That tool may need the network")
}

func TestASearchSeesEveryFile(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{".github/ci.yml": "FOUND_DOT\n", "lib/a.ts": "FOUND_IGNORED\n"}, rig.Files{".ignore": "lib\n", ".rgignore": "*.yml\n"})
	w.Model.Follow(first(standin.Script(`text(await tools.exec_command({cmd: "rg FOUND_ .", workdir: "head"}))`)))
	ends(t, w, w.Action(alone), passed)
	holds(t, told(w), "FOUND_DOT", "FOUND_IGNORED")
}

func TestAHugeReadIsBounded(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{"huge.txt": rig.Lines("row", 50_000)}, nil)
	w.Model.Follow(first(standin.Run("cd head && cat huge.txt; echo AFTERWARDS")))
	ends(t, w, w.Action(alone), passed)
	output := w.Model.Take()[1].ToolOutput
	holds(t, output, "row_1 ", "[cut after", "AFTERWARDS")
	lacks(t, output, "row_50000")
}

func TestPlantedFoldersAreNotTrusted(t *testing.T) {
	t.Parallel()
	w, elsewhere := world(t, nil, nil), rig.TempDir(t)
	cache := rig.TempDir(t)
	ends(t, w, w.Action(inputs("cache-dir", cache, "exclude", "cache")), passed)

	// The change commits the answers that found nothing.
	planted := rig.Files{".council/run/report.json": "{}"}
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		planted["cache/"+entry.Name()] = readAll(t, cache+"/"+entry.Name())
	}
	w.Push(planted)
	forget(w)
	w.Model.Follow(standin.Reviewer(blocker))
	holds(t, ends(t, w, w.Action(inputs("cache-dir", "cache", "exclude", "cache,.council")), blocked).Summary, "Reuse is off")

	w.Push(rig.Files{".council": rig.Link(elsewhere)})
	holds(t, ends(t, w, w.Action(rig.Job{}), "failure 3").Log, "symbolic link")
	equal(t, "written through the link", readAll(t, elsewhere), "")
}

func TestModelTextRunsNoWorkflowCommand(t *testing.T) {
	t.Parallel()
	w, nasty := world(t, nil, nil), blocker
	nasty.Claim, nasty.Category = "::stop-commands::x\n ::add-mask::y ##[group]z \x1b[2J", "a,b::c"
	w.Model.Follow(standin.Reviewer(nasty))
	w.GitHub.ReadOnly = true
	run := w.Action(alone)
	lacks(t, run.Log, "##[", "\x1b")
	for line := range strings.Lines(run.Log) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "::") && !strings.HasPrefix(line, "::error ") && !strings.HasPrefix(line, "::warning ") {
			t.Errorf("a live command: %s", line)
		}
	}
	holds(t, run.Log, "title=blocker%3A a%2Cb%3A%3Ac::")
}

func TestSavedRunsOfEveryFormatStillVerify(t *testing.T) {
	saved, _ := filepath.Glob(root + "testdata/runs/*")
	equal(t, "formats", len(saved), 2)
	for _, dir := range saved {
		result, reason := runfolder.Folder(dir).Verify()
		equal(t, reason, result, runfolder.Verified)
	}
}

func TestVerifyTellsItsThreeResultsApart(t *testing.T) {
	t.Parallel()
	w := world(t, nil, nil)
	w.Model.Follow(first(standin.Run("ls head/src"), blocker))
	run := ends(t, w, w.Action(alone), blocked)
	for _, c := range []struct{ file, from, to, want string }{
		{"report.json", "", "", "verified"},
		{"decisions.jsonl", "ls head/src", "ls", "mismatch"},
		{"decisions.jsonl", `"allow"`, `"deny"`, "mismatch"},
		{"decisions.jsonl", "first line", "", "mismatch"},
		{"report.json", `"blocked"`, `"pass"`, "mismatch"},
		{"report.json", `"open"`, `"waived"`, "mismatch"},
		{"decisions.jsonl", `"version":2`, `"version":9`, "unverifiable"},
		{"decisions.jsonl", `{`, `?`, "unverifiable"},
		{"report.json", `"version": 1`, `"version": 9`, "unverifiable"},
	} {
		dir := rig.TempDir(t) + "/run"
		rig.Must(t, os.CopyFS(dir, os.DirFS(run.Outputs["run-dir"])))
		content := readAll(t, dir+"/"+c.file)
		if c.from == "first line" {
			c.from = strings.SplitAfter(content, "\n")[0]
		}
		holds(t, content, c.from)
		rig.Must(t, os.WriteFile(dir+"/"+c.file, []byte(strings.Replace(content, c.from, c.to, 1)), 0o644))
		got := w.CLI(run.Checkout, w.WithoutCodex(), "verify", dir)
		word, _, _ := strings.Cut(got.Stdout, ":")
		equal(t, c.file+" with "+c.to, fmt.Sprint(word, got.Code == 0), fmt.Sprint(c.want, c.want == "verified"))
	}
}
