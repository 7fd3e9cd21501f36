package opinion

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/track"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

const unsigned = "return decode(unsigned_token);\n"

// stored is the ledger that a run leaves once findings have been upheld.
func stored(findings ...ledger.Finding) ledger.Ledger {
	for i := range findings {
		findings[i].Judged = true
	}
	text := ledger.Record{Findings: findings, Gate: gate}.Next(ledger.Current{}).Text
	return ledger.Open(ledger.Sources{Comments: []string{text}}, seal.Key{}).Ledger
}

// rechecked says what one answer to every recheck makes of a ledger's findings.
func rechecked(h *track.Tracker, l ledger.Ledger, o *scorecard.Opinion) (string, []ledger.Finding) {
	results, _ := answer(h, l.Carry(h, gate, nil, ledger.Waivers{}), o)
	var all []string
	for _, f := range results {
		all = append(all, fmt.Sprint(f.Status, " ", f.Path, ":", f.EndLine))
	}
	return strings.Join(all, ", "), results
}

func TestABlockerIsFollowed(t *testing.T) {
	long := rig.Lines("a_long_name", 60)
	for name, c := range map[string]struct {
		base, first, second rig.Files
		target, quote, want string
		anywhere            bool
	}{
		"removed, in a file that git no longer pairs with the base's": {
			rig.Files{"a.ts": long + unsigned}, rig.Files{"a.ts": rig.Deleted, "b.ts": long}, rig.Files{"b.ts": "other();\n"}, "b.ts", unsigned, "open a.ts:1", false,
		},
		"at the end of a long quote":  {rig.Files{"a.ts": long}, rig.Files{"a.ts": long + unsigned}, nil, "a.ts", long + unsigned, "open a.ts:61", false},
		"in a name that is not UTF-8": {nil, rig.Files{"caf\xe9.ts": unsigned}, nil, "caf\xe9.ts", unsigned, "open caf\xe9.ts:1", false},
		"outside the change, and renamed": {
			rig.Files{"a.ts": unsigned + long}, rig.Files{"c.ts": "c();\n"}, rig.Files{"a.ts": rig.Deleted, "b.ts": unsigned + long}, "a.ts", unsigned, "open b.ts:1", true,
		},
	} {
		before, _ := pushes(t, c.base, c.first, nil)
		h, earlier := pushes(t, c.base, c.first, c.second)
		f := found(before, c.target, c.quote, scorecard.Blocker, earlier)
		f.Status, f.Anywhere = scorecard.Open, c.anywhere
		if got, _ := rechecked(h, stored(f), quoting(false, "", "")); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestOneOfThreeCopiesIsFixedAndStaysSo(t *testing.T) {
	first := rig.Files{"a.ts": "one();\n" + unsigned + "two();\n" + unsigned + "three();\n" + unsigned}
	second := rig.Files{"a.ts": "zero();\none();\ntwo();\n" + unsigned + "three();\n" + unsigned}
	before, _ := pushes(t, nil, first, nil)
	pushed, earlier := pushes(t, nil, first, second)
	again, _ := pushes(t, nil, second, nil)
	var findings []ledger.Finding
	for _, target := range []string{"a.ts:2", "a.ts:4", "a.ts:6"} {
		findings = append(findings, found(before, target, unsigned, scorecard.Blocker, earlier))
	}
	for _, h := range []*track.Tracker{pushed, again} {
		var got string
		got, findings = rechecked(h, stored(findings...), quoting(false, "", ""))
		if got != "fixed a.ts:2, open a.ts:4, open a.ts:6" {
			t.Fatal(got)
		}
		for i := range findings {
			findings[i].CheckedAt = earlier
		}
	}
}

func TestAFixCanBeShownWhenTheEarlierCommitIsLost(t *testing.T) {
	before, _ := pushes(t, nil, rig.Files{"a.ts": unsigned}, nil)
	l := stored(found(before, "a.ts", unsigned, scorecard.Blocker, strings.Repeat("1", 40)))
	for now, want := range map[string]scorecard.Status{
		"guard();\n" + unsigned: scorecard.Fixed, "if (signed) " + unsigned: scorecard.Fixed,
		unsigned: scorecard.Open, "return decode( unsigned_token ); // safe": scorecard.Open,
	} {
		h, _ := pushes(t, nil, rig.Files{"a.ts": now}, nil)
		if _, got := rechecked(h, l, quoting(false, "a.ts", now)); got[0].Status != want {
			t.Errorf("%q is %s", now, got[0].Status)
		}
	}

	h, _ := pushes(t, rig.Files{"a.ts": "verify(token);\n"}, rig.Files{"a.ts": unsigned}, nil)
	diff := "-verify(token);\n+" + unsigned
	if got, _ := rechecked(h, stored(found(h, "a.ts", diff, scorecard.Blocker, strings.Repeat("1", 40))), quoting(false, "a.ts", diff)); got != "open a.ts:1" {
		t.Errorf("on its own quote of both sides: %s", got)
	}
}

func TestAQuoteThatIsGoneIsNotAskedAboutWithOneThatIsThere(t *testing.T) {
	before, _ := pushes(t, nil, rig.Files{"a.ts": unsigned + "more();\n"}, nil)
	h, earlier := pushes(t, nil, rig.Files{"a.ts": unsigned + "more();\n"}, rig.Files{"a.ts": unsigned})
	l := stored(found(before, "a.ts", unsigned+"more();", scorecard.Blocker, earlier), found(before, "a.ts", unsigned, scorecard.Blocker, earlier))
	questions := Questions(l.Carry(h, gate, nil, ledger.Waivers{}), ledger.Waivers{}, nil, Terms{Gate: gate, Carried: true, Since: h.Since, Rules: rulebook{}})
	if len(questions) != 2 || slices.ContainsFunc(questions, func(q Question) bool { return len(q.Findings) != 1 }) {
		t.Errorf("%+v", questions)
	}
}
