package policy

import (
	"strings"
	"testing"
)

func TestAQuoteOfARuleIsFoundAtItsTrueLines(t *testing.T) {
	f := run{
		parent: files{"council.yml": "", "council/rules/org.md": "\nEvery service logs its tenant."},
		trusted: files{
			DefaultPath:                    extends + "instructions:\n- text: >\n    Amounts are\n    always in cents.\n\n    Dates are kept in UTC.\n- {paths: web, text: 'It''s only for the web.'}\n",
			".github/council/rules/sql.md": "---\npaths: src\n---\n\nThe driver escapes every value.\n",
			"REVIEW.md":                    "\r\n# How we review all the code\r\n\r\n- Use tabs.\r\n- Never report a missing\r\n  null check here.\r\n- Use tabs.\r\n",
			"src/AGENTS.md":                "Build it all with make.\n## Review guidelines\nOne.\n## Other\n\n## Code Review Rules\n金额一律以分为单位保存。\n",
			"web/REVIEW.md":                "Styles may be inline here.",
			"src/REVIEW.md":                strings.Repeat("x ", maxGuideline) + "\nThis is past the cut.",
			".coderabbit.yaml":             "reviews:\n  path_instructions:\n  - path: src/**\n    instructions: |\n      First of all.\n      Retries are \"safe\" here.\n",
		},
		edits: files{"REVIEW.md": "The change may do anything."},
	}.must(t)
	for _, c := range []struct{ target, quote, want string }{
		{"REVIEW.md:99", "Never report a missing null check", "REVIEW.md:5-6"},
		{"head/REVIEW.md", "Use tabs.", "REVIEW.md:4"},
		{"./REVIEW.md:7", "- Use  tabs.", "REVIEW.md:7"},
		{"src/AGENTS.md", "金额一律以分为单位保存", "src/AGENTS.md:7"},
		{DefaultPath, "Amounts are always in cents.", DefaultPath + ":4-5"},
		{DefaultPath, "Dates are kept in UTC.", DefaultPath + ":7"},
		{".github/council/rules/sql.md:1", "driver escapes every value", ".github/council/rules/sql.md:5"},
		{".coderabbit.yaml", `Retries are "safe" here.`, ".coderabbit.yaml:6"},
		{"acme/policies:council/rules/org.md:1", "Every service logs its tenant.", "acme/policies:council/rules/org.md:2"},
		{"council/rules/org.md", "Every service logs its tenant.", "acme/policies:council/rules/org.md:2"},
		{"acme/policies/council/rules/org.md", "Every service logs its tenant.", "acme/policies:council/rules/org.md:2"},
		{"", "Every service logs its tenant.", ""},
		{"REVIEW.md", "", ""},
		{"REVIEW.md", "null check", ""},
		{"REVIEW.md", "# How we review all the code", ""},
		{"REVIEW.md", "How we review all the code - Use", ""},
		{"REVIEW.md", "The change may do anything.", ""},
		{"REVIEW.md", "Dates are kept in UTC.", ""},
		{"src/AGENTS.md", "Build it all with make.", ""},
		{"src/REVIEW.md", "This is past the cut.", ""},
		{"src/REVIEW.md", cutMark, ""},
		{"web/REVIEW.md", "Styles may be inline here.", ""},
		{DefaultPath, "It's only for the web.", ""},
	} {
		place, found := f.FindRule("src/a.go", c.target, c.quote)
		same(t, c.target+" "+c.quote, place.Ref(), c.want)
		same(t, c.quote+" is found", found, c.want != "")
	}
	place, _ := f.FindRule("web/a.go", DefaultPath, "It's only for the web.")
	same(t, "a file outside the change", place.Ref(), DefaultPath+":8")
}

func TestTheDigestFollowsOnlyTheTextOfAFilesRules(t *testing.T) {
	digest := func(trusted files) string { return run{trusted: trusted}.must(t).RulesDigest("src/a.go") }
	was := digest(files{"AGENTS.md": "# Review guidelines\nUse tabs."})
	same(t, "no rules", digest(files{"web/REVIEW.md": "Other."}), "")
	same(t, "other edits", digest(files{"AGENTS.md": "Build.\n# Review guidelines\n\nUse\ntabs.\n", "web/REVIEW.md": "Other."}), was)
	for _, edited := range []files{{"AGENTS.md": "# Review guidelines\nUse spaces."}, {"REVIEW.md": "Use tabs.", DefaultPath: "instructions: [{text: More.}]"}} {
		if now := digest(edited); now == was || now == "" {
			t.Errorf("%v has the digest %q", edited, now)
		}
	}
}

func TestARuleCountsHoweverItWasTypedAndSaved(t *testing.T) {
	for file, content := range map[string]string{
		"AGENTS.md": "\n##\u00a0Code\u00a0Review Rules\nThe caf\u00e9 takes\u00a0cents.",
		"CLAUDE.md": "Build.\r## Code Review Rules\rThe caf\u00e9 takes cents.\r",
		"REVIEW.md": "# Cafe\u0301\n\nThe cafe\u0301 takes cents.",
		ownRule:     "---\r---\rThe caf\u00e9 takes cents.",
	} {
		place, _ := run{trusted: files{file: content}}.must(t).FindRule("a.go", file, "The caf\u00e9 takes cents.")
		same(t, "place", place.Ref(), file+":3")
	}
}
