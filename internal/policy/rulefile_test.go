package policy

import (
	"os"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
)

const ownRule = ".github/council/rules/own.md"

func TestRuleFilesArePolicy(t *testing.T) {
	r := run{
		parent:  files{"council.yml": "guidelines: false", "council/rules/own.md": "MARK_parent"},
		trusted: files{DefaultPath: extends, ownRule: "---\npaths: src\n---\nMARK_own", ".github/council/rules/README.md": "MARK_no", "REVIEW.md": "MARK_no"},
		edits:   files{ownRule: "MARK_head"},
	}
	f := r.must(t)
	same(t, "in its paths", marks(f.Guidance([]string{"src/a.go"})), "MARK_parent MARK_own")
	same(t, "elsewhere", marks(f.Guidance([]string{"a.go"})), "MARK_parent")
	same(t, "listed", f.Guidelines(), []Guideline{{Path: "acme/policies:council/rules/own.md"}, {Path: ownRule}})

	r.parent["council.yml"] += "\nlocked: instructions"
	f = r.must(t)
	same(t, "when locked", marks(f.Guidance([]string{"src/a.go"})), "MARK_parent")
	noticed(t, f, "so `"+ownRule+"` is ignored")
}

func TestAnInvalidRuleFileIsAFaultInThePolicy(t *testing.T) {
	for content, want := range map[string]string{
		"---\npath: src\n---\nText.":   `:2: unknown key "path"`,
		"---\npaths: '{a'\n---\nText.": ":2: paths:",
		"---\npaths: src\nText.":       ":1: the front matter is never closed",
		"---\npaths: src\n---\n":       ":1: the rule has no text",
	} {
		if f := (run{edits: files{ownRule: content}}).must(t); f.Invalid == nil || !strings.Contains(f.Invalid.Error(), ownRule+want) {
			t.Errorf("%q: got %v, want %q", content, f.Invalid, want)
		}
		run{trusted: files{ownRule: content}}.refused(t, ownRule+want)
	}
	linked := run{trusted: files{ownRule: "../../../rule.md", "rule.md": "Text."}, edits: files{"rule.md": ""}}
	same(t, "an edit of a link's target is invalid", linked.must(t).Invalid != nil, true)
}

func TestRuleFilesAreReadBesideAPolicyOnDisk(t *testing.T) {
	dir := rig.TempDir(t)
	rig.Must(t, os.MkdirAll(dir+"/council/rules/api", 0o700))
	for file, content := range (files{"p.yml": "", "council/rules/b.md": "MARK_b", "council/rules/api/a.md": "MARK_a"}) {
		rig.Must(t, os.WriteFile(dir+"/"+file, []byte(content), 0o600))
	}
	f, err := Load(Request{OnDisk: dir + "/p.yml", Trusted: tree{files{ownRule: "MARK_no"}}, Head: tree{}})
	rig.Must(t, err)
	same(t, "rules", marks(f.Guidance([]string{"a.go"})), "MARK_a MARK_b")
}

func TestAWrittenRuleFileIsValidAndAppliesToItsFolder(t *testing.T) {
	f := run{trusted: files{ownRule: "Taken."}}.must(t)
	for _, odd := range []string{"own", "README", "app/[id]", "{{name}}", "a,b", "!a", " a ", "a\nb", "---\npaths: x\n---", `a\"b`, "a: #b", "日本", "a\xff\x00b", "a\u2028b"} {
		for _, path := range []string{odd, odd + "/**"} {
			file, content := f.RuleFile(odd, []string{path}, odd+" MARK_text")
			with := run{trusted: files{ownRule: "Taken.", file: content}}.must(t)
			same(t, file+" is a new rule", len(with.Guidelines()), 2)
			same(t, content, marks(with.Guidance([]string{odd + "/a.go"})), "MARK_text")
			same(t, "elsewhere", marks(with.Guidance([]string{"other/a.go"})), "")
		}
	}
	file, content := f.RuleFile("SQL is escaped!", []string{"src/db", "**/*.{ts,tsx}"}, "Text.")
	same(t, "file", file, ".github/council/rules/sql-is-escaped.md")
	same(t, "content", content, "---\npaths: [\"src/db\", \"**/*.{ts,tsx}\"]\n---\nText.\n")
}
