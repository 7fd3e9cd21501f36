package filetype

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Opaque is a kind of content that stands where a file's text should be, and tells a reviewer nothing.
type Opaque int

// The kinds of Opaque content. The zero value is none of them.
const (
	LFSPointer Opaque = iota + 1
	Ciphertext
	MostlyNUL
)

// lfsPointer is the whole of a pointer, so that no code can ride along:
// https://github.com/git-lfs/git-lfs/blob/main/docs/spec.md
var lfsPointer = regexp.MustCompile(`^version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n` +
	`(?:ext-\d-\w+ sha256:[0-9a-f]{64}\r?\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*$`)

const gitCryptHeader = "\x00GITCRYPT\x00"

// StandIn tells what a git filter leaves in the place of a file.
func StandIn(content string) Opaque {
	if lfsPointer.MatchString(content) {
		return LFSPointer
	}
	// A shell would skip the header and run what follows, so that must be no text.
	if rest, ok := strings.CutPrefix(content, gitCryptHeader); ok && noText(rest) {
		return Ciphertext
	}
	return 0
}

// IsMostlyNUL asks for a third, since UTF-16 falls short of a half with each letter beyond Latin.
func IsMostlyNUL(content string) bool {
	return content != "" && 3*strings.Count(content, "\x00") >= utf8.RuneCountInString(content)
}

// SpacedByNULs reports whether content is text with single NUL bytes between its letters, as no image or archive is.
func SpacedByNULs(content string) bool {
	return IsMostlyNUL(content) && !strings.Contains(content, "\x00\x00") && !noText(strings.ReplaceAll(content, "\x00", ""))
}
