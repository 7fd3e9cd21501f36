package plan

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

// byRisk decides what a short budget is spent on. Batches of the same files
// stay together, so that a file is more likely to be finished than begun.
func byRisk(batches []Batch) []Batch {
	type rated struct {
		Batch
		risk int
	}
	all, known := make([]rated, len(batches)), map[*Part]int{}
	for i, b := range batches {
		all[i] = rated{b, -1}
		for _, p := range b.Parts {
			if _, ok := known[p]; !ok {
				known[p] = risk(p.file.Path)
			}
			all[i].risk = max(all[i].risk, known[p])
		}
	}
	slices.SortStableFunc(all, func(a, b rated) int {
		return cmp.Or(b.risk-a.risk, cmp.Compare(a.Parts[0].file.Path, b.Parts[0].file.Path), a.Parts[0].index-b.Parts[0].index)
	})
	sorted := make([]Batch, len(all))
	for i, b := range all {
		sorted[i] = b.Batch
	}
	return sorted
}
