package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/council-action/council-action/internal/text"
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
		switch err := checkSize(glob); {
		case err != nil:
			return nil, fmt.Errorf("%q %w", text.Clip(item, 80), err)
		case glob == "" || glob == ".":
			glob = "**"
		case strings.HasPrefix(glob, "!"):
			return nil, fmt.Errorf("%q starts with !, which is not supported: narrow with `paths` and leave out with `exclude`", item)
		case !doublestar.ValidatePattern(glob):
			return nil, fmt.Errorf("%q is not a valid glob: close each [ and {, as in src/**/*.{ts,tsx}", item)
		}
		globs = append(globs, glob)
	}
	return globs, new(expansion).add(globs)
}

// A match tries each alternative that the braces give, in time that grows with its length. These limits bound it.
const (
	maxGlobBytes    = 4096
	maxBraceDepth   = 8
	maxAlternatives = 1000
	maxDoubleStars  = 16
	// maxExpansion is for all the globs of a file or an input together.
	maxExpansion = 5000
)

func checkSize(glob string) error {
	if len(glob) > maxGlobBytes {
		return fmt.Errorf("is over the limit of %d bytes for a glob", maxGlobBytes)
	}
	switch count, depth := alternatives(glob); {
	case depth > maxBraceDepth:
		return fmt.Errorf("nests braces more than %d deep: write it as several globs", maxBraceDepth)
	case count > maxAlternatives:
		return fmt.Errorf("expands to more than %d alternatives: use * in place of some braces", maxAlternatives)
	case strings.Count(glob, "**") > maxDoubleStars:
		return fmt.Errorf("holds ** more than %d times: one matches any number of folders", maxDoubleStars)
	}
	return nil
}

// alternatives counts the globs without braces that glob stands for, up to one past the limit, and how deep its braces nest.
func alternatives(glob string) (count, depth int) {
	// An open brace has the count of what precedes it, and of its choices so far.
	type brace struct{ before, choices int }
	var open []brace
	count = 1
	inClass := false
	for i := 0; i < len(glob); i++ {
		switch c, last := glob[i], len(open)-1; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '{':
			open, count = append(open, brace{before: count}), 1
			depth = max(depth, len(open))
		case c == ',' && last >= 0:
			open[last].choices, count = open[last].choices+count, 1
		case c == '}' && last >= 0:
			open, count = open[:last], min(open[last].before*(open[last].choices+count), maxAlternatives+1)
		}
	}
	return count, depth
}

// expansion is the number of alternatives that braces add to some globs.
type expansion int

func (e *expansion) add(globs Globs) error {
	for _, glob := range globs {
		count, _ := alternatives(glob)
		*e += expansion(count - 1)
	}
	if *e > maxExpansion {
		return fmt.Errorf("the globs together expand to more than %d alternatives: use * in place of some braces", maxExpansion)
	}
	return nil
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
