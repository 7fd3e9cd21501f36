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
	// figure is the one kind that is all ours.
	figure kind = iota
	name
	words
)

func fig(s string) cell   { return cell{[]string{s}, figure} }
func number(n int) cell   { return fig(text.Number(n)) }
func named(s string) cell { return cell{[]string{s}, name} }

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
			g.rows = append(g.rows, append([]cell{{[]string{cmp.Or(f.Repository, "Total")}, words}}, row...))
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
	return [][]cell{{number(b.Total()), number(b.Fixed), number(b.Refuted), number(b.Waived), number(b.Open), fig(share(b.Fixed, b.Total()))}}
}

func (f Figures) wayRows() [][]cell {
	typical := nothing
	if f.TypicalBlocked != nil {
		typical = roughly(time.Duration(*f.TypicalBlocked) * time.Second)
	}
	blocked := fmt.Sprintf("%s (%s)", text.Number(f.Blocked), share(f.Blocked, f.Reviewed))
	return [][]cell{{number(f.Reviewed), fig(blocked), number(f.StillBlocked), fig(typical), number(f.AcceptedGaps)}}
}

func (f Figures) gapRows() (rows [][]cell) {
	commonestFirst := func(a, b scorecard.Class) int { return cmp.Or(f.Gaps[b]-f.Gaps[a], cmp.Compare(a, b)) }
	for _, class := range slices.SortedFunc(maps.Keys(f.Gaps), commonestFirst) {
		rows = append(rows, []cell{named(string(class)), number(f.Gaps[class])})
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
		number(f.Runs), number(f.Tokens), fig(f.dollars()), fig(Counts{Cost: f.TypicalCost}.dollars()), {[]string{worst + " (" + place + ")"}, words},
	}}
}

func lessonRows(all []Lesson) (rows [][]cell) {
	for _, l := range all {
		rows = append(rows, []cell{named(l.Name), number(l.Waived), number(l.Refuted), {l.Reasons, words}})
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
