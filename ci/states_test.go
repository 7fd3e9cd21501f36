package ci

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/scorecard"
)

// publishThread publishes the one finding with this status, as change leaves it, and returns its thread's body.
func (h *hub) publishThread(status scorecard.Status, change func(*scorecard.Checked)) string {
	r := h.report(status)
	if change != nil {
		change(&r.Findings[0])
	}
	rig.Must(h.t, h.discussion().putInline(h.t.Context(), r, name))
	return h.ReviewComments[0].Body
}

func suggesting(f *scorecard.Checked) { f.Suggestion = "two(); // -->\n```\n<sub>" }

func waivedFor(reason string) func(*scorecard.Checked) {
	return func(f *scorecard.Checked) { f.Waiver = &scorecard.Waiver{ID: f.ID, By: "lead", Reason: reason} }
}

func TestAThreadShowsItsStateAndSuggestsOnlyWhileOpen(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	open := h.publishThread(scorecard.Open, suggesting)
	holds(t, open, "````suggestion\ntwo();")
	for _, c := range []struct {
		status scorecard.Status
		change func(*scorecard.Checked)
		shows  string
	}{
		{scorecard.Waived, waivedFor("Only <b>tests</b>."), "**Waived** by `lead`: Only &lt;b&gt;tests"},
		{scorecard.Refuted, func(f *scorecard.Checked) { f.Opinion = &scorecard.Opinion{Reason: "It is checked\nabove."} }, "**Withdrawn**. A second opinion says: It is checked above."},
		{scorecard.Unverified, func(f *scorecard.Checked) { f.Dismissed = true }, "**Withdrawn**"},
		{scorecard.OutsideChange, nil, "not about this change"},
		{scorecard.Fixed, nil, "**Fixed** as of"},
	} {
		body := h.publishThread(c.status, c.change)
		holds(t, body, c.shows, "**blocker** · It is wrong.", "Found by code-reviewer")
		equal(t, "a suggestion, and advice to waive", []bool{strings.Contains(body, "two()"), strings.Contains(body, "False alarm")}, []bool{false, false})
		equal(t, fmt.Sprint("watched when ", c.status), len(h.discussion().storedSince(t.Context(), nil, WaiveRules{}).OpenThreads) == 1, c.status != scorecard.Fixed)

		h.Calls = nil
		h.publishThread(c.status, c.change)
		equal(t, "edited again", strings.Contains(fmt.Sprint(h.Calls), "PATCH"), false)
		equal(t, "open again, from a ledger without the suggestion", h.publishThread(scorecard.Open, nil), open)
	}
	h.publishThread(scorecard.Waived, waivedFor("First."))
	holds(t, h.publishThread(scorecard.Waived, waivedFor("Second.")), "Second.")
	equal(t, "with its waiver gone and its recheck failed", h.publishThread(scorecard.Unverified, nil), open)
}

func TestAFixedThreadOfTheFirstReleaseLosesItsSuggestion(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	open := h.publishThread(scorecard.Open, suggesting)
	h.ReviewComments[0].Edit(strings.Replace(open, "-->\n", "-->\n✅ **Fixed** as of 0a1b2c3.\n\n", 1))
	fixed := h.publishThread(scorecard.Fixed, nil)
	equal(t, "states and suggestions", []int{strings.Count(fixed, "**Fixed**"), strings.Count(fixed, "two()")}, []int{1, 0})
	equal(t, "open again", h.publishThread(scorecard.Open, nil), open)
}

func TestAThreadIsWithdrawnOnceAReviewOfItsFileLacksTheFinding(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.publishThread(scorecard.Open, nil)
	reviewed := []scorecard.File{{Path: "a.ts", Status: scorecard.FileReviewed}}
	for _, c := range []struct {
		files     []scorecard.File
		gaps      []scorecard.Gap
		withdrawn bool
	}{{nil, nil, false}, {reviewed, []scorecard.Gap{{}}, false}, {reviewed, nil, true}} {
		r := h.report()
		r.Files, r.Gaps = c.files, c.gaps
		rig.Must(t, h.discussion().putInline(t.Context(), r, name))
		equal(t, fmt.Sprint(c), strings.Contains(h.ReviewComments[0].Body, "**Withdrawn**"), c.withdrawn)
	}
}

func TestRefusedInlineCommentsGetAWarningWithTheCause(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.RejectPath = "a.ts"
	h.blocked()
	holds(t, h.log.String(), "::warning title=Inline comments were not written::GitHub refused 1 of 1, the first at a.ts:1", "Line could not be resolved")
}
