package annotate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/scorecard"
)

func TestGapsOfOneClassKeepTheirOwnRemedies(t *testing.T) {
	flagged := scorecard.Gap{Class: scorecard.Unknown, Files: []string{"a.ts"}, Message: "Flagged. " + scorecard.FlaggedRemedy}
	outage := scorecard.Gap{Class: scorecard.Unknown, Files: []string{"b.ts"}, Message: scorecard.Unknown.Message("Down.")}
	for reruns, gaps := range [][]scorecard.Gap{{flagged}, {flagged, outage}} {
		r := &scorecard.Report{Verdict: scorecard.Incomplete, Gaps: gaps}
		for name, shown := range map[string]string{
			"summary": Markdown(r, Page{}, FileBytes), "annotations": fmt.Sprint(GapAnnotations(r)), "terminal": Text(r, false), "SARIF": string(SARIF(r, "", "")),
		} {
			shown = strings.Join(strings.Fields(shown), " ")
			if strings.Count(shown, "a re-run does not help") != 1 || strings.Count(shown, "then re-run") != reruns {
				t.Errorf("%s: %s", name, shown)
			}
		}
	}
}
