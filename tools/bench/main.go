// Command bench measures the binary beside its peers, with a scripted model and
// the GitHub stand-in on loopback. docs/performance.md explains each row.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
)

// rounds is how often each side of a timed row runs. The sides take turns, and the median counts.
const rounds = 5

type row struct {
	measure, ours, peer string
	ratio, target       float64
}

type bench struct {
	t                 rig.T
	binary, reviewdog string
}

func main() {
	rig.Main(func(t rig.T) {
		if len(os.Args) < 3 {
			t.Fatalf("usage: bench BINARY REVIEWDOG [NAME...] (or run `make bench`)")
		}
		reviewdog, err := filepath.Abs(os.Args[2])
		rig.Must(t, err)
		b := bench{t, os.Args[1], reviewdog}
		fmt.Printf("Scripted model and GitHub stand-in on loopback; %s/%s, %d cores; median of %d.\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), rounds)
		fmt.Println("| Measure | Ours | Against | Ratio | Target | Holds |\n|---|---|---|---|---|---|")
		for _, measure := range []struct {
			name string
			rows func() []row
		}{
			{"backtest", b.backtest}, // first, since a child's peak memory is never below this process's
			{"run", b.wholeRun}, {"publish", b.republish}, {"request", b.requestSize}, {"credit", b.credit},
			{"reuse", b.reuse}, {"plan", b.plan}, {"big", b.bigRepository},
		} {
			if only := os.Args[3:]; len(only) > 0 && !slices.Contains(only, measure.name) {
				continue
			}
			for _, r := range measure.rows() {
				fmt.Printf("| %s | %s | %s | %.2f | at most %.2f | %s |\n", r.measure, r.ours, r.peer, r.ratio, r.target, map[bool]string{true: "yes", false: "NO"}[r.ratio <= r.target])
			}
		}
	})
}

// race returns the median seconds of each side.
func race(ours, peer func() time.Duration) (float64, float64) {
	var a, b []time.Duration
	for range rounds {
		a, b = append(a, ours()), append(b, peer())
	}
	slices.Sort(a)
	slices.Sort(b)
	return a[rounds/2].Seconds(), b[rounds/2].Seconds()
}

// passed stops the benchmark if a run did not do its work, since its time would mean nothing.
func (b bench) passed(run *rig.Run) *rig.Run {
	if verdict, isJob := run.Outputs["verdict"]; run.Code != 0 || isJob && verdict != "pass" {
		b.t.Fatalf("%s failed:\n%s", run.Cmd, run.Log[max(len(run.Log)-2000, 0):])
	}
	return run
}
