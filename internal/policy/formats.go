package policy

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

// format is a kind of file in which a team keeps its guidelines.
type format struct {
	glob string
	// up is how many folders above its own a file applies. It goes no further than the root.
	up int
	// rules returns what counts of a file. Beside a fault, it returns those that are sound.
	rules func(doc document, content string) ([]Rule, error)
}

// toRoot is more folders than a path can have.
const toRoot = 1 << 12

// formats lists the files that are read with no setting.
var formats = []format{
	{"**/REVIEW.md", 0, wholeFile},
	{"**/.cursor/BUGBOT.md", 1, wholeFile},
	{"**/AGENTS.md", 0, underReviewHeadings},
	{"**/CLAUDE.md", 0, underReviewHeadings},
	{".github/copilot-instructions.md", toRoot, wholeFile},
	{".github/instructions/**/*.instructions.md", toRoot, scopedByFrontMatter},
	{".coderabbit.yaml", 0, pathInstructions},
	{".coderabbit.yml", 0, pathInstructions},
}

// formatsWith puts the policy's `rule-files` first, so that all of a file counts if they name it.
func formatsWith(ruleFiles Globs) (all []format) {
	for _, glob := range ruleFiles {
		all = append(all, formatsOf(glob)...)
	}
	return append(all, formats...)
}

var globSyntax = regexp.MustCompile(`[][{}*?\\]`)

// formatsOf reads a glob as Globs.Match does: it takes in all below a folder, and a name with brackets also matches as it is written.
func formatsOf(glob string) (all []format) {
	for _, spelling := range slices.Compact([]string{glob, globSyntax.ReplaceAllString(glob, `\$0`)}) {
		all = append(all, format{spelling, 0, wholeFile}, format{spelling + "/**", 0, wholeFile})
	}
	return all
}

// among returns the paths that are of the format.
func (f format) among(paths []string) (found []string) {
	// These two tests spare a large repository nearly every match.
	start := f.glob[:strings.IndexAny(f.glob+"*", `*?[{\`)]
	end := f.glob[strings.LastIndexAny(f.glob, `*?]}\/`)+1:]
	start = strings.TrimSuffix(start, "/")
	for _, file := range paths {
		if strings.HasPrefix(file, start) && strings.HasSuffix(file, end) && doublestar.MatchUnvalidated(f.glob, file) {
			found = append(found, file)
		}
	}
	return found
}

// leadsThrough reports whether the glob names folder on the way to its files. Any folder at all does not count.
func (f format) leadsThrough(folder string) bool {
	for glob := path.Dir(f.glob); glob != "." && glob != "**" && glob != "/"; glob = path.Dir(glob) {
		if doublestar.MatchUnvalidated(glob, folder) {
			return true
		}
	}
	return false
}

// folder returns the one that a file applies to.
func (f format) folder(file string) string {
	folder := path.Dir(file)
	for i := 0; i < f.up && folder != "."; i++ {
		folder = path.Dir(folder)
	}
	return folder
}

func wholeFile(_ document, content string) ([]Rule, error) {
	return []Rule{ruleOf(tail(content, content))}, nil
}

func underReviewHeadings(_ document, content string) ([]Rule, error) {
	return []Rule{ruleOf(reviewSections(content)...)}, nil
}

// scopedByFrontMatter reads a file of Copilot's. Without `applyTo`, it applies to no file.
func scopedByFrontMatter(doc document, content string) ([]Rule, error) {
	root, body, err := doc.frontMatter(content)
	if err != nil {
		return nil, err
	}
	rule := ruleOf(tail(content, body))
	excluded := false
	err = doc.pairs(root, "expected `key: value` lines", func(key, value *yaml.Node) (err error) {
		switch key.Value {
		case "applyTo":
			rule.Paths, err = doc.foreignGlobs(value)
		case "excludeAgent":
			excluded = slices.ContainsFunc(listItems(value), func(n *yaml.Node) bool { return strings.Contains(strings.ToLower(resolve(n).Value), "code-review") })
		}
		return err
	})
	if err != nil || excluded || len(rule.Paths) == 0 {
		return nil, err
	}
	return []Rule{rule}, nil
}

// pathInstructions reads CodeRabbit's settings.
func pathInstructions(doc document, content string) (rules []Rule, _ error) {
	root, err := doc.root(content)
	if err != nil {
		return nil, err
	}
	var settings struct {
		Reviews struct {
			Entries []yaml.Node `yaml:"path_instructions"`
		}
	}
	if err := root.Decode(&settings); err != nil {
		return nil, doc.misshapen(err, "`reviews` with a list `path_instructions`")
	}
	lines := strings.Split(content, "\n")
	var firstFault error
	for _, entry := range settings.Reviews.Entries {
		rule, err := doc.pathInstruction(&entry, lines)
		if err == nil {
			rules = append(rules, rule)
		} else if firstFault == nil {
			firstFault = err
		}
	}
	return rules, firstFault
}

func (d document) pathInstruction(n *yaml.Node, lines []string) (rule Rule, err error) {
	var entry struct{ Path, Instructions yaml.Node }
	if err := n.Decode(&entry); err != nil {
		return rule, d.misshapen(err, "an entry with `path` and `instructions`")
	}
	if entry.Path.IsZero() || entry.Instructions.IsZero() || empty(&entry.Path) {
		return rule, d.errorf(n, "an entry needs `path` and `instructions`")
	}
	rule.Paths, err = d.foreignGlobs(resolve(&entry.Path))
	if err != nil {
		return rule, err
	}
	rule.Text, err = d.scalar(&entry.Instructions, "instructions")
	rule.written = []passage{scalarPassage(lines, &entry.Instructions)}
	return rule, err
}

// misshapen puts the decoder's complaint, which names our types, in the user's terms.
func (d document) misshapen(err error, expected string) error {
	line := 1
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		_, _ = fmt.Sscanf(mismatch.Errors[0], "line %d:", &line) // the first line will do otherwise
	}
	return &Error{d.file, line, "expected " + expected + ", and no key twice"}
}

// extendedGlob finds what other tools take as a pattern, and ours would take as a name.
var extendedGlob = regexp.MustCompile(`^!|[@+!?*]\(.*\)`)

// foreignGlobs reads the globs of another tool's file.
func (d document) foreignGlobs(n *yaml.Node) (globs Globs, err error) {
	for _, item := range listItems(n) {
		if slices.ContainsFunc(splitList(item.Value), extendedGlob.MatchString) {
			return nil, d.errorf(item, "%q is not supported: a glob takes *, **, ?, [ab] and {a,b}", item.Value)
		}
	}
	err = d.globs(&globs)(n)
	return globs, err
}
