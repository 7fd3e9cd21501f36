package policy

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/testkit/rig"
)

// committed loads the policy of a real default branch, for a change to src/a.ts.
func committed(t *testing.T, content rig.Files) InForce {
	t.Helper()
	checkout := rig.NewRepo(t)
	commit := checkout.Commit(content)
	repo, err := change.Open(t.Context(), checkout.Dir)
	rig.Must(t, err)
	t.Cleanup(repo.Close)
	trusted, err := repo.Tree(t.Context(), commit)
	rig.Must(t, err)
	f, err := Load(Request{Trusted: trusted, Head: trusted, Files: []string{"src/a.ts"}})
	rig.Must(t, err)
	return f
}

func TestEachFormatAppliesWhereItShould(t *testing.T) {
	f := run{edits: files{"top.go": ""}, trusted: files{
		DefaultPath:                       "rule-files: ['**/STYLE.md', 'lib/CLAUDE.md', 'app/[id]']",
		"CLAUDE.md":                       "MARK_no\n## Code Review Rules\nMARK_claude\n## Next\nMARK_no",
		"src/.cursor/BUGBOT.md":           "MARK_bugbot",
		"src/BUGBOT.md":                   "MARK_no",
		"web/STYLE.md":                    "MARK_style",
		"lib/CLAUDE.md":                   "MARK_all\n# Review guidelines\nMARK_once",
		"app/[id]/notes.txt":              "MARK_brackets",
		".github/copilot-instructions.md": "MARK_copilot",
		".github/instructions/deep/ts.instructions.md": "---\ndescription: x\napplyTo: '**/*.{ts,tsx}, *.js'\nexcludeAgent: coding-agent\n---\nMARK_ts",
		".github/instructions/one.instructions.md":     "---\napplyTo: '**'\nexcludeAgent: code-review\n---\nMARK_no",
		".github/instructions/list.instructions.md":    "---\napplyTo: '**'\nexcludeAgent: [coding-agent, code-review]\n---\nMARK_no",
		".github/instructions/manual.instructions.md":  "MARK_no",
		".coderabbit.yml": "tone_instructions: MARK_no\nreviews:\n  path_instructions:\n  - &a {path: 'src/**', instructions: MARK_rabbit}\n  - {<<: *a, path: lib/*.c}",
	}}.must(t)
	same(t, "notices", f.Notices, nil)
	var group sync.WaitGroup
	for file, want := range map[string]string{
		"top.go":        "MARK_copilot MARK_claude",
		"top.js":        "MARK_copilot MARK_ts MARK_claude",
		"src/x/a.ts":    "MARK_rabbit MARK_copilot MARK_ts MARK_claude MARK_bugbot",
		"web/a.css":     "MARK_copilot MARK_claude MARK_style",
		"lib/a.c":       "MARK_rabbit MARK_copilot MARK_claude MARK_all MARK_once",
		"app/[id]/a.go": "MARK_copilot MARK_claude MARK_brackets",
	} {
		group.Go(func() { same(t, file, marks(f.Guidance([]string{file})), want) })
	}
	group.Wait()
}

func TestLinksAreFollowedWithinTheDefaultBranch(t *testing.T) {
	f := committed(t, rig.Files{
		DefaultPath: "rule-files: src/rules",
		"CLAUDE.md": "# Code Review Rules\nMARK_once", "AGENTS.md": rig.Link("CLAUDE.md"),
		"REVIEW.md": rig.Link("hop"), "hop": rig.Link("short/../chain.md"), "short": rig.Link("docs/ai/"), "docs/chain.md": "\nMARK_chain",
		".cursor": rig.Link("docs/ai"), ".github/instructions": rig.Link("../docs/ai"), "src/rules": rig.Link("../docs/more"),
		"docs/ai/BUGBOT.md": "MARK_bugbot", "docs/ai/a.instructions.md": "---\napplyTo: src/**\n---\nMARK_copilot", "docs/more/a.md": "MARK_more",
		".github/council/rules/linked.md": rig.Link("../../../docs/taught.md"), "docs/taught.md": "MARK_taught",
		"src/REVIEW.md": rig.Link("CLAUDE.md"), "src/CLAUDE.md": rig.Link("REVIEW.md"), "src/AGENTS.md": rig.Link("../../CLAUDE.md"),
		".coderabbit.yml": rig.Link("/CLAUDE.md"), ".coderabbit.yaml": rig.Link("docs"),
	})
	same(t, "rules", marks(f.Guidance([]string{"src/a.ts"})), "MARK_taught MARK_once MARK_bugbot MARK_copilot MARK_chain")
	same(t, "under a named link", strings.Contains(f.Guidance([]string{"src/rules/x"}), "MARK_more"), true)
	noticed(t, f, "`src/REVIEW.md` (a loop", "`src/AGENTS.md` (a symbolic link that leads out", "`.coderabbit.yml` (a symbolic link that leads out",
		"`.coderabbit.yaml` (a symbolic link to a folder)")
	same(t, "notices", len(f.Notices), 1)
	for target, want := range map[string]string{"AGENTS.md MARK_once": "CLAUDE.md:2", "REVIEW.md MARK_chain": "REVIEW.md:2"} {
		name, quote, _ := strings.Cut(target, " ")
		place, _ := f.FindRule("src/a.ts", name, quote)
		same(t, target, place.Ref(), want)
	}
}

func TestATextThatTwoFoldersShareIsGivenOnceForBoth(t *testing.T) {
	f := run{trusted: files{"a/REVIEW.md": "MARK_same", "a/deep/REVIEW.md": "MARK_same\n", "b/REVIEW.md": "MARK_same"}}.must(t)
	same(t, "guidance", f.Guidance([]string{"b/x", "a/deep/x"}), "\n\nThe maintainers' review guidelines for the files in a, from a/REVIEW.md:\nMARK_same"+
		"\n\nThe maintainers' review guidelines for the files in b, from b/REVIEW.md:\nThe same as for the files in a, from a/REVIEW.md.")
}

func TestAnotherToolsBrokenFileIsANotice(t *testing.T) {
	const copilot, entries = ".github/instructions/a.instructions.md", "reviews:\n  path_instructions:\n  - {path: '**', instructions: MARK_sound}\n"
	for _, c := range []struct{ file, content, notice, marks string }{
		{".coderabbit.yaml", "reviews: [\n", "not valid YAML", ""},
		{".coderabbit.yaml", "a: b\nreviews: yes\n", "line 2: expected `reviews`", ""},
		{".coderabbit.yaml", "a: &a [*a]\n", "aliases", ""},
		{".coderabbit.yaml", entries + "  - {instructions: MARK_no}", "line 4: an entry needs", "MARK_sound"},
		{".coderabbit.yaml", entries + "  - {path: '!a', instructions: MARK_no}", "Only some", "MARK_sound"},
		{".coderabbit.yaml", entries + "  - {path: '*.@(go|c)', instructions: MARK_no}", "is not supported", "MARK_sound"},
		{".coderabbit.yaml", entries + "  - {path: a, instructions: [MARK_no]}", "plain value", "MARK_sound"},
		{copilot, "---\napplyTo: '**'\nMARK_no", "never closed", ""},
		{copilot, "---\napplyTo: '{a'\n---\nMARK_no", "not a valid glob", ""},
		{DefaultPath, "rule-files: STYEL.md", "matches `STYEL.md` in `rule-files`", ""},
	} {
		f := run{trusted: files{c.file: c.content}, edits: files{"a.go": ""}}.must(t)
		noticed(t, f, c.notice)
		same(t, c.content, marks(f.Guidance([]string{"a.go"})), c.marks)
	}
}

// countedTree notes the files that are read.
type countedTree struct {
	tree
	paths []string
	read  *[]string
}

func (t countedTree) Paths() []string { return t.paths }

func (t countedTree) Start(path string, limit int) (string, bool, error) {
	*t.read = append(*t.read, path)
	return t.tree.Start(path, limit)
}

func large() Request {
	all := files{DefaultPath: "rule-files: ['**/STYLE.md', docs/rules]", "docs/rules/a.md": "A."}
	for i := range 100_000 {
		all[fmt.Sprintf("src/p%d/x/%d.go", i/50, i)], all[fmt.Sprintf("src/p%d/STYLE.md", i/50)] = "", "Check it."
	}
	trusted := countedTree{tree{all}, all.Paths(), new([]string)}
	return Request{Trusted: trusted, Head: trusted, Files: []string{"src/p7/x/350.go"}}
}

func TestALargeRepositoryHasOnlyTheChangesGuidelinesRead(t *testing.T) {
	request := large()
	_, err := Load(request)
	rig.Must(t, err)
	same(t, "read", *request.Trusted.(countedTree).read, []string{"src/p7/STYLE.md"})
}

func BenchmarkLoadAmong100000Files(b *testing.B) {
	request := large()
	for b.Loop() {
		_, err := Load(request)
		rig.Must(b, err)
	}
}
