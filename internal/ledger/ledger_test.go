package ledger

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const head = "9f2c4e1a7b3d5f60718293a4b5c6d7e8f9012345"

var (
	key   = seal.NewKey("a key that is long enough").For("acme/shop#12 Council")
	gate  = scorecard.Gate{FailOn: scorecard.Blocker}
	files = []File{{Paths: []string{"a.ts"}, Fingerprint: "A"}, {Paths: []string{"b.ts"}, Fingerprint: "B"}, {Paths: []string{"README.md"}}}
	both  = map[string]bool{"a.ts": true, "b.ts": true}
)

func finding(n int, severity scorecard.Severity) Finding {
	return Finding{CheckedAt: head, WordedAt: head, Checked: scorecard.Checked{
		ID: text.Digest(fmt.Sprint(n))[:12], Status: scorecard.Open, Personas: []string{"code-reviewer"}, Since: head,
		Location: scorecard.Location{Path: "a.ts", StartLine: n + 1, EndLine: n + 1},
		Finding:  scorecard.Finding{Severity: severity, Claim: "Claim " + text.Digest("claim", fmt.Sprint(n)), Evidence: fmt.Sprintf("call(%d)", n)},
	}}
}

func sample() Ledger {
	open, fixed := finding(1, scorecard.Blocker), finding(2, scorecard.Blocker)
	open.Judged = true
	open.Quote = "call"
	open.Opinion = &scorecard.Opinion{Upheld: true, Reason: "It holds."}
	fixed.Status, fixed.Fix = scorecard.Fixed, &Fix{Path: "b.ts", Digest: digest([]string{"guard()"}), Lines: 1, Count: 1}
	return Ledger{
		Head: head, Job: Job{Run: 77, Head: head}, Credit: NewCredit(files, both, key), Findings: []Finding{open, fixed},
		Limits: map[string]scorecard.Severity{"c5 " + open.ID: scorecard.Nit},
	}
}

// Pull requests hold ledgers of this format, so the stored one is never regenerated.
func TestTheStoredSampleOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("../../testdata/ledgers/v1.txt")
	if err != nil {
		t.Fatal(err)
	}
	got, sealed := decode(strings.TrimSpace(string(stored)), key)
	if !sealed || !reflect.DeepEqual(got, sample()) || !maps.Equal(got.Credit.Earned(files, key), both) || !got.Findings[1].Fix.Stands([]string{" guard( )"}) {
		t.Errorf("sealed: %v\n got %+v\nwant %+v", sealed, got, sample())
	}
	if s := Peek(strings.TrimSpace(string(stored))); s.Run != 77 || s.Head != head || len(s.IDs) != 2 {
		t.Errorf("%+v", s)
	}
}

// written is l's text.
func written(l Ledger, key seal.Key) string {
	text, _ := fitter{key: key, gate: gate}.fit(l)
	return text
}

// opened is what a run makes of a comment that has text for its ledger.
func opened(text string) Prior { return Open(Sources{Comments: []string{text}}, key) }

func ids(text string) (all []int) {
	for _, f := range opened(text).Findings {
		all = append(all, f.StartLine-1)
	}
	return all
}

func packed(json string) string {
	var b bytes.Buffer
	w := zlib.NewWriter(&b)
	_, _ = w.Write([]byte(json))
	_ = w.Close()
	return "1." + base64.RawURLEncoding.EncodeToString(b.Bytes()) + ".x"
}

func FuzzOpen(f *testing.F) {
	f.Add(`{"findings":[{"id":"0123456789ab","status":"fixed","severity":"low","personas":["a"],"fix":{"lines":-1}}]}`)
	f.Fuzz(func(t *testing.T, json string) {
		l := opened(packed(json)).Ledger
		for _, found := range l.Findings {
			if found.Fix != nil {
				found.Fix.Stands([]string{"a"})
			}
		}
		if l.Credit != nil || len(written(l, key)) > maxText {
			t.Errorf("%+v", l)
		}
	})
}

func TestALongQuoteIsCutToWhatCanBeFoundInTheChange(t *testing.T) {
	for _, c := range []struct {
		quote string
		lead  int
		want  string
	}{
		{"one\ntwo\nbug\n", 8, "two\nbug\n"},
		{"one\nbug\nthree\nfour", 4, "bug\nthree\n"},
		{"f(1, " + secrets.Masked + ", 2)", 0, "f(1, " + secrets.Masked},
	} {
		if got, _ := shorten(c.quote, c.lead, 10); got != c.want {
			t.Errorf("%q: got %q", c.quote, got)
		}
	}
}

func TestOnlyAQuoteThatWasFoundHasAnAge(t *testing.T) {
	misquoted := finding(1, scorecard.High)
	misquoted.Status, misquoted.Since = scorecard.Unverified, ""
	if l := opened(Record{Head: head, Findings: []Finding{misquoted}, Gate: gate}.Next(Current{}).Text); l.Findings[0].Since != "" {
		t.Errorf("its gap would say that its code is gone: %+v", l.Findings)
	}
}

func TestCredit(t *testing.T) {
	credit := NewCredit(files, map[string]bool{"a.ts": true}, key)
	for name, c := range map[string]struct {
		now  []File
		want int
	}{
		"unchanged, and one had a gap": {files, 1},
		"another file joins":           {append([]File{{Paths: []string{"c.ts"}, Fingerprint: "C"}}, files...), 1},
		"edited":                       {append([]File{{Paths: []string{"a.ts"}, Fingerprint: "A2"}}, files[1:]...), 0},
		"another file is renamed":      {[]File{files[0], {Paths: []string{"c.ts", "b.ts"}, Fingerprint: "B"}, files[2]}, 1},
		"it is renamed":                {append([]File{{Paths: []string{"c.ts", "a.ts"}, Fingerprint: "A"}}, files[1:]...), 0},
		"a skipped file leaves":        {files[:2], 0},
	} {
		if got := credit.Earned(c.now, key); len(got) != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestAFixStandsUntilItIsUndone(t *testing.T) {
	lines := func(s string) []string { return strings.Split(s, "|") }
	for _, c := range []struct {
		first, last    int
		before, after  string
		removed        bool
		stands, undone string
	}{
		{2, 2, "a", "a|guard()", false, "\tguard( )|b", "a|// guard()"},
		{2, 2, "return err", "return err|return err", false, "return err|x|return err", "return err"},
		{2, 2, "a|skip()", "a", true, "a|// skip()", "  skip()|a"},
		{2, 2, "if x:|check()", "if x:|    check()", false, "if y:|    check()", "if x:|check()"},
		{1, 3, "use()", "lock()|use()|unlock()", false, "a|lock()|use()|unlock()", "lock()|use()"},
		{1, 1, "use()|check()", "check()|use()", false, "check()||use()|a", "use()|check()"},
	} {
		fix := NewFix("a", c.first, c.last, c.removed, lines(c.before), lines(c.after))
		if !fix.Stands(lines(c.after)) || !fix.Stands(lines(c.stands)) || fix.Stands(lines(c.undone)) {
			t.Errorf("%+v: %+v", c, fix)
		}
	}
}

func TestAWaiverCoversWhatItsAuthorCouldRead(t *testing.T) {
	nit, blocker := finding(1, scorecard.Nit), finding(1, scorecard.Blocker)
	waiver := func(comment string) []Waiver {
		return []Waiver{{Waiver: scorecard.Waiver{ID: nit.ID, By: "lead"}, Comment: comment}}
	}
	// next is a run that sees some waivers at its start and others only at its end, and finds the blocker.
	next := func(read string, early, late []Waiver) (text string, waived bool) {
		prior := opened(read)
		w := prior.Waivers(early)
		return Record{Prior: prior, Head: head, Findings: []Finding{blocker}, Waivers: w, Gate: gate}.Next(Current{Comments: []string{read}, Waivers: late}).Text, w.Of(blocker.Checked) != nil
	}
	first := written(Ledger{Head: head, Findings: []Finding{nit}}, key)
	seen, _ := next(first, waiver("c1"), nil)
	unchecked, _ := next(seen, nil, nil)
	raced, _ := next(first, nil, waiver("c1"))
	replaced := first
	for range 2 {
		prior := opened(replaced)
		replaced = Record{Prior: prior, Head: head, Waivers: prior.Waivers(nil), Gate: gate}.Next(prior.Unchanged()).Text
	}
	refuted := blocker
	refuted.Status = scorecard.Refuted
	for name, c := range map[string]struct {
		read, comment string
		want          bool
	}{
		"given for a nit":                      {first, "c1", false},
		"a run later":                          {seen, "c1", false},
		"after a run that did not count it":    {unchecked, "c1", false},
		"given while the blocker was found":    {raced, "c1", false},
		"after a review left the nit out":      {replaced, "c1", false},
		"beside a refuted blocker":             {written(Ledger{Findings: []Finding{refuted, nit}}, key), "c1", false},
		"for a nit that there was no room for": {written(Ledger{Unlisted: scorecard.Nit}, key), "c1", false},
		"given again":                          {seen, "c2", true},
		"with no record":                       {"", "c1", true},
		"in the policy, which has no limits":   {first, "", true},
	} {
		if _, waived := next(c.read, waiver(c.comment), nil); waived != c.want {
			t.Errorf("%s: waived is %v", name, waived)
		}
	}
}
