package ledger

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/evidence"
	"github.com/council-action/council-action/internal/seal"
	"github.com/council-action/council-action/scorecard"
)

// code has a quote at line 9 of b.ts, or nowhere.
type code struct{ there, excluded, unreadable, stands bool }

func (c code) Follow(Finding) Trail {
	trail := Trail{Path: "b.ts", Excluded: c.excluded, Unreadable: c.unreadable}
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
func (code) Mask(text string) string      { return text }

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
		got := Settle(carried, gate, map[string]bool{"b.ts": c.reviewed})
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
		fresh.ID, fresh.Line, fresh.Since, fresh.Said, fresh.Claim = "ffffffffffff", "ffffffffffff", "", "", fmt.Sprint("Wording ", push)
		findings := Settle(Join(l.Carry(code{there: true}, gate, nil, Waivers{}), []Finding{fresh}, gate), gate, map[string]bool{"b.ts": true})
		l, _ = Open(Record{Head: strings.Repeat(fmt.Sprint(push), 40), Findings: findings, Gate: gate}.Update()("", nil), key)
		if len(l.Findings) != 2 || l.Findings[0].Claim != first.Claim || l.Findings[1].Claim != fresh.Claim || l.Findings[1].ID != first.ID || l.Findings[1].Since != head {
			t.Fatalf("after push %d: %+v", push, l.Findings)
		}
	}
}

func TestAForgedFindingLendsNoWaiver(t *testing.T) {
	waived, fresh := finding(1, scorecard.Blocker), finding(2, scorecard.Blocker)
	fresh.Line = "ffffffffffff"
	for sealedBy, want := range map[*seal.Key]string{&key: waived.ID, {}: fresh.ID} {
		l, _ := Open(Ledger{Findings: []Finding{waived}}.Text(*sealedBy, gate), key)
		l, _ = Open(l.Text(key, gate), key) // our next run seals it
		carried := l.Carry(code{there: true}, gate, nil, l.Waivers([]Waiver{{Waiver: scorecard.Waiver{ID: waived.ID}}}))
		if got := Join(carried, []Finding{fresh}, gate); len(got) != 2 || got[1].ID != want {
			t.Errorf("sealed is %v: %+v", sealedBy.Exists(), got)
		}
	}
}

func TestAFindingThatNeedsNoModelIsFixedWhenItNoLongerOccurs(t *testing.T) {
	leak := finding(1, scorecard.Blocker)
	leak.Own, leak.Category = true, scorecard.Credential
	l := Ledger{Findings: []Finding{leak}}
	looked := func(answer bool) func(scorecard.Checked) bool { return func(scorecard.Checked) bool { return answer } }
	gone := l.CarryOwn(nil, looked(true))
	got := []string{describe(gone), describe(l.CarryOwn(nil, looked(false))), describe(Ledger{Findings: gone}.CarryOwn([]scorecard.Checked{leak.Checked}, looked(true)))}
	if fmt.Sprint(got) != "[blocker fixed a.ts:2  blocker open a.ts:2]" || !strings.Contains(gone[0].Ask, "Revoke") {
		t.Errorf("%q, %q", got, gone[0].Ask)
	}
}
