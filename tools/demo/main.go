// Command demo takes pull requests made of testdata/demo through the real binary and real
// Codex, between a scripted model and the GitHub stand-in. What it prints is docs/walkthrough.md.
package main

import (
	"embed"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"text/template"

	"github.com/council-action/council-action/internal/testkit/rig"
)

const page = "docs/walkthrough.md"

//go:embed *.md.tmpl
var layouts embed.FS

// stories each have a file that tells them and a layout, which walkthrough.md.tmpl includes.
type stories struct {
	story
	Dispute disputeStory
	Fork    forkStory
}

// link is one to the stand-in, which leads nowhere once the run is over.
var link = regexp.MustCompile(`\[([^\]]*)\]\(https://github\.example[^)]*\)`)

// quote shows a comment within the page.
func quote(comment string) string {
	return strings.ReplaceAll("> "+strings.ReplaceAll(link.ReplaceAllString(comment, "$1"), "\n", "\n> "), "> \n", ">\n")
}

// sections returns a comment's opening, and those of its sections whose heading holds one of words.
func sections(comment string, words ...string) string {
	all := strings.Split(strings.Split(comment, "\n\n<details>")[0], "\n\n#### ")
	kept := all[:1]
	for _, section := range all[1:] {
		heading, _, _ := strings.Cut(section, "\n")
		for _, word := range words {
			if strings.Contains(heading, word) {
				kept = append(kept, section)
			}
		}
	}
	return strings.Join(kept, "\n\n#### ")
}

func main() {
	update := flag.Bool("update", false, "rewrite "+page)
	flag.Parse()
	rig.Main(func(t rig.T) {
		if flag.NArg() != 2 {
			t.Fatalf("usage: demo [-update] BINARY OUT_DIR (or run `make demo`)")
		}
		binary, out := flag.Arg(0), flag.Arg(1)
		fmt.Fprintln(os.Stderr, "Running four pull requests and a backtest against a SCRIPTED model…")
		s := stories{story: tell(t, binary), Dispute: tellDispute(t, binary), Fork: tellFork(t, binary)}
		layout := template.Must(template.New("").Funcs(template.FuncMap{"quote": quote, "sections": sections}).ParseFS(layouts, "*.md.tmpl"))
		var text strings.Builder
		rig.Must(t, layout.ExecuteTemplate(&text, "walkthrough.md.tmpl", s))
		fmt.Println(text.String())

		rig.Must(t, os.RemoveAll(out))
		rig.Must(t, os.CopyFS(out, os.DirFS(s.Fixed.run.Outputs["run-dir"])))
		fmt.Fprintf(os.Stderr, "The files of step 3 are in %s. Replay them with: %s verify %[1]s\n", out, binary)
		if *update {
			rig.Must(t, os.WriteFile(page, []byte(text.String()), 0o644))
		}
		if saved, _ := os.ReadFile(page); string(saved) != text.String() {
			t.Fatalf("%s is not what this run gives: run `make demo ARGS=-update`", page)
		}
	})
}
