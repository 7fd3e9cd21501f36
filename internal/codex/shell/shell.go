// Package shell reads the commands that a model runs, as a shell would parse
// them. It only steers and witnesses: the sandbox stops what it misses.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in a word for a part that only the running shell can tell, such as a variable.
const unknown = "\x00"

// parse returns an empty script for a command that is not valid, since that runs nothing.
func parse(command string) *syntax.File {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return &syntax.File{}
	}
	return file
}

// value is a word without its quotes.
func value(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	return join(w.Parts, false)
}

func join(parts []syntax.WordPart, quoted bool) string {
	var b strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			if quoted {
				b.WriteString(strings.ReplaceAll(p.Value, `\"`, `"`))
			} else {
				b.WriteString(strings.ReplaceAll(p.Value, `\`, ""))
			}
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			b.WriteString(join(p.Parts, true))
		default:
			b.WriteString(unknown)
		}
	}
	return b.String()
}

func values(words []*syntax.Word) []string {
	args := make([]string, len(words))
	for i, w := range words {
		args[i] = value(w)
	}
	return args
}

// Words returns a command's words without their quotes, and apart from those
// the ones that the shell would expand to file names.
func Words(command string) (words, globs []string) {
	for node := range syntax.Preorder(parse(command)) {
		w, ok := node.(*syntax.Word)
		if !ok {
			continue
		}
		expands := strings.Contains(value(w), unknown) && strings.ContainsAny(value(w), "./") // such as lib/$name.ts
		for _, part := range w.Parts {
			lit, bare := part.(*syntax.Lit)
			expands = expands || bare && strings.ContainsAny(lit.Value, "*?[{")
		}
		words = append(words, strings.ReplaceAll(value(w), unknown, " "))
		if expands {
			globs = append(globs, strings.ReplaceAll(value(w), unknown, "*"))
		}
	}
	return words, globs
}

// Quote makes s one word.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
