package runfolder

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

// run is what a folder is written from.
type run struct {
	*scorecard.Report
	records []json.RawMessage
}

// newRun has an open blocker, a timeout, and the hook records of a saved run.
func newRun(t *testing.T) *run {
	saved, err := os.ReadFile("../../testdata/runs/v1/" + decisions)
	rig.Must(t, err)
	r := &run{Report: scorecard.Chair([]scorecard.Scorecard{
		{Persona: "security-reviewer", Findings: []scorecard.Checked{{
			ID: "0123456789ab", Status: scorecard.Open, Location: scorecard.Location{Path: "a.ts", StartLine: 1, EndLine: 1},
			Finding: scorecard.Finding{Severity: scorecard.Blocker, Claim: "A token: \"unsigned\"\n- is accepted.", Evidence: "  decode(token)", Ask: "Verify it."},
		}}},
		{Persona: "code-reviewer", Failures: []scorecard.Failure{{Class: scorecard.Timeout}}},
	}, []scorecard.Gap{{Class: scorecard.Timeout, Persona: "code-reviewer"}}, scorecard.Gate{FailOn: "blocker"})}
	for line := range bytes.Lines(saved) {
		r.records = append(r.records, bytes.TrimSpace(line))
	}
	r.Decisions = Digest(r.records)
	return r
}

func (r *run) write(t *testing.T, outDir string) Folder {
	f, err := Create(outDir)
	rig.Must(t, err)
	rig.Must(t, f.WriteReport(r.Report))
	rig.Must(t, f.WriteDecisions(r.records))
	return f
}

func (r *run) edit(record int, from, to string) {
	r.records[record] = bytes.Replace(r.records[record], []byte(from), []byte(to), 1)
}

func TestEachRunHasAFolderOfItsOwnThatGitIgnores(t *testing.T) {
	checkout, r := rig.NewRepo(t), newRun(t)
	first, second := r.write(t, checkout.Dir+"/out/runs"), r.write(t, checkout.Dir+"/out/runs")
	if status := checkout.Git("status", "--porcelain"); first == second || status != "" {
		t.Errorf("%s and %s, with the status %q", first, second, status)
	}
	data, err := os.ReadFile(first.Path("scorecards/security-reviewer.yaml"))
	rig.Must(t, err)
	var card scorecard.Scorecard
	rig.Must(t, yaml.Unmarshal(data, &card))
	if len(card.Findings) != 1 || card.Findings[0].Claim != r.Findings[0].Claim || card.Findings[0].Evidence != r.Findings[0].Evidence {
		t.Errorf("the scorecard reads back as %+v", card)
	}
	if _, err := Create(first.Path(Report)); err == nil {
		t.Error("a file was taken for a folder")
	}
}

func TestVerify(t *testing.T) {
	for _, c := range []struct {
		name   string
		edit   func(*run)
		remove string
		want   Result
		reason string
	}{
		{"untouched", func(*run) {}, "", Verified, "the verdict blocked"},
		{"no hook ran", func(r *run) { r.records, r.Decisions = nil, Digest(nil) }, "", Verified, "(0)"},
		{"verdict changed", func(r *run) { r.Verdict = scorecard.Pass }, "", Mismatch, "give blocked"},
		{"finding lowered", func(r *run) { r.Findings[0].Severity = scorecard.Low }, "", Mismatch, "its findings"},
		{"gap dropped", func(r *run) { r.Gaps = nil }, "", Mismatch, "not among its gaps"},
		{"gap made up", func(r *run) { r.Gaps = append(r.Gaps, scorecard.Gap{Class: scorecard.UnverifiedFinding}) }, "", Mismatch, "its gaps"},
		{"pass with a file not reviewed", func(r *run) {
			r.Report = scorecard.Chair(nil, nil, r.Gate)
			r.Files = []scorecard.File{{Path: "a.ts", Status: scorecard.FileGap}}
		}, "", Mismatch, "a file is a gap"},
		{"input changed", func(r *run) { r.edit(1, "rg -n", "rg") }, "", Mismatch, "decisions.jsonl:2"},
		{"decision changed", func(r *run) { r.edit(0, `"allow"`, `"deny"`) }, "", Mismatch, "decisions.jsonl:1"},
		{"record dropped", func(r *run) { r.records = r.records[1:] }, "", Mismatch, "added, removed or moved"},
		{"records reordered", func(r *run) { slices.Reverse(r.records) }, "", Mismatch, "added, removed or moved"},
		{"a wrong record after an unreadable one", func(r *run) { r.edit(0, "{", "?"); r.edit(1, "rg -n", "rg") }, "", Mismatch, "decisions.jsonl:2"},
		{"unreadable record", func(r *run) { r.edit(2, "{", "?") }, "", Unverifiable, "decisions.jsonl:3"},
		{"newer record", func(r *run) { r.edit(0, `"version":1`, `"version":99`) }, "", Unverifiable, "format 99"},
		{"newer report", func(r *run) { r.Version = 99 }, "", Unverifiable, "format 99"},
		{"no report", func(*run) {}, Report, Unverifiable, "report.json cannot be read"},
		{"no records", func(*run) {}, decisions, Unverifiable, "decisions.jsonl cannot be read"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRun(t)
			c.edit(r)
			f := r.write(t, t.TempDir())
			if c.remove != "" {
				rig.Must(t, os.Remove(f.Path(c.remove)))
			}
			if got, reason := f.Verify(); got != c.want || !strings.Contains(reason, c.reason) {
				t.Errorf("got %s (%s), want %s (%s)", got, reason, c.want, c.reason)
			}
		})
	}
}
