package policy

import (
	"slices"
	"strings"
)

// Guidance returns what the maintainers say of any of files, as text for a prompt.
func (f InForce) Guidance(files []string) string {
	var b strings.Builder
	for _, in := range f.Policy.Instructions {
		if slices.ContainsFunc(files, in.Paths.Match) {
			b.WriteString("\n\nThe maintainers say of " + strings.Join(in.Paths, ", ") + ": " + in.Text)
		}
	}
	return b.String()
}
