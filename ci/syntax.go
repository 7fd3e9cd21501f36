package ci

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// The verbs of commands.
const (
	waive       = "waive"
	acceptGaps  = "accept-gaps"
	reviewAgain = "review"
)

// command is a line that starts with /council. Its verb can be any word.
type command struct {
	verb string
	// words are all that follows the verb. id is the first of them if that is hexadecimal, and reason the others.
	words, id, reason string
}

var (
	commandLine = regexp.MustCompile("(?i)^`?/council(?:$|\\s+([\\w-]*):?\\s*(.*)$)")
	leadingID   = regexp.MustCompile("(?i)^`?([0-9a-f]+)\\b`?[:;,.]?\\s*")
)

// paragraphLines returns the lines of a comment's own paragraphs, and so none of a code block, a quote or hidden HTML.
func paragraphLines(body string) (lines []string) {
	source := []byte(body)
	for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() == ast.KindParagraph {
			lines = append(lines, strings.Split(string(block.Lines().Value(source)), "\n")...)
		}
	}
	return lines
}

// parseCommands reads the commands that start a line. Our own comments hold text
// from the change, and with a personal token their author has write permission.
func parseCommands(body string) (commands []command) {
	if strings.HasPrefix(body, markerStart) || !strings.Contains(strings.ToLower(body), "/council") {
		return nil
	}
	for _, line := range paragraphLines(sendersWords(body)) {
		line = strings.Join(strings.Fields(line), " ") // a pasted command can have no-break spaces
		m := commandLine.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		if strings.HasPrefix(line, "`") {
			m[2] = strings.TrimSuffix(m[2], "`")
		}
		c := command{verb: strings.ToLower(m[1]), words: m[2], reason: m[2]}
		if id := leadingID.FindStringSubmatch(c.words); id != nil {
			c.id, c.reason = strings.ToLower(id[1]), c.words[len(id[0]):]
		}
		commands = append(commands, c)
	}
	return commands
}
