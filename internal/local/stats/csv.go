package stats

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/text"
)

var csvHeader = strings.Fields(`repository number history updated runs heads tokens cost_usd unpriced_runs gaps accepted_gaps
	fixed refuted waived open blocked still_blocked blocked_seconds categories folders reasons`)

// WriteCSV writes a row for each pull request. The last three columns are about its waived and withdrawn blockers.
func (r *Result) WriteCSV(w io.Writer) error {
	rows := [][]string{csvHeader}
	for _, p := range r.PullRequests {
		cost := ""
		if p.Cost.Known {
			cost = strconv.FormatFloat(p.Cost.Dollars, 'f', -1, 64)
		}
		var gaps []string
		for _, class := range slices.Sorted(maps.Keys(p.Gaps)) {
			gaps = append(gaps, fmt.Sprintf("%s:%d", class, p.Gaps[class]))
		}
		rows = append(rows, cells(
			p.Repository, p.Number, p.History, p.Updated.Format(time.RFC3339), p.Runs, p.Heads, p.Tokens, cost, p.UnpricedRuns,
			strings.Join(gaps, " "), p.AcceptedGaps, p.Blockers.Fixed, p.Blockers.Refuted, p.Blockers.Waived, p.Blockers.Open,
			p.Blocked, p.StillBlocked, p.BlockedSeconds,
			p.distinct(func(b ledger.Blocker) string { return b.Category }),
			p.distinct(func(b ledger.Blocker) string { return b.Folder }),
			p.distinct(func(b ledger.Blocker) string { return b.Reason }),
		))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// distinct parts its texts with a bar, since some spreadsheets end a cell at a semicolon.
func (p PullRequest) distinct(part func(ledger.Blocker) string) string {
	var all []string
	for _, b := range p.overruled {
		if s := part(b); s != "" && !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return strings.Join(all, " | ")
}

// cells puts an apostrophe before what a spreadsheet would run as a formula.
func cells(values ...any) (row []string) {
	for _, value := range values {
		cell := oneLine(fmt.Sprint(value))
		if strings.IndexAny(cell, "=+-@") == 0 {
			cell = "'" + cell
		}
		row = append(row, cell)
	}
	return row
}

func oneLine(s string) string { return annotate.Printable(text.OneLine(s)) }
