package ledger

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const minute = int64(time.Minute / time.Millisecond)

// nthRun ends in minute n, and takes 100 tokens and a quarter of a dollar.
func nthRun(n int, verdict scorecard.Verdict) Run {
	return Run{ID: text.Digest("run", fmt.Sprint(n))[:shortID], At: int64(n) * minute, Tokens: 100, Dollars: 0.25, Head: head[:shortID], Verdict: verdict}
}

// recordOf is a whole run that follows a ledger.
func recordOf(prior string, run Run, findings ...Finding) Record {
	p := Open(Sources{}, key)
	if prior != "" {
		p = opened(prior)
	}
	return Record{Prior: p, Head: head, Gate: gate, This: run, Findings: findings}
}

func alone(r Record) string { return r.Next(r.Prior.Unchanged()).Text }

func historyOf(t *testing.T, ledger string) History {
	t.Helper()
	h, err := ReadHistory(ledger)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestAHistoryAddsUpAnyNumberOfRuns(t *testing.T) {
	ledger := ""
	for n := 1; n <= 300; n++ {
		run := nthRun(n, []scorecard.Verdict{scorecard.Pass, scorecard.Blocked, "", scorecard.Blocked, scorecard.Incomplete}[n%5])
		run.Head = fmt.Sprint((n - 1) / 10)
		if run.Verdict == scorecard.Incomplete {
			run.Gaps, run.Accepted = []scorecard.Class{scorecard.Timeout}, true
		}
		ledger = alone(recordOf(ledger, run))
	}
	got := historyOf(t, ledger).Total()
	got.LastHeads = nil
	want := Tally{
		Runs: 300, Tokens: 30_000, Dollars: 75, Gaps: ClassCounts{scorecard.Timeout: 60}, Heads: 30, Accepted: 30,
		Blocks: 60, BlockedFor: 60 * 3 * minute, Until: 300 * minute, LastAccepted: "29",
	}
	if !reflect.DeepEqual(got, want) || len(ledger) > 1000 {
		t.Errorf("in %d bytes:\n got %+v\nwant %+v", len(ledger), got, want)
	}
}

func TestEachRunCountsOnce(t *testing.T) {
	long := ""
	for n := 1; n <= 20; n++ {
		long = alone(recordOf(long, nthRun(n, scorecard.Pass)))
	}
	next, other := recordOf(long, nthRun(21, scorecard.Pass)), alone(recordOf(long, nthRun(22, scorecard.Pass)))
	after := func(r Record, comments ...string) string { return r.Next(Current{Comments: comments}).Text }
	partial, failed := next, next
	newer := next
	partial.Partial = true
	failed.Partial, failed.This = true, NewRun(next.This.ID, time.UnixMilli(23*minute))
	newer.Head, newer.This = strings.Repeat("a", 40), nthRun(22, scorecard.Pass)
	withCopy := func(comment, kept string, unposted bool) string {
		return alone(Record{Prior: Open(Sources{Comments: []string{comment}, Backup: kept, Unposted: unposted}, key), Head: head, This: nthRun(30, scorecard.Pass)})
	}
	first := recordOf("", nthRun(1, scorecard.Pass))
	for name, c := range map[string]struct {
		ledger string
		runs   int
	}{
		"a write that is repeated":   {after(next, alone(next)), 21},
		"a failure after the report": {after(failed, alone(next)), 21},
		"another run meanwhile":      {after(next, other), 22},
		"two first runs":             {after(first, alone(first), alone(recordOf("", nthRun(2, scorecard.Pass)))), 2},
		"a partial run":              {alone(partial), 21},
		"an overtaken run":           {next.Next(Current{Comments: []string{alone(newer)}, Head: newer.Head}).Unposted, 22},
		"a refused comment":          {withCopy(long, alone(next), true), 22},
		"an overwritten comment":     {withCopy(other, alone(next), false), 23},
		"an older copy":              {withCopy(other, long, true), 22},
		"a damaged comment":          {withCopy(long[:50], long, false), 21},
	} {
		total := historyOf(t, c.ledger).Total()
		if _, sealed := decode(c.ledger, key); total.Runs != c.runs || total.Tokens != 100*c.runs || !sealed {
			t.Errorf("%s: %d runs and %d tokens, sealed: %v, want %d runs", name, total.Runs, total.Tokens, sealed, c.runs)
		}
	}
}

func TestARunWithNoKeyIsCountedAndKeepsTheSeal(t *testing.T) {
	open := finding(1, scorecard.Blocker)
	keyed := recordOf("", nthRun(1, scorecard.Blocked), open)
	keyed.Reviewed = &Reviewed{Base: head}
	ledger := alone(keyed)
	for n := 2; n <= 30; n++ {
		prior := Open(Sources{Comments: []string{ledger}, LastWriter: func() Writer { return Us }}, seal.Key{})
		ledger = alone(Record{
			Prior: prior, Vouch: prior.Vouch(head, *keyed.Reviewed), Head: head, Gate: gate, Findings: prior.Findings,
			This: nthRun(n, scorecard.Pass), Waivers: prior.Waivers([]Waiver{{Waiver: scorecard.Waiver{ID: open.ID}}}),
		})
	}
	l, sealed := decode(ledger, key)
	if total := l.History.Total(); !sealed || total.Runs != 30 || total.BlockedFor != minute || l.History.Fates() != (Fates{Waived: 1}) {
		t.Errorf("sealed: %v, %+v", sealed, l.History)
	}
	if l, sealed := decode(ledger[:len(ledger)-9], key); !sealed || l.Lost != "" || l.History.Total().Runs != 1 {
		t.Errorf("with the addendum cut, sealed: %v, %+v", sealed, l)
	}
}

func TestABlockersFateFollowsItsFinding(t *testing.T) {
	secret := "ghp_" + text.Digest("a token")[:36]
	for name, c := range map[string]struct {
		steps string
		want  Fates
	}{
		"fixed, and its entry gone":    {"open fixed gone", Fates{Fixed: 1}},
		"reopened":                     {"open fixed open", Fates{Open: 1}},
		"waived":                       {"open waived gone", Fates{Waived: 1}},
		"unwaived":                     {"open waived open", Fates{Open: 1}},
		"withdrawn":                    {"open refuted gone", Fates{Refuted: 1}},
		"refuted before it blocked":    {"refuted refuted", Fates{}},
		"waived before it was found":   {"waived waived", Fates{}},
		"seen only by a cancelled run": {"cancelled refuted", Fates{}},
		"its code left the change":     {"open gone", Fates{Fixed: 1}},
	} {
		ledger := ""
		for n, step := range strings.Fields(c.steps) {
			f := finding(1, scorecard.Blocker)
			r := recordOf(ledger, nthRun(n+1, scorecard.Pass))
			if len(r.Prior.Findings) > 0 {
				f.HasGated, f.carried = r.Prior.Findings[0].HasGated, true
			}
			switch step {
			case "fixed", "refuted":
				f.Status = scorecard.Status(step)
			case "waived":
				r.Waivers = r.Prior.Waivers([]Waiver{{Waiver: scorecard.Waiver{ID: f.ID, Reason: "Use " + secret + strings.Repeat(" and so on", 99)}}})
			case "cancelled":
				r.Partial, r.This.Verdict = true, ""
			}
			if step != "gone" {
				r.Findings = []Finding{f}
			}
			ledger = alone(r)
		}
		h := historyOf(t, ledger)
		if h.Fates() != c.want || strings.Contains(fmt.Sprint(h), secret) {
			t.Errorf("%s: %+v, want %+v", name, h, c.want)
		}
	}
}

func TestNoSizeLimitDropsAHistory(t *testing.T) {
	var many []Finding
	var waivers []Waiver
	noise := func(kind string, n int) (s string) {
		for i := range 8 {
			s += text.Digest(kind, fmt.Sprint(n, i))
		}
		return s
	}
	for n := range 1000 {
		f := finding(n, scorecard.Blocker)
		f.Category, f.Path = noise("category", n), noise("path", n)+"/a.ts"
		many = append(many, f)
		waivers = append(waivers, Waiver{Waiver: scorecard.Waiver{ID: f.ID, Reason: noise("reason", n)}})
	}
	ledger := alone(recordOf("", nthRun(1, scorecard.Blocked), many...))
	for i := range many {
		many[i].carried = true
	}
	waiving := recordOf(ledger, nthRun(2, scorecard.Blocked), many...)
	waiving.Waivers = waiving.Prior.Waivers(waivers[:700])
	waiving.Epoch.Began = noise("filler", 0)
	for n := range 200 {
		waiving.Epoch.Began += noise("filler", n) // only dropAll makes room
	}
	ledger = alone(waiving)
	if h := historyOf(t, ledger); len(ledger) > maxText/4 || h.Total().Runs != 2 || h.Fates() != (Fates{Waived: 700, Open: 300}) {
		t.Errorf("%d bytes, %d runs, %+v", len(ledger), h.Total().Runs, h.Fates())
	}
}

func TestAForgedHistoryIsHeldToTheLimits(t *testing.T) {
	long := strings.Repeat("x", 50_000)
	h := historyOf(t, packed(fmt.Sprintf(`{"history":{"earlier":{"runs":-4,"gaps":{%[1]q:1}},"bills":[%[1]q],
		"recent":[{"id":%[1]q,"at":1},{"id":"b","at":2,"usd":1e308},{"id":"c","at":3,"gaps":[%[1]q]}],"blockers":[{"id":"a","fate":"open","reason":%[1]q}]}}`, long)))
	if want := (History{Late: true, Bills: []string{long[:shortID]}, Recent: []Run{{ID: "c", At: 3}}}); !reflect.DeepEqual(h, want) {
		t.Errorf("%.500v", h)
	}
}

func sampleHistory() History {
	blocked, outage := nthRun(3, scorecard.Blocked), nthRun(4, scorecard.Incomplete)
	outage.Gaps, outage.Accepted = []scorecard.Class{scorecard.Timeout}, true
	outage.Unpriced = true
	return History{
		Earlier: Tally{}.after(nthRun(1, scorecard.Blocked)).after(nthRun(2, scorecard.Pass)), Recent: []Run{blocked, outage},
		Blockers: []Blocker{{ID: "0123abcd", Fate: scorecard.Waived, At: minute, Category: "auth", Folder: "src", Reason: "Only in tests."}},
		Bills:    []string{"ABCDEFGH"}, Surplus: Surplus{Fates{1, 2, 3, 4}, minute}, Late: true,
	}
}

// Like the first sample, this one is never regenerated. Its last run is in an addendum.
func TestTheStoredHistoryOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("../../testdata/ledgers/v1-history.txt")
	if err != nil {
		t.Fatal(err)
	}
	want := sample()
	want.History = sampleHistory()
	if got, sealed := decode(strings.TrimSpace(string(stored)), key); !sealed || !reflect.DeepEqual(got, want) {
		t.Errorf("sealed: %v\n got %+v\nwant %+v", sealed, got, want)
	}
}

func TestAHistoryBegunOnAnOlderLedgerSaysSo(t *testing.T) {
	old := written(sample(), key)
	if h := historyOf(t, old); !h.IsZero() {
		t.Errorf("the older ledger has %+v", h)
	}
	if h := historyOf(t, alone(recordOf(old, nthRun(1, scorecard.Pass)))); !h.Late || h.Total().Runs != 1 {
		t.Errorf("%+v", h)
	}
}

func TestAWonDisputeLeavesItsReason(t *testing.T) {
	f := finding(1, scorecard.Blocker)
	f.Category, f.Path = "Auth", "src/auth/login.ts"
	ledger := alone(recordOf("", nthRun(1, scorecard.Blocked), f))
	f.HasGated, f.Status = true, scorecard.Refuted
	won := recordOf(ledger, nthRun(2, scorecard.Pass), f)
	won.Heard = Disputes{f.ID: {{Comment: "c1", By: "author", Reason: "The gateway\nstrips it."}}}
	want := []Blocker{{ID: f.ID[:shortID], Fate: scorecard.Refuted, At: 2 * minute, Category: "auth", Folder: "src/auth", Reason: "The gateway strips it."}}
	if got := historyOf(t, alone(won)).Blockers; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestARunThatShowsNothingStartsNoComment(t *testing.T) {
	failed, queued := recordOf("", NewRun("failed", time.UnixMilli(minute))), recordOf("", nthRun(1, scorecard.Pass))
	failed.Partial = true
	queued.Partial, queued.Queued = true, head
	if texts := alone(failed) + alone(queued) + failed.HistoryOnly(Current{}) + queued.HistoryOnly(Current{}); texts != "" {
		t.Errorf("ledgers: %s", texts)
	}
}
