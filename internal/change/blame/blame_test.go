package blame

import (
	"strings"
	"testing"
)

func TestWhatAMessageBlames(t *testing.T) {
	ids := strings.NewReplacer("<A>", "a1b2c3d", "<B>", "0123456789abcdef0123456789abcdef01234567")
	for message, want := range map[string]string{
		"Revert \"Add x\"\n\nThis reverts commit <B>.":                                 "revert <B>",
		"Revert \"Merge\"\n\nThis reverts commit <B>, reversing\nchanges made to <A>.": "revert <B>",
		"This reverts commits <A> and\n<B>.":                                           "revert <A>, revert <B>",
		"This partially reverts commit <A>.":                                           "fix <A>",
		"This reverts part of <A>.":                                                    "fix <A>",
		"Revert \"Fix a regression in <A>\"\n\nThis reverts commit <B>.":               "revert <B>",
		"Mend\n\nFixes: <A> (\"Add x\")\r\nFixes: <B>\r\n":                             "fix <A>, fix <B>",
		"Fixes: A1B2C3D":                 "fix <A>",
		"Fixes:<A>":                      "fix <A>",
		"Fixes: <A>,<B>":                 "fix <A>, fix <B>",
		"Fixes: 1234567":                 "fix 1234567",
		"Fixes: #12, <A>":                "fix <A>",
		"Fixes: `<A>`, `<B>`":            "fix <A>, fix <B>",
		"Fixes:\n\n- <A> (Add x)\n- <B>": "fix <A>, fix <B>",
		"Fixes: <A> (\"Mend f() after the\n regression in <B>\")":         "fix <A>",
		"Fixes: <A>\nLink: https://example.com/a/b/commit/<B>":            "fix <A>",
		"Fixes: <A>\n(cherry picked from commit <B>)":                     "fix <A>",
		"Fixes: https://example.com/a/b/commit/<B>#r1":                    "fix <B>",
		"Introduced in [it](https://example.com/a/b/pull/1/commits/<A>).": "fix <A>",
		"Broken by acme/shop@<A>":                                         "fix <A>",
		"Bisected to v1.2-14-g<A>":                                        "fix <A>",
		"This was a regression in <A>.":                                   "fix <A>",
		"The leak was introduced\nin commit\n<A>, last May.":              "fix <A>",
		"Mend a regression that crept into 8.1 with <A>":                  "fix <A>",
		"Regression: <A>":                   "fix <A>",
		"A crash (introduced in #12 (<A>))": "fix <A>",
		"Caused by <A> (Add x, 2026-01-02) and <B> (Add y, 2026-01-03).": "fix <A>, fix <B>",
		"Commit <A> (Add x, 2026-01-02)\naccidentally broke the build.":  "fix <A>",
		"<A> introduced a subtle bug.":                                   "fix <A>",
		"Regression from <A>, partly fixed in <B>":                       "fix <A>",
		"It does not start, regression from <A>":                         "fix <A>",
		"Since <A> (use f()) it fails. Caused by <B>.":                   "fix <B>",
		"Fix the helper introduced in <A>":                               "fix <A>",
		"A crash in the helper introduced in <A>":                        "fix <A>",
		"Reverted <A>": "revert <A>",

		"It was reverted in <A>":                               "",
		"Use the helper introduced in <A>":                     "",
		"Unused since it was introduced in <A>":                "",
		"Add a test for the regression introduced in <A>":      "",
		"Fixes: #1234567":                                      "",
		"Fixes: #123\n<A> added the flag.":                     "",
		"Fixes #123\n<A> added the flag.":                      "",
		"Fixes: CVE-2026-1234567":                              "",
		"Fixes: abc12":                                         "",
		"Fixes: <A>x":                                          "",
		"Fixes: https://example.com/a/b/issues/1234567":        "",
		"Regression: https://example.com/a/b/blob/<B>/x.go#L1": "",
		"fix: <A> is now the pinned version":                   "",
		"It was fixed in <A>.":                                 "",
		"Port the fix from <A>":                                "",
		"Add a regression test for <A>":                        "",
		"This is not a regression from <A>.":                   "",
		"Mend a regression. See <A>.":                          "",
		"Mend a regression\n\n<A> has the tests":               "",
		"- mend a regression\n- update to <A>":                 "",
		"<A> introduced a helper.":                             "",
		"<A> broke up the parser.":                             "",
		"Follow-up to <A>":                                     "",
		"Regression in <A>..<B>":                               "",
	} {
		var got []string
		for _, m := range In(ids.Replace(message)) {
			got = append(got, map[Kind]string{Fix: "fix ", Revert: "revert "}[m.Kind]+m.ID)
		}
		if strings.Join(got, ", ") != ids.Replace(want) {
			t.Errorf("%q blames %q, want %q", message, got, want)
		}
	}
}
