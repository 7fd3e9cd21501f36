package runfolder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"

	"github.com/council-action/council-action/internal/codex/hook"
	"github.com/council-action/council-action/scorecard"
)

// Result is what a replay concludes.
type Result string

// A mismatch is evidence of an edit or a fault. Unverifiable is the lack of evidence.
const (
	Verified     Result = "verified"
	Mismatch     Result = "mismatch"
	Unverifiable Result = "unverifiable"
)

// Verify makes every recorded decision and the verdict again, and says why it concludes what it does.
func (f Folder) Verify() (Result, string) {
	var report scorecard.Report
	data, err := os.ReadFile(f.Path(Report))
	if err == nil {
		err = json.Unmarshal(data, &report)
	}
	if err != nil {
		return Unverifiable, fmt.Sprintf("%s cannot be read: %v", Report, err)
	}
	if report.Version != scorecard.ReportVersion {
		return Unverifiable, fmt.Sprintf("%s has format %d, and this version replays format %d", Report, report.Version, scorecard.ReportVersion)
	}
	if err := replayVerdict(&report); err != nil {
		return Mismatch, Report + ": " + err.Error()
	}

	records, err := os.ReadFile(f.Path(decisions))
	if err != nil {
		return Unverifiable, fmt.Sprintf("%s cannot be read: %v", decisions, err)
	}
	count := 0
	doubt := ""
	intact := digest(records) == report.Decisions
	for line := range bytes.Lines(records) {
		count++
		if err := hook.Replay(line); errors.Is(err, hook.ErrMismatch) {
			return Mismatch, fmt.Sprintf("%s:%d: %v", decisions, count, err)
		} else if err != nil && doubt == "" {
			doubt = fmt.Sprintf("%s:%d: %v", decisions, count, err)
		}
	}
	switch {
	case doubt != "":
		return Unverifiable, doubt
	case !intact:
		return Mismatch, decisions + " is not the file that the report was made with: records were added, removed or moved"
	default:
		return Verified, fmt.Sprintf("the verdict %s and all hook decisions (%d) replay as recorded", report.Verdict, count)
	}
}

func replayVerdict(saved *scorecard.Report) error {
	// The Chair adds these gaps again.
	gaps := slices.DeleteFunc(slices.Clone(saved.Gaps), func(g scorecard.Gap) bool { return g.Class == scorecard.UnverifiedFinding })
	replayed := scorecard.Chair(saved.Scorecards, gaps, saved.Gate)
	for i := range min(len(replayed.Findings), len(saved.Findings)) {
		if saved.Findings[i].Claims == nil {
			replayed.Findings[i].Claims = nil // the first release only joined them
		}
	}
	switch {
	case replayed.Verdict != saved.Verdict:
		return fmt.Errorf("the verdict is %s, and its scorecards and gaps give %s", saved.Verdict, replayed.Verdict)
	case !reflect.DeepEqual(replayed.Findings, saved.Findings):
		return errors.New("its findings are not those that its scorecards give")
	case len(replayed.Gaps) != len(saved.Gaps):
		return errors.New("its gaps are not those that its scorecards give")
	case saved.Verdict == scorecard.Pass && slices.ContainsFunc(saved.Files, func(f scorecard.File) bool { return f.Status == scorecard.FileGap }):
		return errors.New("the verdict is pass, but a file is a gap")
	}
	for _, card := range saved.Scorecards {
		for _, failure := range card.Failures {
			if !slices.ContainsFunc(saved.Gaps, func(g scorecard.Gap) bool { return g.Class == failure.Class && g.Persona == card.Persona }) {
				return fmt.Errorf("the %s failure of %s is not among its gaps", failure.Class, card.Persona)
			}
		}
	}
	return nil
}
