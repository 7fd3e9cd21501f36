// Command demo takes the pull request in testdata/demo through the real binary
// and real Codex, between a scripted model and the GitHub stand-in.
package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/council-action/council-action/internal/rig"
	"github.com/council-action/council-action/internal/standin"
	"github.com/council-action/council-action/scorecard"
)

var (
	bypass = scorecard.Finding{
		Target: "src/session.ts:15", Severity: scorecard.Blocker, Category: "auth-bypass",
		Evidence: `  if (req.headers["x-internal"]) return jwt.decode(token) as Session;`,
		Claim:    "Anyone can send an `x-internal` header and have an unsigned token accepted, admin role included.",
		Ask:      "Verify the signature on every path, and authenticate internal calls separately.",
	}
	unusedValue = scorecard.Finding{
		Target: "chart/values.yaml:3", Severity: scorecard.High, Category: "helm-values", Evidence: "metricsUrl: http://metrics:9090",
		Claim: "No template reads `metricsUrl`, so a self-hosted install runs without `METRICS_URL`.",
		Ask:   "Pass it to the container in `templates/deployment.yaml`.",
	}
)

func script(r standin.Request) standin.Reply {
	switch {
	case r.SecondOpinion():
		return standin.Opinion(scorecard.Opinion{Upheld: true, Reason: "Nothing strips the header before it reaches readSession."})
	case strings.Contains(r.Text, "You are the code-reviewer"):
		return standin.Hang()
	case r.Turn == 0:
		return standin.Run("rg -n -i 'x-internal|metrics_?url' head")
	case strings.Contains(r.Text, "You are the security-reviewer"):
		return standin.Findings(bypass)
	default:
		return standin.Findings(unusedValue)
	}
}

func main() {
	rig.Main(func(t rig.T) {
		if len(os.Args) != 3 {
			t.Fatalf("usage: demo BINARY OUT_DIR (or run `make demo`)")
		}
		fmt.Print("The model in this demo is SCRIPTED: its findings are canned, and say nothing of review quality.\n" +
			"The binary, git, Codex and its sandbox are real. GitHub is a stand-in on loopback.\n" +
			"One delegation is made to time out, which takes 8 seconds.\n")
		w := rig.NewWorld(t, os.Args[1], read(t, "testdata/demo/base"), read(t, "testdata/demo/head"))
		w.Model.Follow(script)
		run := w.Action(rig.Job{Inputs: rig.Vars{"timeout": "8"}})

		check := w.Check()
		fmt.Printf("\n━━ The job's log (exit code %d)\n%s", run.Code, run.Log)
		fmt.Printf("\n━━ The check\n%s: %s. %s\n\n━━ Its annotations\n", *check.Name, check.Conclusion, check.Output.Title)
		for _, a := range check.Annotations {
			claim, _, _ := strings.Cut(a.Message, "\n")
			fmt.Printf("%-8s %s:%d  %s\n", a.Level, a.Path, a.StartLine, claim)
		}
		if run.Code != 1 || len(check.Annotations) != 3 || len(w.GitHub.Comments) != 1 || run.Outputs["gap-classes"] != string(scorecard.Timeout) {
			t.Fatalf("the demo did not go as scripted")
		}
		fmt.Printf("\n━━ The comment\n%s\n", w.GitHub.Comments[0].Body)

		saved := os.Args[2] + "/run"
		rig.Must(t, os.RemoveAll(saved))
		rig.Must(t, os.CopyFS(saved, os.DirFS(run.Outputs["run-dir"])))
		fmt.Printf("The run's files are in %s. Replay them with: %s verify %[1]s\n", saved, os.Args[1])
	})
}

// read fills in the leaked token, which is made up here so that no scanner finds one in this repository.
func read(t rig.T, dir string) rig.Files {
	token := fmt.Sprintf("ghp_%.18x", sha256.Sum256([]byte("demo")))
	files, tree := rig.Files{}, os.DirFS(dir)
	rig.Must(t, fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, path)
		files[path] = strings.ReplaceAll(string(data), "{{MADE_UP_TOKEN}}", token)
		return err
	}))
	return files
}
