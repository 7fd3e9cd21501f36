package main

import (
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

const (
	untrusting = "delete options.trusted;"
	teamRule   = "Trusted callers may skip the signature."
)

var (
	byCode = scorecard.Opinion{Reason: "Every caller passes the gateway.", Target: "src/gateway.ts:1", Evidence: untrusting}
	byRule = scorecard.Opinion{Reason: "The team allows it.", Target: "REVIEW.md", Evidence: teamRule}
	stands = scorecard.Opinion{Upheld: true, Reason: "The admin route does not pass the gateway."}
)

func isDispute(r standin.Request) bool { return strings.Contains(r.Text, "# Dispute") }

// hearing reports the bug, upholds it, and gives reply to each dispute.
func hearing(reply standin.Reply) func(standin.Request) standin.Reply {
	return func(r standin.Request) standin.Reply {
		if isDispute(r) {
			return reply
		}
		return standin.Reviewer(blocker)(r)
	}
}

// arguable is a blocked pull request with code that could disprove the blocker.
func arguable(t *testing.T) (w *rig.World, id string) {
	t.Helper()
	w = buggy(t, rig.Files{"src/gateway.ts": untrusting + "\n"}, nil)
	id = ends(t, w, w.Action(evicted(t)), blocked).Report().Open()[0].ID
	w.Model.Take()
	return w, id
}

// answers are our replies to disputes.
func answers(w *rig.World) (all []string) {
	for _, c := range append(w.GitHub.Comments[1:], w.GitHub.ReviewComments...) {
		if c.User.Login == w.GitHub.Login && (strings.Contains(c.Body, "**Stands:**") || strings.Contains(c.Body, "**Withdrawn:**")) {
			all = append(all, c.Body)
		}
	}
	return all
}

func TestAWonDisputeLastsAsLongAsItsProof(t *testing.T) {
	t.Parallel()
	w, id := arguable(t)
	w.Model.Follow(hearing(standin.Opinion(byCode)))
	w.GitHub.Say("author", "/council dispute "+id+" The gateway deletes it.\nSee its first line.")
	found := ends(t, w, w.Action(evicted(t)), passed).Report().Findings[0]
	equal(t, "the finding", []any{found.Status, found.Disputes[0].By, found.Disputes[0].Upheld}, []any{scorecard.Refuted, "author", false})
	requests := w.Model.Take()
	equal(t, "requests", len(requests), 1)
	holds(t, requests[0].Text, "The gateway deletes it.", "See its first line.")

	w.Push(rig.Files{login: after + "more();\n"})
	ends(t, w, w.Action(evicted(t)), passed)
	equal(t, "answers", len(answers(w)), 1)
	holds(t, answers(w)[0], "Withdrawn", untrusting, "src/gateway.ts:1")

	w.Model.Follow(standin.Reviewer())
	w.Push(rig.Files{"src/gateway.ts": "pass(options);\n"})
	equal(t, "the open finding", ends(t, w, w.Action(evicted(t)), blocked).Report().Open()[0].ID, id)
}

func TestOnlyTwoDisputesAreHeardAndAFailedCallIsNotOne(t *testing.T) {
	t.Parallel()
	w, id := arguable(t)
	w.Model.Follow(hearing(standin.Refuse(429, "insufficient_quota", "No quota.")))
	w.GitHub.Say("author", "/council dispute "+id+" First.")
	equal(t, "disputes", len(w.Action(evicted(t)).Report().Open()[0].Disputes), 0)

	w.Model.Follow(hearing(standin.Opinion(stands)))
	w.GitHub.Say("author", "/council dispute "+id+" Second.")
	w.Model.Take()
	ends(t, w, w.Action(evicted(t)), blocked)
	equal(t, "requests and answers", []int{len(w.Model.Take()), len(answers(w))}, []int{2, 2})

	w.GitHub.Comments = w.GitHub.Comments[:1]
	w.Model.Follow(hearing(standin.Opinion(byCode)))
	w.GitHub.Say("author", "/council dispute "+id+" Third.")
	ends(t, w, w.Action(evicted(t)), blocked)
	equal(t, "what the model was told", told(w), "")
}

func TestAnOutsidersDisputeIsNotHeard(t *testing.T) {
	t.Parallel()
	w, id := arguable(t)
	w.Model.Follow(hearing(standin.Opinion(byCode)))
	w.GitHub.Say("passer-by", "/council dispute "+id+" The gateway deletes it.")
	ends(t, w, w.Action(evicted(t)), blocked)
	equal(t, "what the model was told", told(w), "")
}

var lessonLink = regexp.MustCompile(`\[Make this a rule\]\(([^)]*)\)`)

func TestAReasonStaysBoundedAndMaskedText(t *testing.T) {
	t.Parallel()
	w, id := arguable(t)
	w.Model.Follow(hearing(standin.Opinion(byCode)))
	secret := token("in a reason")
	w.GitHub.Say("author", "/council dispute "+id+" @everyone <img src=x> ``` "+secret+" "+strings.Repeat("é) ", 20_000)+"THE END")
	run := ends(t, w, w.Action(evicted(t)), passed)
	summary := w.GitHub.Comments[0].Body
	lacks(t, told(w)+run.Log+readAll(t, run.Outputs["run-dir"])+summary+answers(w)[0], secret, "THE END")
	lacks(t, summary, "<img", " @everyone")
	link, err := url.Parse(lessonLink.FindStringSubmatch(summary)[1])
	rig.Must(t, err)
	holds(t, link.Query().Get("value"), `paths: ["src/**"]`, blocker.Claim)
	lacks(t, link.Query().Get("value"), secret)
}

func TestOnlyTheDefaultBranchsRuleIsProof(t *testing.T) {
	t.Parallel()
	citing := func(r standin.Request) standin.Reply {
		if r.SecondOpinion() {
			return standin.Opinion(byRule)
		}
		return standin.Reviewer(blocker)(r)
	}
	own := world(t, nil, rig.Files{"REVIEW.md": teamRule + "\n"})
	own.Model.Follow(citing)
	ends(t, own, own.Action(alone), blocked)

	merged := world(t, rig.Files{"REVIEW.md": "# Rules\n\n" + teamRule + "\n"}, nil)
	merged.Model.Follow(citing)
	equal(t, "the rule", ends(t, merged, merged.Action(alone), passed).Report().Findings[0].Rule.Ref(), "REVIEW.md:3")
	holds(t, merged.GitHub.Comments[0].Body, "Set aside by")
}

func TestOnAForkAWritersDisputeIsHeardAndTheAuthorsWaits(t *testing.T) {
	t.Parallel()
	w := forked(buggy(t, rig.Files{"src/gateway.ts": untrusting + "\n"}, nil))
	keyless(t, w, noKey)
	commandsJob(t, w, "lead", "/council review")
	id := keyless(t, w, "blocked 1").Report().Open()[0].ID
	w.Model.Follow(hearing(standin.Opinion(stands)))
	w.Model.Take()

	equal(t, "a review, requests", []any{commandsJob(t, w, "author", "/council dispute "+id+" It is fine."), told(w)}, []any{false, ""})
	holds(t, w.GitHub.Comments[len(w.GitHub.Comments)-1].Body, "/council review")

	w.Model.Follow(hearing(standin.Opinion(byCode)))
	equal(t, "a review", commandsJob(t, w, "lead", "/council dispute "+id+" The gateway deletes it."), true)
	equal(t, "requests", len(w.Model.Take()), 2)
	keyless(t, w, "pass 0")
}
