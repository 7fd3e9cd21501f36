package ledger

import (
	"strings"
	"testing"

	"github.com/council-action/council-action/scorecard"
)

func TestAWaiverCoversNoMoreThanItsAuthorWasShown(t *testing.T) {
	const id = "0123456789ab"
	for _, c := range []struct {
		recorded, shown, now scorecard.Severity
		covers               bool
	}{
		{"", "", scorecard.Blocker, true},
		{"", scorecard.Nit, scorecard.Blocker, false},
		{scorecard.Blocker, scorecard.Nit, scorecard.Low, false},
		{scorecard.Blocker, scorecard.Nit, scorecard.Nit, true},
		{scorecard.Nit, scorecard.Blocker, scorecard.Blocker, false},
	} {
		waiver := Waiver{Waiver: scorecard.Waiver{ID: id, By: "lead"}, Comment: "r1", AtMost: c.shown}
		w := Ledger{Limits: map[string]scorecard.Severity{waiver.key(): c.recorded}}.Waivers([]Waiver{waiver})
		f := scorecard.Checked{ID: id, Finding: scorecard.Finding{Severity: c.now}}
		if covers := w.Of(f) != nil; covers != c.covers {
			t.Errorf("%+v: covers is %t", c, covers)
		}
		if notice := w.Outgrown([]scorecard.Checked{f})[0]; !c.covers && !strings.Contains(notice, "as nit") {
			t.Errorf("%+v: the notice is %q", c, notice)
		}
	}
}
