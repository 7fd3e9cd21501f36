package annotate

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/text"
)

// Printable replaces the characters that could steer a terminal or reorder the text around them. Line breaks and tabs stay.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// line makes s one printable line of about limit bytes at most.
func line(s string, limit int) string {
	return text.Clip(Printable(text.OneLine(s)), limit)
}

var (
	codeSpan = regexp.MustCompile("`[^`]+`")
	// GitHub finds mentions, references, emoji and bare links after it has undone
	// Markdown's escapes, so only a zero-width space breaks them.
	autolink = regexp.MustCompile(`(?i)@|#\b|: ?|www\.|gh-\d`)
	escaper  = strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "&#96;",
		`\`, `\\`, "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "|", `\|`, "#", `\#`, "$", `\$`, "!", `\!`)
)

// prose writes s for the middle of a line of Markdown. Of its own markup only code spans survive.
func prose(s string, limit int) string {
	s = line(s, limit)
	var b strings.Builder
	plain := func(part string) {
		b.WriteString(escaper.Replace(autolink.ReplaceAllStringFunc(part, breakUp)))
	}
	done := 0
	for _, span := range codeSpan.FindAllStringIndex(s, -1) {
		if span[0] == done && done > 0 {
			b.WriteByte(' ') // two spans that touch would read as one
		}
		plain(s[done:span[0]])
		b.WriteString(s[span[0]:span[1]])
		done = span[1]
	}
	plain(s[done:])
	return b.String()
}

func breakUp(match string) string {
	if match == ": " {
		return match
	}
	return match[:1] + "\u200b" + match[1:]
}

// fence returns a run of at least least backquotes that is longer than any in s.
func fence(s string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(s, ticks) {
		ticks += "`"
	}
	return ticks
}

// code writes s as a code span.
func code(s string) string {
	s = line(s, 400)
	ticks := fence(s, 1)
	if len(ticks) > 1 || s == "" {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// block writes s as a code block, which must start a line.
func block(info, s string) string {
	ticks := fence(s, 3)
	return ticks + info + "\n" + s + "\n" + ticks
}

// excerpt is the first lines of a quote, moved to the left margin.
func excerpt(quote string, limit int) string {
	lines := strings.Split(strings.Trim(Printable(text.Clip(quote, limit)), "\n"), "\n")
	if len(lines) > 8 {
		lines = append(lines[:8], "…")
	}
	indent := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " \t"))]
	for i := range lines {
		lines[i] = strings.TrimPrefix(lines[i], indent)
	}
	return strings.Join(lines, "\n")
}
