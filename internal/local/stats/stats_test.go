package stats

import (
	"context"
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

var (
	update = flag.Bool("update", false, "rewrite the golden files")
	now    = time.Date(2026, 3, 18, 12, 0, 0, 0, time.UTC)
)

func TestAPeriodsStart(t *testing.T) {
	for typed, want := range map[string]string{
		"30d": "2026-02-16 12", "4W": "2026-02-18 12", "12h": "2026-03-18 00", "2 weeks": "2026-03-04 12", "1mo": "2026-02-16 12",
		"2026-01-31": "2026-01-31 00", "2026-01-31T05:00:00+02:00": "2026-01-31 03", "99999y": "1970-01-01 00",
		"": "", "30": "", "3m": "", "-3d": "", "0d": "", "2026-02-30": "", "2027-01-01": "", "soon": "",
	} {
		period, err := ParsePeriod(typed, "", now)
		if got := period.Since.Format("2006-01-02 15"); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q: %s, %v, want %q", typed, got, err, want)
		}
	}
}

func TestAPeriodOfNoLengthIsRefusedBetweenTwoSeconds(t *testing.T) {
	if period, err := ParsePeriod("0d", "", now.Add(time.Second/2)); err == nil {
		t.Errorf("it is taken as %+v", period)
	}
}

func TestAChartHasOnlyThePeriodsWeeks(t *testing.T) {
	for until, want := range map[string]string{"2026-03-09": `"Feb 23", "Mar 2"`, "2026-03-10": `"Feb 23", "Mar 2", "Mar 9"`} {
		period, err := ParsePeriod("2026-02-23", until, now)
		rig.Must(t, err)
		if got := (view{Result: NewResult(period, nil, nil)}).Chart().Weeks; got != want {
			t.Errorf("until %s: %s, want %s", until, got, want)
		}
	}
}

func TestAPullRequestIsInThePeriodOfItsLastRun(t *testing.T) {
	from := posted{"acme/shop": {summary(0, "a", life(1, "pass")), summary(2, "a", life(1, "pass")), summary(3, "a", life(1, "pass"))}}
	for until, want := range map[string]int{"": 3, "2027-01-01": 3, "1d": 2, "2d": 1, "2026-03-01": 0} {
		period, err := ParsePeriod("30d", until, now)
		rig.Must(t, err)
		repository, err := Read(t.Context(), from, "acme/shop", period, func(string) {})
		rig.Must(t, err)
		if len(repository.PullRequests) != want {
			t.Errorf("until %q: %d pull requests, want %d", until, len(repository.PullRequests), want)
		}
	}
	for _, until := range []string{"31d", "soon"} {
		if _, err := ParsePeriod("30d", until, now); err == nil {
			t.Errorf("until %q is accepted", until)
		}
	}
}

// posted holds each repository's summaries.
type posted map[string][]ci.Summary

func (p posted) SummariesSince(_ context.Context, repository string, _ time.Time, take func([]ci.Summary, int)) error {
	take(p[repository], len(p[repository]))
	return nil
}

// summary is that of a pull request whose last run was number days ago.
func summary(number int, review string, h ledger.History) ci.Summary {
	prior := ledger.Open(ledger.Sources{}, seal.Key{})
	prior.History = h
	text := ledger.Record{Prior: prior}.Next(ledger.Current{}).Text
	return ci.Summary{PullRequest: number, Review: review, Ledger: text, Updated: now.AddDate(0, 0, -number)}
}

// life has a run each hour, with these verdicts.
func life(dollars float64, verdicts string, blockers ...ledger.Blocker) (h ledger.History) {
	for i, verdict := range strings.Fields(verdicts) {
		run := ledger.Run{ID: fmt.Sprint(i), At: int64(i+1) * time.Hour.Milliseconds(), Tokens: 1000, Dollars: dollars, Unpriced: dollars == 0, Verdict: scorecard.Verdict(verdict)}
		if run.Verdict == scorecard.Incomplete {
			run.Gaps, run.Head = []scorecard.Class{scorecard.Timeout}, "a"
			run.Accepted = true
		}
		h.Recent = append(h.Recent, run)
	}
	for i, b := range blockers {
		b.ID = fmt.Sprint(i)
		h.Blockers = append(h.Blockers, b)
	}
	return h
}

func sample(t *testing.T) *Result {
	t.Helper()
	waived := ledger.Blocker{Fate: scorecard.Waived, Category: "auth", Folder: "src/auth", Reason: "Only tests set this flag."}
	awkward := ledger.Blocker{Fate: scorecard.Refuted, Category: "=sum(1)", Folder: "-a|`b`", Reason: "@all \x1b[2J <img src=x> `a|b` [x](https://x.example)\n```"}
	twice := summary(1, "a", life(0.5, "blocked blocked pass", ledger.Blocker{Fate: scorecard.Fixed}, waived))
	from := posted{
		"acme/shop": {
			twice, twice, summary(1, "b", life(0.25, "pass")), summary(2, "a", life(0.1, "incomplete")),
			summary(9, "a", life(1, "blocked pass", waived)), summary(10, "a", ledger.History{}), {PullRequest: 11, Ledger: "1.cut"},
		},
		"acme/api": {summary(20, "a", life(0, "blocked", ledger.Blocker{Fate: scorecard.Open}, awkward))},
	}
	var read []Repository
	for _, name := range []string{"acme/shop", "acme/api", "acme/quiet"} {
		repository, err := Read(t.Context(), from, name, Period{}, func(string) {})
		if err != nil {
			t.Fatal(err)
		}
		read = append(read, repository)
	}
	return NewResult(Period{Since: now.AddDate(0, 0, -30), Until: now}, read, []Unread{{Name: "acme/secret", Reason: ci.ErrUnseen.Error()}})
}

func TestTheTotal(t *testing.T) {
	f := sample(t).Total
	got := fmt.Sprint(f.Reviewed, f.NoHistory, f.Runs, f.Blockers, f.Blocked, f.StillBlocked, *f.TypicalBlocked, f.Cost, f.UnpricedRuns, f.TypicalCost, f.Worst.Number)
	if want := "4 1 8 {1 1 2 1} 3 1 5400 {3.85 true} 1 {1.75 true} 9"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestPages(t *testing.T) {
	r := sample(t)
	for file, got := range map[string]string{"testdata/stats.txt": r.Text(), "testdata/stats.md": r.Markdown()} {
		if *update {
			_ = os.WriteFile(file, []byte(got), 0o644) // the comparison tells
		}
		if want, _ := os.ReadFile(file); got != string(want) {
			t.Errorf("%s differs (rewrite it with -update):\n%s", file, got)
		}
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	var out strings.Builder
	if err := sample(t).WriteCSV(&out); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil || len(rows) != 6 {
		t.Fatalf("%v:\n%s", err, out.String())
	}
	last := rows[5]
	if cost, texts := last[7], last[len(last)-3:]; cost != "" || texts[0] != "'=sum(1)" || texts[1] != "'-a|`b`" || !strings.HasPrefix(texts[2], "'@all \ufffd") {
		t.Errorf("%q", last)
	}
}
