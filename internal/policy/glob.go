package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Globs match paths from the repository's root. A glob that matches a folder matches all below it.
type Globs []string

// Match reports whether any glob matches path.
func (g Globs) Match(path string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		// A name with brackets, such as app/[id], also matches as it is written.
		return strings.HasPrefix(path+"/", glob+"/") || doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
	})
}

func parseGlobs(value string) (Globs, error) {
	var globs Globs
	for _, item := range splitList(value) {
		glob := strings.Trim(strings.TrimPrefix(item, "./"), "/")
		switch {
		case glob == "" || glob == ".":
			glob = "**"
		case strings.HasPrefix(glob, "!"):
			return nil, fmt.Errorf("%q starts with !, which is not supported: narrow with `paths` and leave out with `exclude`", item)
		case !doublestar.ValidatePattern(glob):
			return nil, fmt.Errorf("%q is not a valid glob: close each [ and {, as in src/**/*.{ts,tsx}", item)
		}
		globs = append(globs, glob)
	}
	return globs, nil
}

// splitList splits at line breaks, and at commas outside a glob's braces.
func splitList(value string) []string {
	var items []string
	depth, start := 0, 0
	for i, r := range value + "\n" {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == '\n' || r == ',' && depth <= 0:
			if item := strings.TrimSpace(value[start:i]); item != "" {
				items = append(items, item)
			}
			depth, start = 0, i+1
		}
	}
	return items
}
