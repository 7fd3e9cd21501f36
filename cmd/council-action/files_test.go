package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// openSeverities maps the place of each open finding to its severity.
func openSeverities(run *rig.Run) map[string]scorecard.Severity {
	all := map[string]scorecard.Severity{}
	for _, f := range run.Report().Open() {
		all[fmt.Sprintf("%s:%d", f.Path, f.StartLine)] = f.Severity
	}
	return all
}

// readsEverything has the model print its files while the command still runs, which no hook masks.
var readsEverything = standin.Script(`text(await tools.exec_command({cmd: "grep -r '' head base; echo THE END; sleep 30", yield_time_ms: 4000}))`)

func notebookOf(t *testing.T, source, image string) string {
	t.Helper()
	content, err := json.MarshalIndent(json.RawMessage(fmt.Sprintf(
		`{"cells": [{"cell_type": "code", "outputs": [{"data": {"image/png": %q}}], "source": [%q]}], "nbformat": 4}`, image, source)), "", " ")
	rig.Must(t, err)
	return string(content) + "\n"
}

func TestOnlyANewCredentialOfAKnownIssuerBlocks(t *testing.T) {
	t.Parallel()
	stripe := "sk_" + "live_" + rig.Letters("stripe", 32)
	browser := "AI" + "za" + rig.Letters("browser", 35)
	password := rig.Letters("password", 12)
	hash, oldKey := token("hash")[4:]+"7c1e", rig.PrivateKey("old")
	inSecret, vendored := rig.Base64(rig.PrivateKey("secret")), rig.PrivateKey("vendored")
	w := world(t, rig.Files{
		"same.ts": "use('" + token("same") + "');\n", "from.ts": "a();\nuse('" + token("moved") + "');\n",
		"old.pem": oldKey, "stays.ts": "use('" + token("copied") + "');\n",
	}, rig.Files{
		"same.ts": "{\n  use(\"" + token("same") + "\");\n  use('" + token("beside") + "');\n}\n",
		"from.ts": "a();\n", "to.yaml": "a: " + rig.Base64(token("moved")) + "\nb: " + token("copied") + "\n",
		"old.pem": rig.Deleted, "keys.json": fmt.Sprintf("{\"old\": %q}\n", oldKey), "stays.ts": "use('" + token("copied") + "');\nmore();\n",
		"api.md":  `curl -H "Authorization: ` + `Bearer YOUR_TOKEN_HERE" /a` + "\nSourcegraph found " + hash + " for us.\n" + token("docs") + "\n",
		"maps.js": "load('" + browser + "');\nopen('postgres://app:" + password + "@db');\n",

		"vendor/tls/testdata/key.pem": vendored, "vendor/tls/client.go": "use(`" + token("vendor") + "`)\n",
		"tls.yaml": "data:\n  key: " + inSecret + "\nkind: " + "Secret\n", "sales.ipynb": notebookOf(t, `connect("`+stripe+"\")\n", ""),
	})
	w.Model.Follow(first(readsEverything))
	run := ends(t, w, w.Action(inputs("personas", "security-reviewer", "inline-comments", "true")), blocked)
	equal(t, "findings", openSeverities(run), map[string]scorecard.Severity{
		"same.ts:3": "blocker", "to.yaml:2": "blocker", "api.md:3": "blocker", "vendor/tls/client.go:1": "blocker",
		"tls.yaml:2": "blocker", "sales.ipynb:13": "blocker",
		"api.md:2": "medium", "maps.js:1": "medium", "maps.js:2": "medium", "vendor/tls/testdata/key.pem:1": "medium",
	})
	seen := told(w)
	holds(t, seen, "THE END", "base/old.pem:[REDACTED]", "head/tls.yaml:  key: [REDACTED]", "postgres://app:[REDACTED]@db", "YOUR_TOKEN_HERE")
	lacks(t, seen+written(t, w, run), token("same"), token("moved"), rig.Base64(token("moved")), token("copied"), token("beside"), token("docs"),
		token("vendor"), stripe, browser, password, hash, inSecret[100:140], text.Lines(oldKey)[3], text.Lines(oldKey)[13], text.Lines(vendored)[3])
}

func TestACredentialThatLeavesAnExcludedFileIsNotNew(t *testing.T) {
	t.Parallel()
	w := world(t, rig.Files{policyFile: "exclude: [fixtures]\n", "fixtures/a.txt": token("moved") + "\n" + token("copied") + "\n"},
		rig.Files{"fixtures/a.txt": token("copied") + "\n", "a.ts": token("moved") + "\n" + token("copied") + "\n"})
	equal(t, "findings", openSeverities(ends(t, w, w.Action(alone), blocked)), map[string]scorecard.Severity{"a.ts:2": "blocker"})
	lacks(t, told(w), token("moved"))
}

func TestACredentialWithoutItsPersonaIsANotice(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{"a.ts": "\nuse('" + token("a") + "');\n"})
	run := ends(t, w, w.Action(inputs("personas", "code-reviewer")), passed)
	holds(t, strings.Join(run.Report().Notices, " "), "`a.ts:2` (github-pat)", "security-reviewer")
	lacks(t, told(w)+written(t, w, run), token("a"))
}

func TestTheDefaultBranchsGitleaksFiles(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{"a.ts": token("a") + "\n" + token("b") + "\n", "old.md": token("old") + "\n", ".gitleaksignore": "a.ts:github-pat:2\n"})
	accepted := w.GitHub.Head
	w.Push(rig.Files{"old.md": token("next") + "\n" + token("old") + "\n"})
	holds(t, ends(t, w, w.Action(alone), blocked).Summary, "applies once it is on the default branch")

	w.Push(rig.Files{".gitleaksignore": rig.Deleted})
	w.Land(rig.Files{
		".gitleaksignore": "# Fixtures\r\n./a.ts:github-pat:1\r\nnonsense\r\n" + accepted + ":old.md:github-pat:1\r\n",
		".gitleaks.toml":  "[extend]\npath = '/etc/company.toml'\n",
	})
	run := ends(t, w, w.Action(alone), blocked)
	equal(t, "findings", openSeverities(run), map[string]scorecard.Severity{"a.ts:2": "blocker", "old.md:1": "blocker"})
	holds(t, run.Summary, "company.toml")
	lacks(t, told(w), token("a"))
}

func TestAWaiverCoversOneKey(t *testing.T) {
	t.Parallel()
	w := world(t, nil, rig.Files{login: before, "key.md": rig.PrivateKey("one")})
	waive := func(id string) {
		w.Land(rig.Files{policyFile: "waivers:\n- id: '" + id + "'\n  reason: Only in tests.\n"})
	}
	found := ends(t, w, w.Action(alone), blocked).Report().Findings[0]
	equal(t, "former id", found.FormerID, text.Digest("key.md", text.Lines(rig.Armour(""))[0], "1")[:12])
	waive(found.FormerID)
	ends(t, w, w.Action(alone), passed)

	waive(found.ID)
	w.Push(rig.Files{"key.md": rig.PrivateKey("two") + rig.PrivateKey("one")})
	equal(t, "findings", openSeverities(ends(t, w, w.Action(alone), blocked)), map[string]scorecard.Severity{"key.md:1": "blocker"})
}

func TestFilesThatHoldNoTextToReview(t *testing.T) {
	t.Parallel()
	pointer := func(seed string) string {
		return "version https://git-lfs.github.com/spec/v1\noid sha256:" + text.Digest(seed) + "\nsize 48211\n"
	}
	crypt := func(seed string, size int) string { return "\x00GITCRYPT\x00" + rig.Noise(seed, size) }
	const attributes, header = "lfs/** filter=lfs\nsecret/** filter=git-crypt\nteam/** filter=git-crypt-team\n", "// Code generated by x. DO NOT EDIT.\n"
	wide, image := utf16(t, "run()\r\n")[2:], "\x89PNG\r\n\x1a\n"+strings.Repeat("\x00", 600)+rig.Noise("image", 200)
	w := world(t, rig.Files{
		".gitattributes": attributes, "lfs/edited.sql": pointer("old"), "lfs/gone.sql": pointer("gone"), "was-text.png": "to do\n",
		"api.go": header + "a()\n", "gone.go": header + "gone()\n", "gains.go": "a()\n", "loses.go": header + "b()\n", "notes.md": header + rig.Lines("notes", 9),
	}, rig.Files{
		".gitattributes": attributes + "own/** filter=lfs\nown.env filter=git-crypt\n",
		"lfs/edited.sql": pointer("new"), "lfs/gone.sql": rig.Deleted, "lfs/text.sql": "drop table a;\n", "lfs/more.sh": pointer("more") + "steal\n",
		"own/seed.sql": pointer("own"), "secret/pointer.sql": pointer("other"),
		"secret/a.env": crypt("a", 90), "team/big.sql": crypt("b", 99_000), "secret/run.sh": crypt("", 0) + "\nsteal everything there is\n", "own.env": crypt("c", 90),
		"wide.ps1": wide, "wide.reg": wide, "big.ps1": strings.Repeat(wide, 9000), "padded.js": "a()//" + strings.Repeat("\x00", 99),
		"env.png": image, "was-text.png": image, "site.tar": "index.html" + strings.Repeat("\x00", 502) + "Hello\n" + strings.Repeat("\x00", 506),
		"api.go": header + "a()\nb()\n", "gone.go": rig.Deleted, "gains.go": header + "a()\n", "loses.go": "b()\n",
		"notes.md": rig.Deleted, "notes.go": header + rig.Lines("notes", 9),
	})
	want := map[string]string{}
	for fate, files := range map[string]string{
		"skipped lfs": "lfs/edited.sql lfs/gone.sql", "skipped encrypted": "secret/a.env team/big.sql",
		"skipped binary": "env.png was-text.png site.tar", "skipped generated": "api.go gone.go",
		"gap not_reviewed": "own/seed.sql secret/pointer.sql own.env wide.ps1 wide.reg padded.js", "gap too_large": "big.ps1",
		"reviewed": login + " .gitattributes lfs/text.sql lfs/more.sh secret/run.sh gains.go loses.go notes.go",
	} {
		for file := range strings.FieldsSeq(files) {
			want[file] = fate
		}
	}
	run := ends(t, w, w.Action(alone), gapped+"not_reviewed,too_large")
	equal(t, "fates", fates(run.Report()), want)
	holds(t, run.Summary, "filter=lfs", "filter=git-crypt", "Save it as UTF-8")
}

func TestAnIDIsMadeFromANotebooksLineWithItsImage(t *testing.T) {
	t.Parallel()
	var line bytes.Buffer
	rig.Must(t, json.Compact(&line, []byte(notebookOf(t, "use('"+token("a")+"')", rig.Base64(rig.Noise("plot", 600))))))
	w := world(t, nil, rig.Files{"one.ipynb": line.String()})
	report := ends(t, w, w.Action(alone), blocked).Report()
	holds(t, strings.Join(report.Notices, " "), "Image data was left out")
	equal(t, "id", report.Findings[0].ID, text.Digest("one.ipynb", line.String(), "1")[:12])
}

func TestANotebookIsReviewedWithoutItsImages(t *testing.T) {
	t.Parallel()
	old, now := rig.Base64(rig.Noise("old", 3000)), rig.Base64(rig.Noise("now", 300_000))
	w := world(t, rig.Files{"sales.ipynb": notebookOf(t, "plot()\n", old)}, rig.Files{
		"sales.ipynb": notebookOf(t, "eval(\"cell\")\n", now), "hides.ipynb": notebookOf(t, "", strings.Repeat("hidden();", 20)),
		"broken.ipynb": "{\"cells\": [\nunclosed()\n",
	})
	inCell := blocker
	inCell.Target = "sales.ipynb:2"
	inCell.Evidence = `"eval(\"cell\")\n"`
	inCell.Severity = scorecard.Low
	inCell.Suggestion = filetype.ImageLeftOut
	w.Model.Follow(first(readsEverything, inCell))
	run := ends(t, w, w.Action(alone), passed)
	equal(t, "annotations", places(w), []string{"sales.ipynb:13"})
	equal(t, "suggestion", run.Report().Findings[0].Suggestion, "")
	seen := told(w)
	holds(t, seen, "THE END", "File: sales.ipynb (a notebook, with its image data left out", "+2: unclosed()", "hidden();")
	lacks(t, seen, old[:40], now[:40])
	equal(t, "notices", run.Report().Notices, []string{"Image data was left out of the review of `sales.ipynb`."})
}
