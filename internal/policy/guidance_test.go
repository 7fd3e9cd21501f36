package policy

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestWhereASectionStartsAndEnds(t *testing.T) {
	for markdown, want := range map[string]string{
		"# A\nno\n## Review guidelines\nyes\n### Sub\nyes\n## B\nno":            "yes\n### Sub\nyes",
		"###### REVIEW GUIDELINES ##\nyes\n# B\nno":                             "yes",
		"## 3. **Review guidelines:**\n\nyes":                                   "yes",
		"Review Guidelines\n---\nyes\n\nNext\n===\nno":                          "yes",
		"# Review guidelines\n```sh\n# comment\n```\n- a\n---\nyes\n# B":        "```sh\n# comment\n```\n- a\n---\nyes",
		"# Review guidelines\n~~~~\n~~~\n# never closed":                        "~~~~\n~~~\n# never closed",
		"## Review guidelines\none\n## B\nno\n## Review guidelines\ntwo":        "one\n\ntwo",
		"```\n## Review guidelines\nno\n```\n    # Review guidelines\nno":       "",
		"<!--\n## Review guidelines\nno\n-->\n## Not review guidelines\nno":     "",
		"Review guidelines\nno\n#Review guidelines\nno\n## Review guidelines":   "",
		"<!-- " + strings.Repeat("long ", 99) + "-->\n# Review guidelines\nyes": "yes",
	} {
		same(t, markdown, ruleOf(reviewSections(markdown)...).Text, want)
	}
}

func marks(guidance string) string {
	return strings.Join(regexp.MustCompile(`MARK_\w+`).FindAllString(guidance, -1), " ")
}

func TestAFileGetsTheGuidelinesOfItsFolderAndAbove(t *testing.T) {
	r := run{
		trusted: files{
			"AGENTS.md": "MARK_build\r\n## Review guidelines\r\nMARK_root\r\n", "a/REVIEW.md": "MARK_a", "a/b/AGENTS.md": "# Review guidelines\nMARK_ab",
			"ab/REVIEW.md": "MARK_other", "far/REVIEW.md": "\x00", "gen/REVIEW.md": "\x00", DefaultPath: "exclude: gen",
		},
		edits: files{"a/b/c/d.go": "", "ab/e.go": "", "a/REVIEW.md": "MARK_head", "gen/f.go": ""},
	}
	f := r.must(t)
	same(t, "notices, since no unrelated file is read", f.Notices, nil)
	same(t, "listed", len(f.Guidelines()), 4)
	same(t, "one file", marks(f.Guidance([]string{"a/b/c/d.go"})), "MARK_root MARK_a MARK_ab")
	same(t, "two files", marks(f.Guidance([]string{"ab/e.go", "a/b/c/d.go"})), "MARK_root MARK_a MARK_other MARK_ab")

	r.edits = files{"ab/e.go": ""}
	same(t, "in another change", r.must(t).Guidance([]string{"ab/e.go"}), f.Guidance([]string{"ab/e.go"}))
	r.given = Values{"guidelines": "false"}
	same(t, "when off", r.must(t).Guidance([]string{"ab/e.go"}), "")
}

func TestGuidelinesAreMaskedAndBounded(t *testing.T) {
	secret := fmt.Sprintf("ghp_%.18x", sha256.Sum256([]byte("guideline")))
	r := run{
		trusted: files{
			"REVIEW.md":   "MARK_root " + strings.Repeat(".", maxGuideline-len(cutMark)-41) + " " + secret + " " + strings.Repeat("é", maxGuidelineSource),
			"a/REVIEW.md": "MARK_a " + strings.Repeat("é", 8000), "a/b/REVIEW.md": "MARK_ab " + strings.Repeat("é", 8000), "a/b/c/REVIEW.md": "MARK_abc MARK_end",
			"link/REVIEW.md": "../MARK_target", "link/AGENTS.md": "../CLAUDE.md", "data/REVIEW.md": "\x00",
		},
		edits: files{"a/b/c/d.go": "", "link/e.go": "", "data/f.go": ""},
	}
	for window, room := range map[string]int{"": maxPromptGuidelines, "8000": 4000} {
		r.given = Values{"context-window": window}
		f := r.must(t)
		noticed(t, f, "in `REVIEW.md` are cut", "from `data/REVIEW.md` (not text), `link/AGENTS.md` (a symbolic link to a file that is not in the repository), `link/REVIEW.md` (a symbolic link to a file that is not in the repository).", "the longest are cut")
		all := f.Guidance(r.edits.Paths())
		same(t, "guidelines given", marks(all), "MARK_root MARK_a MARK_ab MARK_abc MARK_end")
		if len(all) > room || !utf8.ValidString(all) || strings.Contains(f.Guidance([]string{"top.go"}), "ghp_") {
			t.Errorf("%d bytes in a room of %d, or a broken character or a credential", len(all), room)
		}
	}
}

func wide(folders int) run {
	r := run{trusted: files{"REVIEW.md": strings.Repeat("Be careful. ", 300)}, edits: files{}}
	for i := range 50 * folders {
		r.trusted[fmt.Sprintf("src/p%d/REVIEW.md", i/50)], r.edits[fmt.Sprintf("src/p%d/x/%d.go", i/50, i)] = fmt.Sprint(i/50, strings.Repeat(" Check it.", 50)), ""
	}
	return r
}

func TestAPromptOverManyFoldersIsBoundedAndTheSameInAnyOrder(t *testing.T) {
	r := wide(200)
	f, paths := r.must(t), r.edits.Paths()
	all := f.Guidance(paths)
	slices.Reverse(paths)
	if len(all) > maxPromptGuidelines+len(cutMark) || !strings.HasSuffix(all, cutMark) || all != f.Guidance(paths) {
		t.Errorf("%d bytes, ending in %q", len(all), all[len(all)-50:])
	}
}

func BenchmarkGuidanceForEachOf50000Files(b *testing.B) {
	r := wide(1000)
	f, paths := r.must(b), r.edits.Paths()
	for b.Loop() {
		for i := range paths {
			f.Guidance(paths[i : i+1])
		}
	}
}

func BenchmarkTheWorstAgentsFiles(b *testing.B) {
	for name, unit := range map[string]string{
		"quotes": ">", "lists": "- ", "brackets": "[a](", "blank lines": "\n", "headings": "# Review guidelines\n", "nested lines": strings.Repeat("- ", 48) + "a\n\n\n\n",
	} {
		r := run{trusted: files{"AGENTS.md": "# Review guidelines\n" + strings.Repeat(unit, maxGuidelineSource/len(unit))}, edits: files{"a.go": ""}}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r.must(b)
			}
		})
	}
}
