package text

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Raw reads UTF-8, or UTF-16 with a byte order mark. A stray byte, one that is no part of a character in UTF-8, stays as it is.
func Raw(data []byte) string {
	if !marked(data) {
		return string(data)
	}
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // these decoders replace, and never fail
	return string(decoded)
}

// marked reports whether data could start with a byte order mark. Other text is spared the decoder, and a sixth of a copy's time.
func marked(data []byte) bool { return len(data) > 0 && data[0] >= 0xef }

// Decode is Raw with stray bytes replaced.
func Decode(data []byte) string { return Replace(Raw(data)) }

// Replace turns stray bytes into U+FFFD. Stored ids are made from its result, so that must never change.
func Replace(raw string) string {
	if utf8.ValidString(raw) {
		return raw
	}
	replaced, _ := unicode.UTF8.NewDecoder().String(raw) // it never fails
	return replaced
}

// Escape writes each stray byte as \xNN, so that a reader can tell one from another.
func Escape(raw string) string {
	if utf8.ValidString(raw) {
		return raw
	}
	var b strings.Builder
	for raw != "" {
		r, size := utf8.DecodeRuneInString(raw)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, `\x%02x`, raw[0])
		} else {
			b.WriteString(raw[:size])
		}
		raw = raw[size:]
	}
	return b.String()
}

var (
	escape       = regexp.MustCompile(`\\x[89a-fA-F][[:xdigit:]]`)
	replacements = regexp.MustCompile(`\x{FFFD}+`)
)

// Escapes returns all in s that Escape could have written, in either case.
func Escapes(s string) []string { return escape.FindAllString(s, -1) }

// Respell takes a piece of what Replace made of a text, and returns each way in which escaped, made by Escape of the same text, spells it.
func Respell(piece, escaped string) []string {
	pattern := replacements.ReplaceAllLiteralString(regexp.QuoteMeta(Replace(piece)), `(?:`+escape.String()+`|\x{FFFD})+`)
	spelling, err := regexp.Compile(pattern)
	if err != nil { // the piece is too long for a pattern, so any line could hold it
		return Lines(escaped)
	}
	return spelling.FindAllString(escaped, -1)
}
