package ci

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

func cancelled() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// spent is the hourly rate limit, which is not waited for.
func spent(method, path string) standin.Fault {
	return standin.Fault{Method: method, PathHolds: path, Status: 403, Header: http.Header{"Retry-After": {"3600"}}}
}

func TestWhateverRewritesTheCommentKeepsTheLedger(t *testing.T) {
	t.Parallel()
	h := newHub(t).blocked()
	h.start(Target{}).publish(t.Context(), h.report(), Stored.Ledger)
	holds(t, h.Comments[0].Body, "Passed", ledgerStart+"1.first -->")
	h.start(Target{}).Fail(t.Context(), errors.New("no reason"), Stored.Ledger)
	holds(t, h.Comments[0].Body, "no reason", ledgerStart+"1.first -->")
	equal(t, "comments", len(h.Comments), 1)
}

func TestOnlyOurOwnCommentHasALedger(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.Login = "our-app[bot]"
	h.Say("visitor", h.discussion().marker()+"\n"+ledgerStart+"1.forged -->\n")
	equal(t, "ledger", h.discussion().summary.ledger, "")
	equal(t, "ledger", h.blocked().discussion().summary.ledger, "1.first")

	h.Fail(standin.Fault{PathHolds: "graphql", Status: 502})
	equal(t, "ledger, after a fault", h.discussion().summary.ledger, "1.first")
	h.Fail(spent("POST", "graphql"), spent("POST", "graphql"))
	if h.discussion().Unread == nil {
		t.Error("not knowing whose token it is must not read as an empty ledger")
	}
}

func TestCommentsThatCannotBeRead(t *testing.T) {
	t.Parallel()
	h := newHub(t).blocked()
	h.Fail(standin.Fault{Method: "GET", PathHolds: "issues", Status: 403})
	d := h.discussion()
	equal(t, "unread, without permission", d.Unread, nil)
	holds(t, fmt.Sprint(d.Commands(t.Context(), WaiveRules{}).Notices), "pull-requests: read")

	h.Fail(spent("GET", "issues"), spent("GET", "issues"))
	holds(t, fmt.Sprint(h.discussion().Unread), "rate limit")
	before := h.Comments[0].Body
	h.start(Target{}).publish(t.Context(), h.report(), store("1.second"))
	equal(t, "comments", []any{len(h.Comments), h.Comments[0].Body}, []any{1, before})
	holds(t, h.log.String(), "The summary comment was not written")
}

func TestTheUpdateSeesWhatCameDuringTheReview(t *testing.T) {
	t.Parallel()
	h := newHub(t).blocked()
	h.Say("early", "/council waive "+findingID+" Seen.")
	p := h.start(Target{})
	h.Permissions = map[string]string{"early": "admin", "late": "admin", "writer": "write"}
	p.Since(h.discussion(), WaiveRules{By: []string{"admin"}})
	equal(t, "error", p.started(), nil)
	late := h.Reply(h.ReviewComments[0], "late", "/council waive New.")
	h.Say("visitor", waiveIt)
	h.Say("writer", waiveIt)
	h.start(Target{}).publish(t.Context(), h.report(), store("1.other"))

	var seen []Stored
	h.Fail(standin.Fault{Method: "PATCH", PathHolds: "issues", Status: 502, Stored: true})
	p.publish(t.Context(), h.report(), func(now Stored) string { seen = append(seen, now); return "1.last" })
	waivers := []CommentWaiver{{scorecard.Waiver{ID: findingID, By: "late", Reason: "New."}, fmt.Sprint("r", late.ID), scorecard.Blocker}}
	equal(t, "before each attempt", seen, []Stored{
		{Ledgers: []string{"1.other"}, Head: h.Head, Waivers: waivers, OpenThreads: []string{findingID}},
		{Ledgers: []string{"1.last"}, Head: h.Head, Waivers: waivers, OpenThreads: []string{findingID}},
	})
}

func TestTheTextGetsWhatTheLedgerLeaves(t *testing.T) {
	t.Parallel()
	h, ledger := newHub(t), strings.Repeat("a", ledgerBytes)
	r := h.report(slices.Repeat([]scorecard.Status{scorecard.Open}, 400)...)
	for i := range r.Findings {
		r.Findings[i].Claim = strings.Repeat("It is wrong. ", 30)
	}
	h.start(Target{}).publish(t.Context(), r, store(ledger))
	d := h.discussion()
	if d.summary.ledger != ledger || len(h.Checks[0].Output.Summary) < 40_000 || strings.HasSuffix(d.summary.text, "\n…\n") {
		t.Errorf("a ledger of %d bytes, a check of %d, and a text of %d", len(d.summary.ledger), len(h.Checks[0].Output.Summary), len(d.summary.text))
	}
}

func TestAnOvertakenRunChangesOnlyTheLedger(t *testing.T) {
	t.Parallel()
	h := newHub(t).blocked()
	before, r := h.Comments[0].Body, h.report()
	first := h.start(Target{})
	second := h.start(Target{})
	queued := h.start(Target{Queued: standin.PullNumber})
	equal(t, "error", errors.Join(first.started(), second.started(), queued.started()), nil)
	queued.Since(h.discussion(), WaiveRules{})
	h.Head = h.Base
	first.publish(t.Context(), r, store("1.second"))
	second.publish(cancelled(), r, store("1.second"))
	queued.Fail(t.Context(), errors.New("no reason"), Stored.Ledger)
	equal(t, "comment", h.Comments[0].Body, strings.Replace(before, "1.first", "1.second", 1))
}

func TestACancelledRunChangesOnlyTheLedger(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.start(Target{}).publish(cancelled(), h.report(), Stored.Ledger)
	equal(t, "comments, with nothing to store", len(h.Comments), 0)
	h.start(Target{}).publish(cancelled(), h.report(), store("1.early"))
	holds(t, h.Comments[0].Body, "cancelled", "1.early")

	before := h.blocked().Comments[0].Body
	h.start(Target{Inline: true}).publish(cancelled(), h.report(scorecard.Fixed), store("1.second"))
	equal(t, "comment", h.Comments[0].Body, strings.Replace(before, "1.first", "1.second", 1))
	equal(t, "conclusion, and marked fixed", []any{h.Checks[3].Conclusion, h.discussion().threads()[0].state.Status() == scorecard.Fixed}, []any{"cancelled", false})
}

func TestTheQueueCommentsOnlyAboutFailure(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	target := Target{Queued: standin.PullNumber, Head: h.Base, Inline: true}
	queue := func(ledger string, statuses ...scorecard.Status) {
		r := h.report(statuses...)
		r.Head = target.Head
		h.start(target).publish(t.Context(), r, store(ledger))
	}
	queue("")
	equal(t, "comments after a pass", len(h.Comments), 0)
	queue("1.b", scorecard.Open)
	holds(t, h.Comments[0].Body, "It is wrong.", "1.b")
	h.start(target).Fail(t.Context(), errors.New("no reason"), Stored.Ledger)
	holds(t, h.Comments[0].Body, "in the merge queue", "no reason", "1.b")
	queue("1.c")
	passed := h.Comments[0].Body
	holds(t, passed, "Passed", "1.c")
	queue("1.d")
	equal(t, "comment after another pass", h.Comments[0].Body, strings.Replace(passed, "1.c", "1.d", 1))
	equal(t, "inline comments", len(h.ReviewComments), 0)
}

func TestAThreadIsMarkedOnlyWhileItsFindingIsFixed(t *testing.T) {
	t.Parallel()
	h := newHub(t).blocked()
	original := h.ReviewComments[0].Body
	for _, step := range []struct {
		statuses []scorecard.Status
		fixed    bool
	}{
		{nil, false},
		{[]scorecard.Status{scorecard.Refuted}, false},
		{[]scorecard.Status{scorecard.Fixed, scorecard.Open}, false},
		{[]scorecard.Status{scorecard.Unverified, scorecard.Fixed}, true},
		{nil, true},
		{[]scorecard.Status{scorecard.Fixed, scorecard.Open}, false},
	} {
		r := h.report(step.statuses...)
		for i := range r.Findings {
			r.Findings[i].ID, r.Findings[i].FormerID = "ba9876543210", findingID
		}
		h.start(Target{Inline: true}).publish(t.Context(), r, Stored.Ledger)
		equal(t, fmt.Sprint("marked after ", step.statuses), strings.Contains(h.ReviewComments[0].Body, "**Fixed**"), step.fixed)
	}
	equal(t, "threads", []any{len(h.ReviewComments), h.ReviewComments[0].Body}, []any{1, original})
}

func TestAShortOutageLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	for _, from := range []string{"POST check-runs", "PATCH check-runs", "GET issues", "POST issues", "POST graphql"} {
		t.Run(from, func(t *testing.T) {
			t.Parallel()
			h := newHub(t)
			method, path, _ := strings.Cut(from, " ")
			h.Fail(standin.Fault{Method: method, PathHolds: path, Status: 502, Stored: true}, standin.Fault{Method: method, PathHolds: path, Status: 503, Lasts: time.Second})
			h.blocked()
			equal(t, "checks, conclusion, annotations, comments, threads, a warning",
				[]any{len(h.Checks), h.Checks[0].Conclusion, len(h.Checks[0].Annotations), len(h.Comments), len(h.ReviewComments), strings.Contains(h.log.String(), "::warning")},
				[]any{1, "failure", 1, 1, 1, false})
		})
	}
}

func TestACheckWhoseAnswerWasLostIsNotCreatedAgain(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.Fail(standin.Fault{Method: "POST", PathHolds: "check-runs", Status: 502, Stored: true}, spent("GET", "check-runs"))
	h.blocked()
	equal(t, "checks", []any{len(h.Checks), h.Checks[0].Conclusion}, []any{1, "failure"})
}

func TestAnExpiredTokenIsNamedAndNotRetried(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.Fail(standin.Fault{Method: "PATCH", PathHolds: "check-runs", Status: 401, Lasts: time.Hour})
	h.start(Target{}).publish(t.Context(), h.report(slices.Repeat([]scorecard.Status{scorecard.Open}, 200)...), Stored.Ledger)
	holds(t, h.log.String(), "has expired", "::error file=a.ts")
	equal(t, "attempts", strings.Count(fmt.Sprint(h.Calls), "PATCH"), 1)

	h = newHub(t)
	h.Fail(standin.Fault{Status: 401, Lasts: time.Hour})
	holds(t, h.blocked().log.String(), "missing or not valid")
}
