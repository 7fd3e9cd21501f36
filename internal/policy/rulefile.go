package policy

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/text"
)

// rulesFolder, in the folder beside a policy, holds one rule in each file.
const rulesFolder = "rules"

func (l *layer) readRules(src Source) error {
	return l.eachFile(src, rulesFolder, ".md", func(_, file, content string) (err error) {
		source := file
		if t, ok := src.(Tree); ok && t.Link(file) {
			source, err = follow(t, file)
			if err != nil {
				return &Error{file, 1, "the rule is " + err.Error()}
			}
			l.linked = append(l.linked, source)
			content, err = read(src, source)
			if err != nil {
				return err
			}
		}
		rule, err := parseRule(file, content)
		rule.source = source
		l.taught = append(l.taught, rule)
		return err
	})
}

func parseRule(file, content string) (Rule, error) {
	paths, body, err := parseScoped(file, content)
	if err != nil {
		return Rule{}, err
	}
	rule := ruleOf(tail(content, body))
	if rule.Text == "" {
		return Rule{}, &Error{file, 1, "the rule has no text: say what the reviewers should know"}
	}
	rule.Paths = paths
	rule.file, rule.folder = file, "."
	return rule, nil
}

// nameAsParents gives the layer's rules names such as acme/policies:council.yml, which cannot be taken for the repository's own files.
func (l *layer) nameAsParents(repository string) {
	for _, rules := range [][]Rule{l.instructions, l.taught} {
		for i := range rules {
			rules[i].file = repository + ":" + strings.TrimPrefix(rules[i].file, repository+"/")
		}
	}
}

var notInName = regexp.MustCompile(`[^a-z0-9_]+`)

// RuleFile returns a valid rule file for someone to add beside the policy, under a name that no rule has yet.
// Each of paths is a glob if it has a * other than in a final /**, and otherwise the very name of a file or folder.
func (f InForce) RuleFile(name string, paths []string, rule string) (file, content string) {
	stem := strings.Trim(text.Start(notInName.ReplaceAllString(strings.ToLower(name), "-"), 56), "-")
	if stem == "" || stem == "readme" {
		stem = "rule"
	}
	stem = path.Join(folderBeside(f.Policy.path), rulesFolder, stem)
	file = stem + ".md"
	for n := 2; slices.ContainsFunc(f.Policy.taught, func(r Rule) bool { return strings.EqualFold(r.file, file) }); n++ {
		file = fmt.Sprintf("%s-%d.md", stem, n)
	}

	var quoted []string
	for _, p := range paths {
		quoted = append(quoted, strconv.Quote(globFor(p))) // YAML has all of Go's escapes for valid UTF-8
	}
	rule = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text.Clip(rule, maxGuideline))
	// There is always front matter, so that a text which starts with --- is not taken for it.
	return file, fmt.Sprintf("---\npaths: [%s]\n---\n%s\n", cmp.Or(strings.Join(quoted, ", "), `"**"`), cmp.Or(strings.TrimSpace(rule), "Say here what the reviewers should know."))
}

var (
	// unwritable matches what a list of globs cannot hold, even behind a backslash.
	unwritable = regexp.MustCompile(`[,{}\p{Cc}\x{FFFD}]|^[\s\pZ]|[\s\pZ]$`)
	escapable  = regexp.MustCompile(`[][*?\\]|^!`)
)

// globFor returns a valid glob for one of RuleFile's paths.
func globFor(name string) string {
	literal, below := strings.CutSuffix(name, "/**")
	if _, err := parseGlobs(name); err == nil && strings.Contains(literal, "*") && text.Replace(name) == name {
		return name
	}
	for literal = path.Clean(literal); literal != "." && literal != "/"; literal = path.Dir(literal) {
		glob := unwritable.ReplaceAllString(escapable.ReplaceAllString(literal, `\$0`), "?")
		if below {
			glob += "/**"
		}
		if _, err := parseGlobs(glob); err == nil { // else it is too long
			return glob
		}
	}
	return "**"
}
