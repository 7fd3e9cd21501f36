package ledger

import (
	"slices"
	"testing"

	"github.com/council-action/council-action/scorecard"
)

func TestAnUpdateKeepsWhatAnotherRunAdded(t *testing.T) {
	const newer = "0000000000000000000000000000000000000001"
	write := func(at string, findings ...Finding) string { return written(Ledger{Head: at, Findings: findings}, key) }
	blocker := func(n int) Finding { return finding(n, scorecard.Blocker) }
	meanwhile := write(head, blocker(1), blocker(2), finding(3, scorecard.Low))
	for name, c := range map[string]struct {
		partial bool
		now     Current
		want    []int
		joined  int
	}{
		"a whole run":                     {now: Current{Comments: []string{meanwhile}}, want: []int{4, 5, 2}, joined: 1},
		"two comments":                    {now: Current{Comments: []string{write(head, blocker(6)), meanwhile}}, want: []int{4, 5, 6, 2}, joined: 2},
		"the queue":                       {partial: true, now: Current{Comments: []string{meanwhile}}, want: []int{1, 2, 3, 4}},
		"overtaken":                       {now: Current{Comments: []string{meanwhile}, Head: newer}, want: []int{1, 2, 3, 4}},
		"overtaken by a run that is over": {now: Current{Comments: []string{write(newer)}, Head: newer}},
	} {
		r := Record{Prior: opened(write(head, blocker(1))), Head: head, Findings: []Finding{blocker(4), finding(5, scorecard.Low)}, Gate: gate, Partial: c.partial}
		if next := r.Next(c.now); !slices.Equal(ids(next.Text), c.want) || len(next.Joined) != c.joined {
			t.Errorf("%s: %v, of which %d joined", name, ids(next.Text), len(next.Joined))
		}
	}
}

func TestALossLastsUntilGapsAreAccepted(t *testing.T) {
	accepted := scorecard.Gate{FailOn: scorecard.Blocker, GapsAccepted: &scorecard.Waiver{}}
	text := "2.newer"
	for i, run := range []struct {
		record Record
		want   Loss
	}{
		{Record{Gate: gate, Partial: true}, newer},
		{Record{Gate: gate, Partial: true, Findings: []Finding{finding(1, scorecard.Blocker)}}, newer},
		{Record{Gate: gate}, newer},
		{Record{Gate: accepted}, ""},
		{Record{Gate: gate}, ""},
	} {
		run.record.Prior, run.record.Head = opened(text), head
		text = run.record.Next(run.record.Prior.Unchanged()).Text
		if got := opened(text).Lost; got != run.want {
			t.Errorf("after run %d: %q", i, got)
		}
	}
}
