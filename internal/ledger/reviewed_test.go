package ledger

import (
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/secrets/seal"
)

func TestWhatARunWithNoKeyMayGoBy(t *testing.T) {
	const other = "0000000000000000000000000000000000000001"
	usual := NewReviewed("base", map[string]string{"model": "large", "fail-on": "blocker"})
	text := written(Ledger{Head: head, Reviewed: &usual, Credit: NewCredit(files, map[string]bool{"a.ts": true}, key)}, key)
	for name, c := range map[string]struct {
		writer  Writer
		head    string
		now     Reviewed
		holds   bool
		refusal string
	}{
		"the same":           {Us, head, usual, true, ""},
		"another head":       {Us, other, usual, false, ""},
		"another base":       {Us, head, NewReviewed("lower", map[string]string{"model": "large", "fail-on": "blocker"}), false, "another base"},
		"other settings":     {Us, head, NewReviewed("base", map[string]string{"fail-on": "high"}), false, "`fail-on`, `model`"},
		"edited":             {SomeoneElse, head, usual, false, "someone else"},
		"GitHub is not sure": {UnknownWriter, head, usual, false, "did not say"},
	} {
		vouch := Open(Sources{Comments: []string{text}, LastWriter: func() Writer { return c.writer }}, seal.Key{}).Vouch(c.head, c.now)
		if vouch.Covers("a.ts") != c.holds || vouch.Covers("b.ts") || !strings.Contains(vouch.Refusal, c.refusal) || (vouch.Refusal == "") != (c.refusal == "") {
			t.Errorf("%s: %+v", name, vouch)
		}
	}
}

func TestOurEditDoesNotMakeAForgedReviewOurs(t *testing.T) {
	forged := written(Ledger{Head: head, Reviewed: &Reviewed{Whole: true}}, seal.Key{})
	for _, writer := range []Writer{SomeoneElse, UnknownWriter} {
		prior := Open(Sources{Comments: []string{forged}, LastWriter: func() Writer { return writer }}, key)
		if next := (Record{Prior: prior, Head: head, Partial: true, Gate: gate}).Next(prior.Unchanged()); Peek(next.Text).Covered != "" {
			t.Errorf("a run that failed kept the forgery of writer %d", writer)
		}
	}
}
