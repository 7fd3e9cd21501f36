package evidence

import (
	"slices"
	"strings"
	"unicode"

	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
)

// usable returns what of a suggestion can take the place of the matched lines, which must be whole lines of the head. That may be nothing.
func (m Match) usable(suggestion string) string {
	if suggestion == "" || !m.Whole || m.Removed {
		return ""
	}
	lines := m.head.Shown()
	suggestion = trim(suggestion, lines[:m.StartLine-1], lines[m.StartLine-1:m.EndLine], lines[m.EndLine:])
	if holdsStandIn(suggestion) || m.garbles(suggestion) {
		return ""
	}
	return suggestion
}

// holdsStandIn reports whether a suggestion would write into a file what only stood in for its content.
func holdsStandIn(suggestion string) bool {
	return strings.Contains(suggestion, secrets.Masked) || strings.ContainsAny(suggestion, "\uFFFD␀") || strings.Contains(suggestion, filetype.ImageLeftOut)
}

// garbles reports whether a suggestion would write \xNN, or a guess at a letter, for bytes that are not UTF-8.
func (m Match) garbles(suggestion string) bool {
	if !m.head.Escaped() {
		return false
	}
	written, shown := m.head.Lines[m.StartLine-1:m.EndLine], m.head.Shown()[m.StartLine-1:m.EndLine]
	escapes := text.Escapes(suggestion)
	if !slices.Equal(written, shown) {
		return len(escapes) > 0 || strings.ContainsFunc(suggestion, func(r rune) bool { return r > unicode.MaxASCII })
	}
	// An escape that these lines spell out is the language's own. Any other may be copied from elsewhere in the file.
	own := text.Escapes(strings.Join(written, "\n"))
	return slices.ContainsFunc(escapes, func(escape string) bool { return !slices.Contains(own, escape) })
}
