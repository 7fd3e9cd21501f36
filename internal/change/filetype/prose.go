package filetype

import (
	"path"
	"slices"
	"strings"
)

// Prose reports whether a file is documentation, by its name.
func Prose(file string) bool {
	return slices.Contains([]string{".md", ".rst", ".adoc"}, strings.ToLower(path.Ext(file)))
}
