// Command bench measures the binary beside its peers, with a scripted model and
// the GitHub stand-in on loopback. docs/performance.md explains each row.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/testkit/rig"
)

type row struct {
	measure, ours, peer string
	ratio, target       float64
}

type bench struct {
	t                 rig.T
	binary, reviewdog string
}

// measure is one set-up, and the rows that it gives.
type measure struct {
	name string
	rows func() []row
}

func (b bench) measures() []measure {
	return []measure{
		{"backtest", b.backtest}, // first, since a child's peak memory is never below this process's
		{"stats", b.stats},
		{"run", b.wholeRun},
		{"publish", b.republish},
		{"request", b.requestSize},
		{"credit", b.credit},
		{"dispute", b.dispute},
		{"reuse", b.reuse},
		{"scan", b.secondScan},
		{"plan", b.plan},
		{"big", b.bigRepository},
	}
}

// named returns the measures that were asked for, or all if none was.
func (b bench) named(names []string) []measure {
	var known []string
	var chosen []measure
	for _, m := range b.measures() {
		known = append(known, m.name)
		if len(names) == 0 || slices.Contains(names, m.name) {
			chosen = append(chosen, m)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			b.t.Fatalf("no measure is named %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	return chosen
}

func main() {
	rig.Main(func(t rig.T) {
		if len(os.Args) < 3 {
			t.Fatalf("usage: bench BINARY REVIEWDOG [NAME...] (or run `make bench`)")
		}
		reviewdog, err := filepath.Abs(os.Args[2])
		rig.Must(t, err)
		b := bench{t, os.Args[1], reviewdog}
		measures := b.named(os.Args[3:])
		fmt.Printf("Scripted model and GitHub stand-in on loopback; %s/%s, %d cores; median of %d, and the range.\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), rounds)
		fmt.Println("| Measure | Ours | Against | Ratio | Target | Holds |\n|---|---|---|---|---|---|")
		for _, measure := range measures {
			for _, r := range measure.rows() {
				fmt.Printf("| %s | %s | %s | %.2f | at most %.2f | %s |\n", r.measure, r.ours, r.peer, r.ratio, r.target, map[bool]string{true: "yes", false: "NO"}[r.ratio <= r.target])
			}
		}
	})
}

// passed stops the benchmark if a run did not do its work, since its time would mean nothing.
func (b bench) passed(run *rig.Run) *rig.Run {
	if verdict, isJob := run.Outputs["verdict"]; run.Code != 0 || isJob && verdict != "pass" {
		b.t.Fatalf("%s failed:\n%s", run.Cmd, run.Log[max(len(run.Log)-2000, 0):])
	}
	return run
}
