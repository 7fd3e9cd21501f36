package backtest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// slack is how many lines a finding may lie from those that a fix changed.
const slack = 3

// Bugs is what `--bugs` adds to a Result.
type Bugs struct {
	// Searched is how many commits' messages were read, and Blamed how many changes they blame, whatever `--last` is.
	Searched int `json:"commits_searched"`
	Blamed   int `json:"blamed"`
	// Caught counts the reviewed changes with a hint of a catch.
	Caught int `json:"caught"`
}

// Bug is what `--bugs` adds to a Change.
type Bug struct {
	// FixedBy is the first of Fixes.
	FixedBy string `json:"fixed_by"`
	// Caught says that any of Fixes gives a hint of a catch.
	Caught bool  `json:"caught"`
	Fixes  []Fix `json:"fixes"`
}

// Fix is a later commit that blames a change.
type Fix struct {
	Commit string `json:"commit"`
	Title  string `json:"title"`
	Date   string `json:"date"`
	// Names is the commit in its message: the change, or one that the change merged.
	Names  string `json:"names"`
	Revert bool   `json:"revert"`
	Caught bool   `json:"caught"`
	// Findings are the ids of the open findings on lines that it changed or, for a revert, of those that blocked.
	Findings []string `json:"findings"`
	// Error says why its lines could not be compared.
	Error string `json:"error,omitempty"`
}

// findBugs takes as steps the newest changes that a later commit blames.
func (b *Backtest) findBugs(ctx context.Context, repo *change.Repo, tip string, last int, title func(string) string) error {
	search, err := repo.FindBlamed(ctx, tip)
	if err != nil {
		return err
	}
	b.bugs = &Bugs{Searched: search.Commits, Blamed: len(search.Blamed)}
	for _, blamed := range search.Blamed[:min(last, len(search.Blamed))] {
		for i, fix := range blamed.Fixes {
			blamed.Fixes[i].Title = title(fix.Title)
		}
		b.steps, b.fixes = append(b.steps, blamed.Landed), append(b.fixes, blamed.Fixes)
	}
	if repo.Shallow(ctx) {
		b.notices = append(b.notices, "This is a shallow clone, so older changes are out of sight. `git fetch --unshallow` gets the rest.")
	}
	if len(search.LeftOut) > 0 {
		b.notices = append(b.notices, leftOutNotice(search.LeftOut))
	}
	return nil
}

func leftOutNotice(counts map[change.LeftOut]int) string {
	var parts []string
	for reason, words := range []string{
		change.NotInHistory:  "not in this history",
		change.Ambiguous:     "too short to tell which commit is meant",
		change.MergedWithFix: "merged together with the fix",
		change.Relanded:      "of a revert that was itself reverted",
		change.NoParent:      "with no earlier commit here to compare with",
	} {
		if n := counts[change.LeftOut(reason)]; n > 0 {
			parts = append(parts, text.Number(n)+" "+words)
		}
	}
	return fmt.Sprintf("Blamed ids that were left out: %s.", strings.Join(parts, "; "))
}

// compare returns the changes, each with how its review stands to its fixes.
func (b *Backtest) compare(ctx context.Context, changes []Change) []Change {
	changes = slices.Clone(changes)
	for i, c := range changes {
		var fixes []Fix
		for _, fix := range b.fixes[i] {
			hits, err := b.hits(ctx, c, fix)
			fixes = append(fixes, compared(fix, hits, err))
		}
		changes[i] = c.withFixes(fixes)
	}
	return changes
}

func compared(fix change.Fix, hits []Finding, err error) Fix {
	f := Fix{Commit: fix.Commit, Title: fix.Title, Date: fix.Date, Names: fix.Named, Revert: fix.Revert, Caught: len(hits) > 0, Findings: []string{}}
	for _, hit := range hits {
		f.Findings = append(f.Findings, hit.ID)
	}
	if err != nil {
		f.Error = err.Error()
	}
	return f
}

func (c Change) withFixes(fixes []Fix) Change {
	c.Bug = &Bug{FixedBy: fixes[0].Commit, Caught: slices.ContainsFunc(fixes, func(f Fix) bool { return f.Caught }), Fixes: fixes}
	c.Findings = slices.Clone(c.Findings)
	for i, finding := range c.Findings {
		if n := slices.IndexFunc(fixes, func(f Fix) bool { return slices.Contains(f.Findings, finding.ID) }); n >= 0 {
			c.Findings[i].LaterChangedBy = &fixes[n].Commit
		}
	}
	return c
}

// hits returns the findings that hint at the fault which fix mends.
func (b *Backtest) hits(ctx context.Context, c Change, fix change.Fix) (hits []Finding, _ error) {
	if fix.Revert { // it changes every line, so any finding would lie on one
		return c.stopping(b.Settings.Gate()), nil
	}
	var open []Finding
	var spans []change.Span
	for _, f := range c.Findings {
		if f.Status == scorecard.Open && (f.StartLine > 0 || f.Removed) {
			open, spans = append(open, f), append(spans, f.span())
		}
	}
	if len(open) == 0 {
		return nil, nil
	}
	repo, err := change.Open(ctx, b.root)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	near, err := repo.ChangedNear(ctx, c.Commit, spans, fix.Landed, slack)
	for i, isNear := range near {
		if isNear {
			hits = append(hits, open[i])
		}
	}
	return hits, err
}
