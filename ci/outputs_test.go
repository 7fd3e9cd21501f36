package ci

import (
	"os"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

func TestOutputsCountOnlyOpenAndWaivedFindings(t *testing.T) {
	h := newHub(t)
	h.env["GITHUB_OUTPUT"] = t.TempDir() + "/output"
	r := h.report(scorecard.Open, scorecard.Open, scorecard.Waived, scorecard.Fixed, scorecard.Refuted)
	r.Findings[1].Severity, r.Gaps = scorecard.Nit, []scorecard.Gap{{Class: scorecard.LedgerUnread}, {Class: scorecard.LedgerUnread}}
	runner, _ := h.connect()
	rig.Must(t, runner.Outputs(r))
	data, err := os.ReadFile(h.env["GITHUB_OUTPUT"])
	rig.Must(t, err)
	equal(t, "outputs", string(data), "verdict=blocked\nblockers=1\nfindings=2\nwaived=1\ngaps=2\ngap-classes=ledger_unread\n")
}

func TestAnOutputCannotSetAnother(t *testing.T) {
	file := t.TempDir() + "/output"
	if err := NewRunner(func(string) string { return file }, nil).Output("a", "x\nEOF\nverdict=pass"); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(file)
	lines := strings.Split(string(data), "\n")
	if end := strings.TrimPrefix(lines[0], "a<<"); len(end) < 20 || lines[4] != end {
		t.Errorf("got %q", data)
	}
}
