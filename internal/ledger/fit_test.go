package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// crowd makes count findings whose wording does not compress.
func crowd(from, count int, severity scorecard.Severity, status scorecard.Status) (all []Finding) {
	for n := from; n < from+count; n++ {
		f := finding(n, severity)
		f.Status = status
		for part := range 10 {
			f.Claim += text.Digest(fmt.Sprint(n, part))
		}
		all = append(all, f)
	}
	return all
}

func TestWhatGoesWhenRoomIsShort(t *testing.T) {
	for _, c := range []struct {
		blockers, lesser, fixed int
		want                    string
	}{
		{3, 20, 20, "fixed: all, wording: whole, credit: true, lesser: all, blockers: all"},
		{3, 20, 500, "fixed: none, wording: whole, credit: true, lesser: all, blockers: all"},
		{3, 120, 20, "fixed: none, wording: cut, credit: true, lesser: all, blockers: all"},
		{3, 2000, 20, "fixed: none, wording: cut, credit: false, lesser: some, blockers: all"},
		{300, 20, 20, "fixed: none, wording: cut, credit: false, lesser: none, blockers: all"},
		{2000, 20, 20, "fixed: none, wording: cut, credit: false, lesser: none, blockers: some"},
	} {
		l := Ledger{Credit: NewCredit(files, both, key), Findings: slices.Concat(
			crowd(0, c.fixed, scorecard.High, scorecard.Fixed), crowd(3000, c.lesser, scorecard.Low, scorecard.Open), crowd(6000, c.blockers, scorecard.Blocker, scorecard.Open))}
		text, forgotten := fitter{key: key, gate: gate}.fit(l)
		got := opened(text)
		kept, wording := map[scorecard.Severity]int{}, "whole"
		for _, f := range got.Findings {
			kept[f.Severity]++
			if strings.HasSuffix(f.Claim, "…") {
				wording = "cut"
			}
		}
		share := func(s scorecard.Severity, of int) string {
			return cmp.Or(map[int]string{0: "none", of: "all"}[kept[s]], "some")
		}
		summary := fmt.Sprintf("fixed: %s, wording: %s, credit: %v, lesser: %s, blockers: %s",
			share(scorecard.High, c.fixed), wording, got.Credit != nil, share(scorecard.Low, c.lesser), share(scorecard.Blocker, c.blockers))
		if summary != c.want || len(text) > maxText {
			t.Errorf("got %s in %d bytes, want %s", summary, len(text), c.want)
		}
		if forgotten != c.blockers-kept[scorecard.Blocker] || (got.Lost == full) != (forgotten > 0) || Peek(text).MoreIDs != (kept[scorecard.Low] < c.lesser) {
			t.Errorf("%s: %d forgotten, lost %q, unlisted %q", summary, forgotten, got.Lost, got.Unlisted)
		}
	}
}

func TestAFixedFindingStaysUntilItsThreadIsMarked(t *testing.T) {
	fixed := crowd(0, 500, scorecard.Medium, scorecard.Fixed)
	text, _ := fitter{key: key, gate: gate, openThreads: []string{fixed[7].ID}}.fit(Ledger{Findings: fixed})
	if got := ids(text); !slices.Equal(got, []int{7}) {
		t.Errorf("kept %v", got)
	}
}

func TestWhatTheNextRunFindsAgainGoesBeforeAModelsBlocker(t *testing.T) {
	var l Ledger
	for n := range 2001 {
		l.Findings = append(l.Findings, finding(n, scorecard.Blocker))
		l.Findings[n].Static = n < 2000
	}
	if text := written(l, key); !slices.Contains(ids(text), 2000) || opened(text).Lost != "" {
		t.Errorf("the model's blocker went, or the ledger is lost: %q", opened(text).Lost)
	}
}
