package filetype

import (
	"path"
	"regexp"
	"strings"
)

// format reports whether a text could be what a kind of tool writes. It need only tell that from code that a person wrote.
type format func(content string) bool

// Each grammar matches the lines of a format, trimmed and with their strings emptied.
var (
	jsonLines    = grammar(`(?:[\s\[\]{}:,\d.eE+-]|""|true|false|null)*|\)\]\}'?`)
	tomlLines    = grammar(`(?:(?:[\w.-]|"")+ *=|[\s\[\]{},\d]|""|true|false)*|\[\[?[\w."-]+\]\]?|provider "" \{`)
	yamlLines    = grammar(yamlLine)
	yarnLines    = grammar(yamlLine + `|\S+(?:, \S+)*:|[\w@/."-]+ (?:""|[\w+/=.^~*-]+)`)
	goSumLines   = grammar(`\S+ v\S+ h1:\S+`)
	gradleLines  = grammar(`[\w.:+\[\],-]+(?:=[\w,.-]*)?`)
	mixLines     = grammar(`(?:%\{)?(?:""(?::| =>) \{:[\w\s{}\[\]:,"]*\},?)?\}?`)
	bundlerLines = grammar(`[A-Z ]+|\w+:(?: .*)?|[\w.-]+(?: \([\w\s.,<>=~!-]*\))?!?(?: sha\d+=\w+)?|ruby \d.*`)
)

const yamlLine = `[-?:] .*|(?:\S+|[A-Z ]+):(?: .*)?|\{\}`

var lockFiles = map[string]format{
	".terraform.lock.hcl": tomlLines, "Cargo.lock": tomlLines, "pdm.lock": tomlLines, "poetry.lock": tomlLines, "uv.lock": tomlLines,
	"Chart.lock": yamlLines, "Podfile.lock": yamlLines, "pnpm-lock.yaml": pnpmLock, "pubspec.lock": yamlLines,
	"Package.resolved": jsonLines, "Pipfile.lock": jsonLines, "bun.lock": jsonLines, "composer.lock": jsonLines, "deno.lock": jsonLines,
	"flake.lock": jsonLines, "npm-shrinkwrap.json": jsonLock, "package-lock.json": jsonLock, "packages.lock.json": jsonLock,
	"go.sum": goSumLines, "go.work.sum": goSumLines,
	"Gemfile.lock": bundlerLines, "gradle.lockfile": gradleLines, "mix.lock": mixLines, "yarn.lock": yarnLines,
}

var builtEndings = map[string]format{
	".min.js": minifiedScript, ".min.mjs": minifiedScript, ".min.css": minifiedStyles,
	".js.map": jsonLines, ".mjs.map": jsonLines, ".css.map": jsonLines,
}

// Tools run every .yaml or .json file of a folder, as a workflow or a manifest. Under those endings, the syntax proves too little.
var (
	pnpmKey     = regexp.MustCompile(`(?m)^lockfileVersion:`)
	manifestKey = regexp.MustCompile(`(?m)^["']?(?:apiVersion|jobs)["']?\s*:|"apiVersion"\s*:`)
)

func pnpmLock(content string) bool {
	start := sample(content)
	return yamlLines(content) && !manifestKey.MatchString(start) && (pnpmKey.MatchString(start) || !strings.Contains(start, ":"))
}

func jsonLock(content string) bool {
	return jsonLines(content) && !manifestKey.MatchString(sample(content))
}

// formatOf returns the format that a file's name promises, or nil.
func formatOf(file string) format {
	for ending, f := range builtEndings {
		if strings.HasSuffix(file, ending) {
			return f
		}
	}
	return lockFiles[path.Base(file)]
}

// GeneratedName reports whether a file is named as a lock file, a minified file or a source map is.
func GeneratedName(file string) bool { return formatOf(file) != nil }

// Misnamed reports whether a file has such a name, and is plainly no such thing.
func Misnamed(file, content string) bool {
	fits := formatOf(file)
	return fits != nil && StandIn(content) == 0 && !fits(content)
}

// sampleBytes is how much of a file is held against a grammar.
const sampleBytes = 64 << 10

var (
	// quoted takes a string that the sample cuts short for a whole one.
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.?)*(?:"|$)|'(?:[^']|'')*'`)
	// neutral lines say nothing of a format: blanks, comments and the markers of a merge conflict.
	neutral = regexp.MustCompile(`^(?:$|#|//|[<=>|]{7})`)
)

// grammar lets a quarter of the lines be anything, since tools add to their formats. A lone word fits any.
func grammar(line string) format {
	fits := regexp.MustCompile(`^(?:[\w.-]+|` + line + `)$`)
	return func(content string) bool {
		all, odd := 0, 0
		for line := range strings.Lines(sample(content)) {
			line = strings.TrimSpace(line)
			if neutral.MatchString(line) {
				continue
			}
			all++
			if !fits.MatchString(quoted.ReplaceAllString(line, `""`)) {
				odd++
			}
		}
		return !Script(content) && 4*odd <= all
	}
}

// sample ends with a line, or else after a quotation mark, so that it cuts no word in two.
func sample(content string) string {
	if len(content) <= sampleBytes {
		return content
	}
	return content[:strings.LastIndexAny(content[:sampleBytes], "\n\"")+1]
}

// longLine is more than people put on a line, and less than where a minifier wraps.
const longLine = 200

// spaced matches the white space that is only there for people.
var spaced = regexp.MustCompile(`^\s|[=,;:)] [^\s]| [={]`)

// minifiedScript allows a short script on one line, which cannot be told from a minified one unless it is spaced.
func minifiedScript(content string) bool {
	lines := codeLines(content)
	return !mostly(lines, func(line string) bool { return len(line) < longLine && (len(lines) > 2 || isSpaced(line)) })
}

// minifiedStyles allows a rule on each line.
func minifiedStyles(content string) bool {
	return !Script(content) && !mostly(codeLines(content), func(line string) bool { return len(line) < longLine && isSpaced(line) })
}

func isSpaced(line string) bool { return spaced.MatchString(quoted.ReplaceAllString(line, `""`)) }

// mostly reports whether over half of the bytes are on lines that pass a test. A minified file can hold short lines in a template.
func mostly(lines []string, test func(line string) bool) bool {
	all, passed := 0, 0
	for _, line := range lines {
		all += len(line)
		if test(line) {
			passed += len(line)
		}
	}
	return 2*passed > all
}

// codeLines leaves out blank lines, and the comments that start a line, as a licence does.
func codeLines(content string) (lines []string) {
	for content != "" {
		if comment, ok := strings.CutPrefix(strings.TrimLeft(content, " \t"), "/*"); ok {
			_, content, _ = strings.Cut(comment, "*/")
			content = strings.TrimLeft(content, " \t")
			continue
		}
		line, rest, _ := strings.Cut(content, "\n")
		if code := strings.TrimSpace(line); code != "" && !strings.HasPrefix(code, "//") {
			lines = append(lines, line)
		}
		content = rest
	}
	return lines
}
