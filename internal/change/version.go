package change

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/text"
)

// Version is one side of a changed file. The zero Version is an absent file.
type Version struct {
	Path, Blob string
	// Lines are set by Load. They hold U+FFFD for bytes that are not UTF-8.
	Lines []string
	// escaped is set where there are such bytes.
	escaped []string
	// withImages is set where Lines leave a notebook's images out.
	withImages []string
	mode       string
}

// VersionOf is the Version of a text as Tree.Read gives it.
func VersionOf(raw string) Version {
	v := Version{Lines: text.Lines(text.Replace(raw))}
	if !utf8.ValidString(raw) {
		v.escaped = text.Lines(text.Escape(raw))
	}
	return v
}

// Stored returns Lines with any image data still in them.
func (v Version) Stored() []string {
	if v.withImages != nil {
		return v.withImages
	}
	return v.Lines
}

// Shown returns Lines as a model sees them, with \xNN for each byte that is not UTF-8.
func (v Version) Shown() []string {
	if v.Escaped() {
		return v.escaped
	}
	return v.Lines
}

// Escaped reports whether the file holds bytes that are not UTF-8.
func (v Version) Escaped() bool { return v.escaped != nil }

func (v *Version) setText(raw string) {
	shown := filetype.WithoutImages(v.Path, raw)
	read := VersionOf(showNULs(shown))
	v.Lines, v.escaped = read.Lines, read.escaped
	if len(shown) < len(raw) {
		v.withImages = text.Lines(showNULs(text.Replace(raw)))
	}
}

// Exists reports whether the file is there on this side.
func (v Version) Exists() bool { return v.Blob != "" }

// Link reports whether the file is a symbolic link, whose one line is its target.
func (v Version) Link() bool { return v.mode == modeLink }

// showNULs makes NUL bytes visible. Search tools skip a file that holds one.
func showNULs(content string) string { return strings.ReplaceAll(content, "\x00", "␀") }

// sameLineCount reports whether git, which splits at every 0x0A byte, numbers
// the lines as the decoded text does. Only UTF-16 can differ.
func sameLineCount(data []byte, decoded string) bool {
	return bytes.Count(data, []byte("\n")) == strings.Count(decoded, "\n")
}
