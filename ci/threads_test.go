package ci

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// show publishes the one finding with this status, severity and claim, and returns its thread.
func (h *hub) show(status scorecard.Status, severity scorecard.Severity, claim string) *standin.Comment {
	r := h.report(status)
	r.Findings[0].Severity = severity
	r.Findings[0].Claim = claim
	rig.Must(h.t, h.discussion().putInline(h.t.Context(), r, name))
	return h.ReviewComments[0]
}

// replyAs has a writer of this name waive in the first thread.
func (h *hub) replyAs(login string) *standin.Comment {
	h.Permissions[login] = "write"
	return h.Reply(h.ReviewComments[0], login, "/council waive Only in tests.")
}

func (h *hub) caps() string {
	var caps []string
	for _, w := range h.commands(WaiveRules{}).Waivers {
		caps = append(caps, fmt.Sprintf("%s:%s", w.By, w.AtMost))
	}
	return strings.Join(caps, " ")
}

func TestAReplyWaivesNoMoreThanItsThreadShowed(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.show(scorecard.Open, scorecard.Nit, "No braces.")
	first := h.replyAs("first")
	h.show(scorecard.Open, scorecard.Blocker, "No check.")
	h.replyAs("second")
	equal(t, "after one edit", h.caps(), "first:nit second:blocker")

	h.show(scorecard.Fixed, scorecard.Blocker, "No check.")
	h.show(scorecard.Waived, scorecard.Medium, "A weak check.")
	h.replyAs("third")
	h.show(scorecard.Open, scorecard.High, "A weak check.")
	first.Edit(first.Body + " A typo mended.")
	h.Reply(h.ReviewComments[0], "first", waiveIt)
	equal(t, "after several", h.caps(), "first:nit second:blocker third:medium first:")
}

func TestAThreadIsEditedOnlyWhenItsSeverityOrClaimChanges(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.show(scorecard.Open, scorecard.Nit, "It calls `one_thing()` twice.")
	for _, same := range []string{"It calls `one_thing()` twice.", "It calls…", "It calls `one_th…"} {
		equal(t, "the editor after "+same, h.show(scorecard.Open, scorecard.Nit, same).Editor, "")
	}
	holds(t, h.show(scorecard.Open, scorecard.Nit, "It is slow.").Body, "**nit** · It is slow.")
	holds(t, h.show(scorecard.Waived, scorecard.High, "It is slow.").Body, "**high** · It is slow.")
	equal(t, "threads", len(h.ReviewComments), 1)
}

func TestAnEditedThreadSuggestsOnlyForItsOwnLines(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	thread := h.show(scorecard.Open, scorecard.Nit, "No braces.")
	for _, endLine := range []int{1, 2} {
		r := h.report(scorecard.Open)
		f := &r.Findings[0]
		f.Claim = fmt.Sprint("It ends on line ", endLine)
		f.EndLine, f.Suggestion = endLine, "two();"
		rig.Must(t, h.discussion().putInline(t.Context(), r, name))
		holds(t, thread.Body, f.Claim)
		equal(t, "a suggestion when "+f.Claim, strings.Contains(thread.Body, "two();"), endLine == 1)
	}
}

func TestAThreadThatAnotherPersonEditedGivesNoID(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	thread := h.show(scorecard.Open, scorecard.Nit, "No braces.")
	h.replyAs("early")
	thread.EditAs("author", strings.Replace(thread.Body, "**nit**", "**blocker**", 1)+"Their words.")
	equal(t, "after their edit", h.caps(), "")

	d := h.discussion()
	h.Fail(standin.Fault{PathHolds: "graphql", Status: 403})
	err := d.putInline(t.Context(), h.report(scorecard.Open), name)
	equal(t, "an error and the editor, when GitHub does not say who that is", []any{err != nil, thread.Editor}, []any{true, "author"})

	h.show(scorecard.Fixed, scorecard.Blocker, "No check.")
	h.show(scorecard.Open, scorecard.Blocker, "No check.")
	h.replyAs("late")
	equal(t, "after ours", h.caps(), "late:blocker")
	equal(t, "their words stay", strings.Contains(thread.Body, "Their words."), false)
}

func TestAThreadOfTheFirstReleaseIsRead(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	thread := h.show(scorecard.Open, scorecard.Nit, "No braces.")
	thread.Edit("<!-- council-action " + h.discussion().key + " finding " + findingID + " by code-reviewer -->\n✅ **Fixed** as of 0a1b2c3.\n\n" +
		"**low** · It is slow.\n\n**Fix:** Cache it.\n\n```suggestion\n**blocker** · Not a claim.\n```\n\n<sub>Found by code-reviewer.</sub>\n")
	h.replyAs("lead")
	equal(t, "as it was posted", h.caps(), "lead:low")
	h.show(scorecard.Open, scorecard.Blocker, "No check.")
	equal(t, "after an edit", h.caps(), "lead:low")
}
