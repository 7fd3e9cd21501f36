package ledger

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/scorecard"
)

// code has a quote at line 9 of b.ts, or nowhere.
type code struct{ there, excluded, unreadable, stands, inBase bool }

func (c code) Follow(Finding) Trail {
	trail := Trail{Path: "b.ts", Excluded: c.excluded, Unreadable: c.unreadable, Left: c.inBase, InBase: c.inBase}
	if m, ok := c.Find("", ""); ok {
		trail.Places = []evidence.Match{m}
	}
	return trail
}

func (c code) Find(_, _ string) (evidence.Match, bool) {
	return evidence.Match{ID: "ffffffffffff", Location: scorecard.Location{Path: "b.ts", StartLine: 9, EndLine: 9}}, c.there
}

func (code) Kept(string, int) (scorecard.Location, bool) { return scorecard.Location{}, false }

func (c code) Stands(fix Fix) (Fix, bool) { return fix, c.stands }
func (c code) FollowRule(_, _, _ string) (scorecard.Location, bool) {
	return scorecard.Location{}, c.stands
}
func (code) Mask(text string) string { return text }

func describe(findings []Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprint(f.Severity, " ", f.Status, " ", f.Ref()))
	}
	return strings.Join(all, "; ")
}

func TestWhatBecomesOfAnEarlierFinding(t *testing.T) {
	const blocker, low = scorecard.Blocker, scorecard.Low
	for _, c := range []struct {
		severity           scorecard.Severity
		status             scorecard.Status
		fix                *Fix
		code               code
		reviewed, credited bool
		want               string
	}{
		{blocker, scorecard.Open, nil, code{there: true}, true, false, "blocker open b.ts:9"},
		{low, scorecard.Open, nil, code{there: true}, false, false, "low open b.ts:9"},
		{low, scorecard.Open, nil, code{there: true}, true, false, ""},
		{blocker, scorecard.Open, nil, code{}, true, false, "blocker unverified b.ts:2"},
		{low, scorecard.Open, nil, code{}, true, false, "low fixed b.ts:2"},
		{low, scorecard.Open, nil, code{inBase: true}, false, false, ""},
		{blocker, scorecard.Open, nil, code{excluded: true}, false, false, ""},
		{blocker, scorecard.Open, nil, code{unreadable: true}, false, false, "blocker open b.ts:2"},
		{blocker, scorecard.Fixed, nil, code{}, true, false, "blocker fixed b.ts:2"},
		{low, scorecard.Fixed, nil, code{there: true}, true, false, "low open b.ts:9"},
		{blocker, scorecard.Fixed, &Fix{}, code{there: true, stands: true}, true, false, "blocker fixed b.ts:9"},
		{blocker, scorecard.Fixed, &Fix{}, code{there: true}, true, false, "blocker open b.ts:9"},
		{blocker, scorecard.Refuted, nil, code{there: true}, false, true, "blocker refuted b.ts:9"},
		{blocker, scorecard.Refuted, nil, code{there: true}, true, false, ""},
	} {
		f := finding(1, c.severity)
		f.Status, f.Fix = c.status, c.fix
		carried := Ledger{Findings: []Finding{f}}.Carry(c.code, gate, map[string]bool{"a.ts": c.credited}, Waivers{})
		got := Shown(DropSuperseded(carried, gate, map[string]bool{"b.ts": c.reviewed}, nil))
		if describe(got) != c.want || len(got) > 0 && got[0].ID != f.ID {
			t.Errorf("%+v: got %q", c, describe(got))
		}
	}
}

func TestRewordingsKeepTheIDAndDoNotPileUp(t *testing.T) {
	first := finding(1, scorecard.Blocker)
	l := Ledger{Findings: []Finding{first}}
	for push := range 5 {
		fresh := finding(1, scorecard.Blocker)
		fresh.ID = "ffffffffffff"
		fresh.CurrentID = "ffffffffffff"
		fresh.Since = ""
		fresh.WordedAt = ""
		fresh.Claim = fmt.Sprint("Wording ", push)
		findings := DropSuperseded(Join(l.Carry(code{there: true}, gate, nil, Waivers{}), []Finding{fresh}, gate), gate, map[string]bool{"b.ts": true}, nil)
		l = opened(Record{Head: strings.Repeat(fmt.Sprint(push), 40), Findings: findings, Gate: gate}.Next(Current{}).Text).Ledger
		if len(l.Findings) != 2 || l.Findings[0].Claim != first.Claim || l.Findings[1].Claim != fresh.Claim || l.Findings[1].ID != first.ID || l.Findings[1].Since != head {
			t.Fatalf("after push %d: %+v", push, l.Findings)
		}
	}
}

func TestAForgedFindingLendsNoWaiver(t *testing.T) {
	waived, fresh := finding(1, scorecard.Blocker), finding(2, scorecard.Blocker)
	fresh.CurrentID = "ffffffffffff"
	for sealedBy, want := range map[*seal.Key]string{&key: waived.ID, {}: fresh.ID} {
		l := opened(written(Ledger{Findings: []Finding{waived}}, *sealedBy)).Ledger
		l = opened(written(l, key)).Ledger // our next run seals it
		carried := l.Carry(code{there: true}, gate, nil, l.Waivers([]Waiver{{Waiver: scorecard.Waiver{ID: waived.ID}}}))
		if got := Join(carried, []Finding{fresh}, gate); len(got) != 2 || got[1].ID != want {
			t.Errorf("sealed is %v: %+v", sealedBy.Exists(), got)
		}
	}
}

func TestOnlyACheckThatExaminedTheFileFixesItsFinding(t *testing.T) {
	leak := finding(1, scorecard.Blocker)
	leak.Static, leak.Category = true, scorecard.Credential
	leak.LinesDigest = "its line"
	renamed, replaced := leak, leak
	renamed.ID, renamed.Path = "ffffffffffff", "b.ts"
	replaced.ID, replaced.Path = "ffffffffffff", "b.ts"
	replaced.LinesDigest = "another line"
	for name, c := range map[string]struct {
		code  code
		fresh []Finding
		want  string
	}{
		"gone":               {code{}, nil, "blocker fixed b.ts:2"},
		"unreadable":         {code{unreadable: true}, nil, "blocker open b.ts:2"},
		"excluded":           {code{excluded: true}, nil, ""},
		"merged to the base": {code{inBase: true}, nil, ""},
		"renamed":            {code{}, []Finding{renamed}, "blocker open b.ts:2"},
		"replaced":           {code{}, []Finding{replaced}, "blocker fixed b.ts:2; blocker open b.ts:2"},
	} {
		got := DropSuperseded(Join(Ledger{Findings: []Finding{leak}}.Carry(c.code, gate, nil, Waivers{}), c.fresh, gate), gate, map[string]bool{"b.ts": true}, nil)
		if describe(got) != c.want || len(got) > 0 && got[0].ID != leak.ID || len(got) > 1 && got[1].ID == leak.ID {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestALooserGateForOneRunLosesNoBlocker(t *testing.T) {
	never := scorecard.Gate{FailOn: scorecard.Never}
	l := opened(Record{Head: head, Findings: []Finding{finding(1, scorecard.Blocker)}, Gate: gate}.Next(Current{}).Text)
	if got := DropSuperseded(l.Carry(code{there: true}, never, nil, Waivers{}), never, map[string]bool{"b.ts": true}, nil); describe(got) != "blocker open b.ts:9" {
		t.Errorf("got %q", describe(got))
	}
}
