package ci

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// placement is what a reader of a comment takes one of its bytes for.
type placement byte

const (
	// notSaid is a code block, a quote in HTML, or anything that does not show.
	notSaid placement = iota
	said
	inCodeSpan
	inQuote
)

var (
	// htmlPart is something that does not show, a tag, or a fenced block, which Markdown does not see right below a tag.
	htmlPart = regexp.MustCompile(`(?ism)<!--.*?(?:-->|\z)|<[?!][^>]*>|<(/?)([a-z][\w-]*)(?:"[^"]*"|'[^']*'|[^'"<>])*>|` +
		"^ *```[^`\n]*\n.*?(?:^ *```|\\z)|^ *~~~.*?(?:^ *~~~|\\z)")
	quotingTags = []string{"blockquote", "pre", "code"}
)

// placements returns the placement of each byte. Lists, headings and HTML change nothing about the text in them.
func placements(body string) []placement {
	source := []byte(body)
	places := make([]placement, len(source))
	html := bytes.Repeat([]byte(" "), len(source)) // the source's HTML, each byte where it was
	quotes := 0
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch {
		case node.Kind() == ast.KindBlockquote && entering:
			quotes++
		case node.Kind() == ast.KindBlockquote:
			quotes--
		case entering:
			for _, s := range segments(node) {
				switch {
				case quotes > 0:
					fill(places[s.Start:s.Stop], inQuote)
				case node.Kind() == ast.KindCodeSpan:
					fill(places[s.Start:s.Stop], inCodeSpan)
				default:
					fill(places[s.Start:s.Stop], said)
				}
				if node.Kind() == ast.KindHTMLBlock || node.Kind() == ast.KindRawHTML {
					copy(html[s.Start:], source[s.Start:s.Stop])
				}
			}
		}
		return ast.WalkContinue, nil
	})
	unsayHTML(places, html)
	return places
}

// segments returns where a node's text is. It is nil for a code block, and for a node that only holds others.
func segments(node ast.Node) (all []text.Segment) {
	switch n := node.(type) {
	case *ast.Paragraph, *ast.TextBlock, *ast.Heading:
		return n.Lines().Sliced(0, n.Lines().Len())
	case *ast.HTMLBlock:
		all = slices.Clone(n.Lines().Sliced(0, n.Lines().Len()))
		if n.HasClosure() {
			all = append(all, n.ClosureLine)
		}
	case *ast.RawHTML:
		return n.Segments.Sliced(0, n.Segments.Len())
	case *ast.CodeSpan:
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			if part, ok := child.(*ast.Text); ok {
				all = append(all, part.Segment)
			}
		}
	}
	return all
}

// unsayHTML takes out HTML's own parts, and what lies between its tags for quotes and code.
func unsayHTML(places []placement, html []byte) {
	depth, done := 0, 0
	for _, m := range htmlPart.FindAllSubmatchIndex(html, -1) {
		if depth == 0 {
			done = m[0]
		}
		fill(places[done:m[1]], notSaid)
		done = m[1]
		if m[4] < 0 || !slices.Contains(quotingTags, strings.ToLower(string(html[m[4]:m[5]]))) {
			continue
		}
		if closes := m[3] > m[2]; closes {
			depth = max(depth-1, 0)
		} else {
			depth++
		}
	}
	if depth > 0 {
		fill(places[done:], notSaid)
	}
}

func fill(places []placement, with placement) {
	for i := range places {
		places[i] = with
	}
}
