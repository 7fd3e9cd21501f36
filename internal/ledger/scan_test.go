package ledger

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

func TestAScansLedgerIsKeptWhole(t *testing.T) {
	const fileCount, findingCount = 100_000, 5000
	var files []File
	var paths []string
	reviewed := map[string]bool{}
	for n := range fileCount {
		path := fmt.Sprintf("pkg%d/unit%d.ts", n/10, n)
		paths = append(paths, path)
		files = append(files, File{Paths: []string{path}, Fingerprint: "one", Scanned: true})
		reviewed[path] = true
	}
	first, _ := OpenScan("", seal.Public())
	record := Record{Prior: first, Credit: NewCredit(files, reviewed, seal.Public()), Gate: scorecard.Gate{FailOn: scorecard.Never}}
	claim := strings.Repeat("It is long. ", 200)
	for n := range findingCount {
		f := finding(n, scorecard.High)
		f.Claim = text.Digest(f.ID) + claim
		record.Findings = append(record.Findings, f)
	}
	blob := func(string) string { return "content" }
	stored := record.OfScan(paths, blob).Next(Current{}).Text

	second, lost := OpenScan(stored, seal.Public())
	if lost || len(second.Findings) != findingCount || len(second.Notices) > 0 {
		t.Fatalf("lost %v, %d findings, notices %q", lost, len(second.Findings), second.Notices)
	}
	if last := second.Findings[findingCount-1]; !strings.HasSuffix(last.Claim, claim) || !last.HasGated {
		t.Errorf("the last finding has %d bytes of its claim, and held is %v", len(last.Claim), last.HasGated)
	}
	if earned := second.Credit.Earned(files[1:], seal.Public()); len(earned) != fileCount-1 {
		t.Errorf("after one file was deleted, %d have credit", len(earned))
	}
	if !second.Versions.Has(paths[7], "content") || second.Versions.Has(paths[7], "edited") {
		t.Error("the versions do not tell an edit")
	}
	if asComment := Open(Sources{Comments: []string{stored}}, seal.Public()); asComment.Lost != damaged {
		t.Errorf("in a comment it is past the limit, but lost is %q", asComment.Lost)
	}
}

func TestWhatAScanHolds(t *testing.T) {
	scan, _ := OpenScan("", seal.Public())
	for failOn, want := range map[scorecard.Severity]scorecard.Severity{
		scorecard.Never: scorecard.High, scorecard.Blocker: scorecard.High, scorecard.High: scorecard.High, scorecard.Low: scorecard.Low,
	} {
		gate := scorecard.Gate{FailOn: failOn}
		if got := scan.RecheckGate(gate).FailOn; got != want {
			t.Errorf("under fail-on %s a scan holds %s, want %s", failOn, got, want)
		}
		if got := (Prior{}).RecheckGate(gate).FailOn; got != failOn {
			t.Errorf("under fail-on %s a pull request holds %s", failOn, got)
		}
	}
}
