package policy

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// reviewHeading allows emphasis, a number, an emoji or a colon around the words.
var reviewHeading = regexp.MustCompile(`(?i)^\PL*(?:code[\s\pZ]+review[\s\pZ]+rules|review[\s\pZ]+guidelines)\PL*$`)

// reviewSections returns what stands under each heading "Code Review Rules" or "Review guidelines", up to the next heading of that level or above.
func reviewSections(markdown string) (sections []passage) {
	if !strings.Contains(strings.ToLower(markdown), "review") {
		return nil
	}
	lines := strings.Split(markdown, "\n")
	var open *heading
	for _, h := range append(headings(lines), heading{line: len(lines)}) {
		if open != nil && h.level <= open.level {
			sections, open = append(sections, passage{open.body + 1, lines[open.body:h.line]}), nil
		}
		if open == nil && reviewHeading.MatchString(h.title) {
			open = &h
		}
	}
	return sections
}

// heading starts at index line, and what it heads at index body.
type heading struct {
	level, line, body int
	title             string
}

// headings returns the document's own headings, and so none in a code block, a quote, a list or hidden HTML.
func headings(lines []string) (all []heading) {
	// A line's two ends decide what block it is. Without its middle it cannot nest deeply, which takes the parser quadratic time.
	const end = 48
	var source []byte
	starts := make([]int, len(lines))
	for i, line := range lines {
		starts[i] = len(source)
		line = strings.ReplaceAll(line, "\u00a0", " ") // some keyboards give it for the space after a #
		if len(line) > 2*end {
			line = line[:end] + line[len(line)-end:]
		}
		source = append(append(source, line...), '\n')
	}
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(source))
	for block := blocks.FirstChild(); block != nil; block = block.NextSibling() {
		h, ok := block.(*ast.Heading)
		if !ok || h.Lines().Len() == 0 {
			continue
		}
		start := h.Lines().At(0).Start
		after, _ := slices.BinarySearch(starts, start+1)
		line, body := after-1, after
		if underlined := !bytes.ContainsRune(source[starts[line]:start], '#'); underlined {
			body += h.Lines().Len()
		}
		all = append(all, heading{h.Level, line, body, string(h.Lines().Value(source))})
	}
	return all
}
