package ci

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func TestTheLedgerIsWrittenBeforeTheCheck(t *testing.T) {
	t.Parallel()
	h := newHub(t).blocked()
	writes := slices.DeleteFunc(h.Calls, func(call string) bool { return strings.HasPrefix(call, "GET") || strings.HasSuffix(call, "graphql") })
	holds(t, writes[1], "POST", "issues/12/comments")
	holds(t, h.log.String(), "::error file=a.ts,line=1")
}

func TestTwoFirstRunsLeaveOneComment(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.start(Target{}).publish(t.Context(), h.report(scorecard.Open), func(now Stored) string {
		if len(now.Ledgers) == 0 {
			h.Say(h.Login, h.discussion().marker()+"\n"+ledgerStart+"other -->\nPassed") // after our reading, and before our write
			return "ours"
		}
		return strings.Join(now.Ledgers, "-and-")
	})
	equal(t, "ledgers", h.discussion().Ledgers, []string{"other-and-ours"})
	holds(t, h.Comments[0].Body, "It is wrong.")
}

func TestACancelledRunDoesNotWaitForTheComments(t *testing.T) {
	t.Parallel()
	h := newHub(t).blocked()
	p := h.start(Target{})
	p.Since(h.discussion(), WaiveRules{})
	h.Fail(standin.Fault{Method: "GET", PathHolds: "issues", Status: 502, Lasts: time.Hour})
	p.publish(cancelled(), h.report(scorecard.Open), store("1.second"))
	holds(t, h.Comments[0].Body, "1.second")
	equal(t, "conclusion", h.Checks[1].Conclusion, "cancelled")
}

func TestARewordedThreadKeepsItsSuggestion(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	r := h.report(scorecard.Open)
	r.Findings[0].Suggestion = "two(`a`);"
	h.start(Target{Inline: true}).publish(t.Context(), r, Stored.Ledger)
	r.Findings[0].Claim, r.Findings[0].Suggestion = "It is still wrong.", ""
	h.start(Target{Inline: true}).publish(t.Context(), r, Stored.Ledger)
	holds(t, h.ReviewComments[0].Body, "It is still wrong.", "```suggestion\ntwo(`a`);\n```")
}
