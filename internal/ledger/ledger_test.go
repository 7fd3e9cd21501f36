package ledger

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/seal"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const head = "9f2c4e1a7b3d5f60718293a4b5c6d7e8f9012345"

var (
	key   = seal.NewKey("a key that is long enough").For("acme/shop#12 Council")
	gate  = scorecard.Gate{FailOn: scorecard.Blocker}
	files = []File{{[]string{"a.ts"}, "A"}, {[]string{"b.ts"}, "B"}, {[]string{"README.md"}, ""}}
	both  = map[string]bool{"a.ts": true, "b.ts": true}
)

func finding(n int, severity scorecard.Severity) Finding {
	return Finding{CheckedAt: head, Said: head, Checked: scorecard.Checked{
		ID: text.Digest(fmt.Sprint(n))[:12], Status: scorecard.Open, Personas: []string{"code-reviewer"}, Since: head,
		Location: scorecard.Location{Path: "a.ts", StartLine: n + 1, EndLine: n + 1},
		Finding:  scorecard.Finding{Severity: severity, Claim: "Claim " + text.Digest("claim", fmt.Sprint(n)), Evidence: fmt.Sprintf("call(%d)", n)},
	}}
}

func sample() Ledger {
	open, fixed := finding(1, scorecard.Blocker), finding(2, scorecard.Blocker)
	open.Judged, open.Quote, open.Opinion = true, "call", &scorecard.Opinion{Upheld: true, Reason: "It holds."}
	fixed.Status, fixed.Fix = scorecard.Fixed, NewFix("b.ts", 1, 1, false, nil, []string{"guard()"})
	return Ledger{
		Head: head, Job: Job{77, head}, Credit: NewCredit(files, both, key), Findings: []Finding{open, fixed},
		Limits: map[string]scorecard.Severity{"c5 " + open.ID: scorecard.Nit},
	}
}

// Pull requests hold ledgers of this format, so the stored one is never regenerated.
func TestTheStoredSampleOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("../../testdata/ledgers/v1.txt")
	if err != nil {
		t.Fatal(err)
	}
	got, notice := Open(strings.TrimSpace(string(stored)), key)
	if notice != "" || !reflect.DeepEqual(got, sample()) || !maps.Equal(got.Credit.Earned(files, key), both) || !got.Findings[1].Fix.Stands([]string{" guard( )"}) {
		t.Errorf("%s\n got %+v\nwant %+v", notice, got, sample())
	}
	if s := Peek(strings.TrimSpace(string(stored))); s.Run != 77 || s.Head != head || len(s.IDs) != 2 {
		t.Errorf("%+v", s)
	}
}

func packed(json string) string {
	var b bytes.Buffer
	w := zlib.NewWriter(&b)
	_, _ = w.Write([]byte(json))
	_ = w.Close()
	return "1." + base64.RawURLEncoding.EncodeToString(b.Bytes()) + ".x"
}

func TestABadLedgerEarnsNoCreditAndSaysWhy(t *testing.T) {
	good := sample().Text(key, gate)
	edited := sample()
	edited.Findings = edited.Findings[1:]
	forged := edited.Text(seal.Key{}, gate)
	for name, c := range map[string]struct {
		text, says string
		findings   int
	}{
		"cut in its body":        {good[:len(good)/2], "cut or damaged", 0},
		"cut in its seal":        {good[:len(good)-5], "no credit", 2},
		"without its seal":       {forged, "no credit", 1},
		"with another's seal":    {forged + good[strings.LastIndex(good, ".")+1:], "no credit", 1},
		"of another key":         {sample().Text(seal.NewKey("another key, long enough").For("acme/shop#12 Council"), gate), "no credit", 2},
		"of another request":     {sample().Text(seal.NewKey("a key that is long enough").For("acme/shop#13 Council"), gate), "no credit", 2},
		"from a newer version":   {"2" + good[1:], "newer version", 0},
		"inflating":              {packed(`{"head":"` + strings.Repeat(" ", 5<<20) + `"}`), "limit of 4 MiB", 0},
		"a million findings":     {packed(`{"findings":[` + strings.Repeat("{},", 1<<20) + `{}]}`), "cut or damaged", 0},
		"not JSON":               {packed("no"), "cut or damaged", 0},
		"an option for a commit": {packed(`{"head":"--upload-pack=x"}`), "cut or damaged", 0},
		"a path for a persona":   {packed(`{"findings":[{"id":"0123456789ab","status":"open","severity":"low","personas":["../x"]}]}`), "no credit", 0},
		"prose":                  {"damaged", "cut or damaged", 0},
	} {
		if l, notice := Open(c.text, key); l.Credit != nil || len(l.Findings) != c.findings || !strings.Contains(notice, c.says) {
			t.Errorf("%s: credit %v, %d findings, and the notice %q", name, l.Credit, len(l.Findings), notice)
		}
	}
	if l, notice := Open(good, seal.NewKey("short")); l.Credit != nil || len(l.Findings) != 2 || notice != "" {
		t.Errorf("with no key: %+v, %q", l, notice)
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(`{"findings":[{"id":"0123456789ab","status":"fixed","severity":"low","personas":["a"],"fix":{"lines":-1}}]}`)
	f.Fuzz(func(t *testing.T, json string) {
		l, _ := Open(packed(json), key)
		for _, found := range l.Findings {
			if found.Fix != nil {
				found.Fix.Stands([]string{"a"})
			}
		}
		if l.Credit != nil || len(l.Text(key, gate)) > maxText {
			t.Errorf("%+v", l)
		}
	})
}

func TestWhatGoesWhenRoomIsShort(t *testing.T) {
	for _, c := range []struct {
		blockers, lesser int
		want             string
	}{
		{3, 20, "credit, all lesser, all blockers"},
		{3, 2000, "no credit, some lesser, all blockers"},
		{2000, 20, "no credit, no lesser, some blockers, overflow"},
	} {
		l := Ledger{Credit: NewCredit(files, both, key)}
		for n := range c.lesser + c.blockers {
			l.Findings = append(l.Findings, finding(n, map[bool]scorecard.Severity{true: scorecard.Low, false: scorecard.Blocker}[n < c.lesser]))
		}
		written := l.Text(key, gate)
		got, _ := Open(written, key)
		blockers := len(slices.DeleteFunc(slices.Clone(got.Findings), func(f Finding) bool { return !f.stops(gate) }))
		share := func(n, of int) string {
			return map[bool]string{true: "some"}[n > 0 && n < of] + map[int]string{0: "no", of: "all"}[n]
		}
		summary := fmt.Sprintf("%scredit, %s lesser, %s blockers%s", map[bool]string{true: "no "}[got.Credit == nil],
			share(len(got.Findings)-blockers, c.lesser), share(blockers, c.blockers), map[bool]string{true: ", overflow"}[got.Overflow])
		if summary != c.want || len(written) > maxText {
			t.Errorf("got %s in %d bytes, want %s", summary, len(written), c.want)
		}
	}
}

func TestWhatTheNextRunFindsAgainGoesBeforeAModelsBlocker(t *testing.T) {
	var l Ledger
	for n := range 2001 {
		l.Findings = append(l.Findings, finding(n, scorecard.Blocker))
		l.Findings[n].Own = n < 2000
	}
	if !slices.Contains(ids(l.Text(key, gate)), 2000) {
		t.Error("the model's blocker went")
	}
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
	if l, _ := Open(Record{Head: head, Findings: []Finding{misquoted}, Gate: gate}.Update()("", nil), key); l.Findings[0].Since != "" {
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
		"another file joins":           {append([]File{{[]string{"c.ts"}, "C"}}, files...), 1},
		"edited":                       {append([]File{{[]string{"a.ts"}, "A2"}}, files[1:]...), 0},
		"another file is renamed":      {[]File{files[0], {[]string{"c.ts", "b.ts"}, "B"}, files[2]}, 1},
		"it is renamed":                {append([]File{{[]string{"c.ts", "a.ts"}, "A"}}, files[1:]...), 0},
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

func ids(text string) (all []int) {
	l, _ := Open(text, key)
	for _, f := range l.Findings {
		all = append(all, f.StartLine-1)
	}
	return all
}

func TestAnUpdateKeepsWhatAnotherRunAdded(t *testing.T) {
	write := func(findings ...Finding) string { return Ledger{Head: head, Findings: findings}.Text(key, gate) }
	blocker := func(n int) Finding { return finding(n, scorecard.Blocker) }
	read := write(blocker(1))
	meanwhile := write(blocker(1), blocker(2), finding(3, scorecard.Low))
	r := Record{Read: read, Head: head, Findings: []Finding{blocker(4), finding(5, scorecard.Low)}, Gate: gate, Key: key}
	if got := ids(r.Update()(meanwhile, nil)); !slices.Equal(got, []int{4, 5, 2}) {
		t.Errorf("a whole run: %v", got)
	}
	r.Partial = true
	if got := ids(r.Update()(meanwhile, nil)); !slices.Equal(got, []int{1, 2, 3, 4}) {
		t.Errorf("the queue: %v", got)
	}
	if r.Findings = r.Findings[1:]; r.Update()("2.newer", nil) != "2.newer" {
		t.Error("a run with nothing to add rewrote the block")
	}
}

func TestAWaiverCoversWhatItsAuthorCouldRead(t *testing.T) {
	nit, blocker := finding(1, scorecard.Nit), finding(1, scorecard.Blocker)
	waiver := func(comment string) []Waiver { return []Waiver{{scorecard.Waiver{ID: nit.ID, By: "lead"}, comment}} }
	// next is a run that sees some waivers at its start and others only at its end, and finds the blocker.
	next := func(read string, early, late []Waiver) (text string, waived bool) {
		l, _ := Open(read, key)
		w := l.Waivers(early)
		return Record{Read: read, Head: head, Findings: []Finding{blocker}, Waivers: w, Gate: gate, Key: key}.Update()(read, late), w.Of(blocker.Checked) != nil
	}
	first := Ledger{Head: head, Findings: []Finding{nit}}.Text(key, gate)
	seen, _ := next(first, waiver("c1"), nil)
	unchecked, _ := next(seen, nil, nil)
	raced, _ := next(first, nil, waiver("c1"))
	replaced := first
	for range 2 {
		l, _ := Open(replaced, key)
		replaced = Record{Read: replaced, Head: head, Waivers: l.Waivers(nil), Gate: gate, Key: key}.Update()(replaced, nil)
	}
	refuted := blocker
	refuted.Status = scorecard.Refuted
	for name, c := range map[string]struct {
		read, comment string
		want          bool
	}{
		"given for a nit":                    {first, "c1", false},
		"a run later":                        {seen, "c1", false},
		"after a run that did not count it":  {unchecked, "c1", false},
		"given while the blocker was found":  {raced, "c1", false},
		"after a review left the nit out":    {replaced, "c1", false},
		"beside a refuted blocker":           {Ledger{Findings: []Finding{refuted, nit}}.Text(key, gate), "c1", false},
		"given again":                        {seen, "c2", true},
		"with no record":                     {"", "c1", true},
		"in the policy, which has no limits": {first, "", true},
	} {
		if _, waived := next(c.read, waiver(c.comment), nil); waived != c.want {
			t.Errorf("%s: waived is %v", name, waived)
		}
	}
}
