package evidence

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

func unmasked(_, content string) string { return content }

func unchanged(content string) *Checker {
	return NewChecker(nil, func(path string) (string, error) {
		if path != "a.go" {
			return "", fs.ErrNotExist
		}
		return content, nil
	}, unmasked)
}

func edited(t *testing.T, before, after string) *Checker {
	t.Helper()
	r := rig.NewRepo(t)
	base, head := r.Commit(rig.Files{"a.go": before}), r.Commit(rig.Files{"a.go": after})
	repo, err := change.Open(t.Context(), r.Dir)
	rig.Must(t, err)
	defer repo.Close()
	files, err := repo.Diff(t.Context(), base, head)
	rig.Must(t, err)
	rig.Must(t, repo.Load(t.Context(), files))
	return NewChecker(files, func(string) (string, error) { return "", fs.ErrNotExist }, unmasked)
}

func TestRealLinesLandOnTheirPlaceAndInventedOnesNowhere(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	pick := func(from ...string) string { return from[rng.IntN(len(from))] }
	for range 2000 {
		lines := make([]string, 1+rng.IntN(40))
		for i := range lines { // some start like a diff or a listing
			lines[i] = pick("", "\t", "    ") + pick("", "- ", "+", "7: ", "é ") + fmt.Sprintf("call(%d);", i)
		}
		c := unchanged(strings.Join(lines, pick("\n", "\r\n")))
		start := rng.IntN(len(lines))
		end := min(start+rng.IntN(4), len(lines)-1)
		var quote []string
		for i := start; i <= end; i++ {
			quote = append(quote, pick("", "  ", "+", fmt.Sprint(i+1, ": "), fmt.Sprint("+", i+1, ": "), fmt.Sprint(i+1, "\t"))+strings.TrimSpace(lines[i]))
		}
		target := fmt.Sprintf("%sa.go:%d", pick("", "./", "head/", "./head/"), rng.IntN(100))

		m, ok := c.Find(target, strings.Join(quote, pick("\n", "\r\n", "\n\n")))
		if want := (scorecard.Location{Path: "a.go", StartLine: start + 1, EndLine: end + 1}); !ok || m.Location != want {
			t.Fatalf("%q at %s: found %v at %+v, want %+v", quote, target, ok, m.Location, want)
		}
		i := rng.IntN(len(quote))
		quote[i] = strings.Replace(quote[i], "call", pick("cal", "calll", "Call"), 1)
		if _, ok := c.Find(target, strings.Join(quote, "\n")); ok {
			t.Fatalf("the invented %q verifies", quote)
		}
	}
}

func TestCheck(t *testing.T) {
	pad := func(name string) string { return rig.Lines(name, 10) }
	c := edited(t,
		"twice()\n"+pad("a")+"guard()\n"+pad("b")+"old(1)\n"+pad("c")+"guard()\ntwice()\n",
		"twice()\n"+pad("a")+pad("b")+"now(1) // why\n"+pad("c")+"guard()\ntwice()\n")
	for _, test := range []struct{ target, quote, want string }{
		{"a.go:22", "now(1) // why", "open a.go:22 fix"},
		{"a.go:22", "now(1)", "open a.go:22 "},
		{"a.go:1", "const b_8 = compute(8);", "open a.go:19 fix"},
		{"a.go:19", "const b_7 = compute(7);", "outside_change a.go:18 fix"},
		{"a.go:5", "twice()", "outside_change a.go:1 fix"},
		{"a.go:30", "twice()", "outside_change a.go:34 fix"},
		{"a.go:12", "-: guard()", "open a.go:12 "},
		{"a.go:32", "guard()", "outside_change a.go:33 fix"},
		{"a.go", "-old(1)\n+now(1) // why", "open a.go:22 "},
		{"a.go:2", "const a_1 = compute(1);\nconst a_3 = compute(3);", "unverified a.go:2 "},
		{"a.go:22", " \n+\n22:", "unverified a.go:22 "},
		{"../a.go:22", "now(1)", "unverified ../a.go:22 "},
		{"/etc/a.go", "now(1)", "unverified /etc/a.go "},
	} {
		f := c.Check(scorecard.Finding{Target: test.target, Evidence: test.quote, Suggestion: "fix"})
		if got := fmt.Sprint(f.Status, " ", f.Ref(), " ", f.Suggestion); got != test.want {
			t.Errorf("%q at %s: got %q, want %q", test.quote, test.target, got, test.want)
		}
	}
}

// Users keep ids in their waivers, so these values are a promise.
func TestIDsFollowTheCodeAndNeverChange(t *testing.T) {
	idOf := func(before, after, target, quote string) string {
		return edited(t, before, after).Check(scorecard.Finding{Target: target, Evidence: quote}).ID
	}
	for _, test := range []struct{ got, want string }{
		{idOf("a()\n", "a()\nbug()\n", "a.go:2", "bug()"), "e024315cd48a"},
		{idOf("a()\n", "x()\ny()\nz()\n\tbug()\n", "a.go:9", "bug"), "e024315cd48a"},
		{idOf("a()\n", "a()\nbug()\nb()\n", "a.go:1", "a()\nbug()\nb()"), "e024315cd48a"},
		{idOf("a()\n", "bug()\nbug()\n", "a.go:2", "bug()"), "6dca5e8a4c8b"},
		{idOf("a()\nbug()\n", "a()\n", "a.go:1", "bug()"), "9844f786f79a"},
	} {
		if test.got != test.want {
			t.Errorf("id %s, want %s", test.got, test.want)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("a\n  b\nc", "a.go:2", "+2: b\nc")
	f.Add("", "a.go", "[REDACTED]")
	f.Fuzz(func(t *testing.T, content, target, quote string) {
		m, ok := unchanged(content).Find(target, quote)
		if ok && (m.StartLine < 1 || m.EndLine < m.StartLine || m.EndLine > strings.Count(content, "\n")+1 || m.Touches) {
			t.Errorf("%+v", m)
		}
	})
}

func TestAQuoteMustIdentifyCode(t *testing.T) {
	c := unchanged("x\n});\nfoo(a);\nfoo(b);\ni++\n")
	for quote, want := range map[string]bool{"x": false, "});": false, "a": false, "foo": false, "foo(b": true, "i++": true} {
		if _, got := c.Find("a.go", quote); got != want {
			t.Errorf("%q verifies: %v", quote, got)
		}
	}
}

func TestASuggestionWritesNoStandIn(t *testing.T) {
	for suggestion, want := range map[string]string{"say('é')": "say('é')", "say('\uFFFD')": "", "say('[REDACTED]')": ""} {
		if got := unchanged("say(x)").Check(scorecard.Finding{Target: "a.go", Evidence: "say(x)", Suggestion: suggestion}).Suggestion; got != want {
			t.Errorf("%q: got %q", suggestion, got)
		}
	}
}

func TestAQuoteIsFoundAgainWhateverItsWhiteSpace(t *testing.T) {
	c := edited(t, "keep()\nguard( a )\n", "keep()\nif(x)\n\n\treturn  y; // why\n")
	for _, test := range []struct {
		quote   string
		removed bool
		want    string
	}{{"if (x) return y;", false, "[a.go:2-4]"}, {"guard(a)", true, "[a.go:2]"}, {"guard(a)", false, "[]"}, {"keep()", true, "[]"}} {
		got := []string{}
		for _, m := range c.Relocate("a.go", test.quote, test.removed) {
			got = append(got, m.Ref())
		}
		if fmt.Sprint(got) != test.want {
			t.Errorf("%q: got %v", test.quote, got)
		}
	}
}

func TestAMisquotedBlockerStaysUntilALaterAnswerMendsIt(t *testing.T) {
	said := func(target, quote, claim string) []scorecard.Finding {
		return []scorecard.Finding{{Target: target, Evidence: quote, Claim: claim, Severity: scorecard.Blocker}}
	}
	misquote := said("a.go:1", "invented()", "A")
	for name, test := range map[string]struct {
		final []scorecard.Finding
		want  string
	}{
		"withdrawn":         {nil, "[unverified]"},
		"repeated":          {misquote, "[unverified]"},
		"same claim":        {said("a.go:2", "two()", "A"), "[outside_change]"},
		"same lines":        {said("a.go:9", "one()", "B"), "[outside_change]"},
		"a different claim": {said("a.go:2", "two()", "B"), "[outside_change unverified]"},
	} {
		var got []scorecard.Status
		for _, f := range unchanged("one()\ntwo()\n").CheckAll([][]scorecard.Finding{misquote, misquote}, test.final) {
			got = append(got, f.Status)
		}
		if fmt.Sprint(got) != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
