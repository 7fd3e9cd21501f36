package stats

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// grid is a table in no format yet.
type grid struct {
	header []string
	rows   [][]cell
}

// cell holds texts that anyone may have written, each for a line of its own.
type cell struct {
	lines []string
	kind  kind
}

type kind int

const (
	// figureKind is the one kind that is all ours.
	figureKind kind = iota
	nameKind
	proseKind
)

func figureCell(s string) cell       { return cell{[]string{s}, figureKind} }
func countCell(n int) cell           { return figureCell(text.Number(n)) }
func nameCell(s string) cell         { return cell{[]string{s}, nameKind} }
func proseCell(lines ...string) cell { return cell{lines, proseKind} }

const nothing = "–"

// scopes are the repositories that have figures, and then the total, unless that would only repeat the one.
func (r *Result) scopes() []Figures {
	all := slices.DeleteFunc(slices.Clone(r.Repositories), func(f Figures) bool { return f.Reviewed == 0 })
	if len(all) > 1 {
		all = append(all, r.Total)
	}
	return all
}

// tabulate makes a table with the rows of each scope, after a column that names it.
func (r *Result) tabulate(header []string, rows func(Figures) [][]cell) grid {
	g := grid{header: append([]string{"Repository"}, header...)}
	for _, f := range r.scopes() {
		for _, row := range rows(f) {
			g.rows = append(g.rows, append([]cell{proseCell(cmp.Or(f.Repository, "Total"))}, row...))
		}
	}
	return g
}

func (r *Result) tables() map[string]grid {
	return map[string]grid{
		"fates":      r.tabulate([]string{"Blockers", "Fixed", "Withdrawn", "Waived", "Still open", "Share fixed"}, Figures.fateRows),
		"way":        r.tabulate([]string{"Reviewed", "Blocked", "Still blocked", "Typical time blocked", "Accepted gaps"}, Figures.wayRows),
		"gaps":       r.tabulate([]string{"Gap", "Runs with it"}, Figures.gapRows),
		"cost":       r.tabulate([]string{"Runs", "Tokens", "In all", "Typically", "At worst"}, Figures.costRows),
		"categories": r.tabulate([]string{"Category", "Waived", "Withdrawn", "Reasons"}, func(f Figures) [][]cell { return lessonRows(f.Categories) }),
		"folders":    r.tabulate([]string{"Folder", "Waived", "Withdrawn", "Reasons"}, func(f Figures) [][]cell { return lessonRows(f.Folders) }),
	}
}

func (f Figures) fateRows() [][]cell {
	b := f.Blockers
	return [][]cell{{countCell(b.Total()), countCell(b.Fixed), countCell(b.Refuted), countCell(b.Waived), countCell(b.Open), figureCell(share(b.Fixed, b.Total()))}}
}

func (f Figures) wayRows() [][]cell {
	typical := nothing
	if f.TypicalBlocked != nil {
		typical = roughly(time.Duration(*f.TypicalBlocked) * time.Second)
	}
	blocked := fmt.Sprintf("%s (%s)", text.Number(f.Blocked), share(f.Blocked, f.Reviewed))
	return [][]cell{{countCell(f.Reviewed), figureCell(blocked), countCell(f.StillBlocked), figureCell(typical), countCell(f.AcceptedGaps)}}
}

func (f Figures) gapRows() (rows [][]cell) {
	commonestFirst := func(a, b scorecard.Class) int { return cmp.Or(f.Gaps[b]-f.Gaps[a], cmp.Compare(a, b)) }
	for _, class := range slices.SortedFunc(maps.Keys(f.Gaps), commonestFirst) {
		rows = append(rows, []cell{nameCell(string(class)), countCell(f.Gaps[class])})
	}
	return rows
}

func (f Figures) costRows() [][]cell {
	worst := f.Worst.dollars()
	if !f.Worst.Cost.Known {
		worst = text.Count(f.Worst.Tokens, "token")
	}
	place := fmt.Sprint("#", f.Worst.Number)
	if f.Repository == "" {
		place = f.Worst.Repository + place
	}
	return [][]cell{{
		countCell(f.Runs), countCell(f.Tokens), figureCell(f.dollars()), figureCell(Counts{Cost: f.TypicalCost}.dollars()), proseCell(worst + " (" + place + ")"),
	}}
}

func lessonRows(all []Lesson) (rows [][]cell) {
	for _, l := range all {
		rows = append(rows, []cell{nameCell(l.Name), countCell(l.Waived), countCell(l.Refuted), proseCell(l.Reasons...)})
	}
	return rows
}

func (c Counts) dollars() string {
	switch {
	case !c.Cost.Known:
		return "unknown"
	case c.UnpricedRuns > 0:
		return text.Dollars(c.Cost.Dollars) + " + unknown"
	default:
		return text.Dollars(c.Cost.Dollars)
	}
}

// share never rounds some to none or to all.
func share(part, all int) string {
	if all == 0 {
		return nothing
	}
	percent := (200*part/all + 1) / 2
	if part > 0 && part < all {
		percent = min(max(percent, 1), 99)
	}
	return fmt.Sprint(percent, "%")
}

func roughly(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "under 1 min"
	case d < 90*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 2*day:
		return fmt.Sprintf("%.1f h", d.Hours())
	default:
		return fmt.Sprintf("%.1f days", d.Hours()/24)
	}
}
