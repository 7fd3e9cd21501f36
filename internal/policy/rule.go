package policy

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"github.com/council-action/council-action/internal/text"
)

// Rule is what the maintainers say of some files: an instruction, a rule file beside the policy, or a guideline.
type Rule struct {
	// Paths is empty for a rule that applies to all of its folder.
	Paths Globs
	Text  string

	// file is the name that a prompt shows, and source the file that it leads to if it is a link.
	file, source string
	// folder is "." for the root.
	folder string
	// written is the lines of source that Text comes from.
	written []passage
}

// passage is some consecutive lines of a file.
type passage struct {
	// first counts from 1.
	first int
	lines []string
}

// ruleOf is the rule that passages of Markdown make.
func ruleOf(passages ...passage) Rule {
	var parts []string
	for _, p := range passages {
		parts = append(parts, strings.Trim(strings.Join(p.lines, "\n"), "\n"))
	}
	return Rule{Text: strings.TrimSpace(strings.Join(parts, "\n\n")), written: passages}
}

// tail is the passage from body, which is how content ends.
func tail(content, body string) passage {
	return passage{1 + strings.Count(content[:len(content)-len(body)], "\n"), strings.Split(body, "\n")}
}

// scalarPassage returns those of a YAML file's lines that hold a value. The parser tells only where one starts.
func scalarPassage(lines []string, n *yaml.Node) passage {
	n = resolve(n)
	start := min(n.Line, len(lines)) - 1
	left := len(bare(n.Value))
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		start++
	} else if opening := []rune(lines[start]); n.Column <= len(opening) {
		left += len(bare(string(opening[:n.Column-1])))
	}
	end := start
	for left > 0 && end < len(lines) {
		left -= len(bare(lines[end]))
		end++
	}
	return passage{start + 1, lines[start:end]}
}

// squeeze takes out all white space, and spells each accent one way.
func squeeze(s string) string { return strings.Join(strings.Fields(norm.NFC.String(s)), "") }

var yamlQuoting = strings.NewReplacer(`\`, "", `"`, "", `'`, "")

// bare leaves of a text what is the same however YAML wraps and quotes it.
func bare(s string) string { return yamlQuoting.Replace(squeeze(s)) }

// matchesAny reports whether the rule's Paths take in any of files.
func (r *Rule) matchesAny(files []string) bool {
	return len(r.Paths) == 0 || slices.ContainsFunc(files, r.Paths.Match)
}

// covers reports whether r plainly applies wherever other does.
func (r *Rule) covers(other *Rule) bool {
	inFolder := r.folder == "." || strings.HasPrefix(other.folder+"/", r.folder+"/")
	return inFolder && (len(r.Paths) == 0 || slices.Contains(r.Paths, "**") || slices.Equal(r.Paths, other.Paths))
}

// about says which files the rule is for, and where it is from.
func (r *Rule) about() string {
	scope := "every file"
	if len(r.Paths) > 0 {
		scope = strings.Join(r.Paths, ", ")
	} else if r.folder != "." {
		scope = "the files in " + text.QuoteName(r.folder)
	}
	return scope + ", from " + text.QuoteName(r.file)
}
