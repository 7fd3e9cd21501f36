package conductor

import (
	"cmp"
	"regexp"
	"slices"
)

// The first pattern that matches a path gives its risk. Any other path has risk 0.
var risks = []struct {
	path *regexp.Regexp
	risk int
}{
	{regexp.MustCompile(`(?i)(^|[/_.-])(tests?|specs?|testdata|fixtures?|mocks?|examples?|docs?|snap)([/_.-]|$)`), -1},
	{regexp.MustCompile(`(?i)auth|login|session|token|passw|secret|crypt|permission|secur|admin|payment|billing|\.github/`), 2},
	{regexp.MustCompile(`(?i)migrat|sql|upload|middleware|handler|controller|route|api/|deploy|docker|helm|\.tf$`), 1},
}

func risk(path string) int {
	for _, r := range risks {
		if r.path.MatchString(path) {
			return r.risk
		}
	}
	return 0
}

// sortByRisk decides what a short budget is spent on. Batches of the same files
// stay together, so that a file is more likely to be finished than begun.
func sortByRisk(batches []*Batch) {
	highest, known := map[*Batch]int{}, map[*part]int{}
	for _, b := range batches {
		highest[b] = -1
		for _, p := range b.parts {
			if _, ok := known[p]; !ok {
				known[p] = risk(p.file.Path)
			}
			highest[b] = max(highest[b], known[p])
		}
	}
	slices.SortStableFunc(batches, func(a, b *Batch) int {
		return cmp.Or(highest[b]-highest[a], cmp.Compare(a.parts[0].file.Path, b.parts[0].file.Path), a.parts[0].index-b.parts[0].index)
	})
}
