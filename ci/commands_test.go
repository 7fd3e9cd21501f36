package ci

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/testkit/standin"
)

func (h *hub) commands(rules WaiveRules) Commands {
	return h.discussion().Commands(h.t.Context(), rules)
}

func waivedBy(cmd Commands) string {
	var logins []string
	for _, w := range cmd.Waivers {
		logins = append(logins, w.By)
	}
	return strings.Join(logins, " ")
}

func TestWhoMayWaive(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.Permissions = map[string]string{
		"author": "admin", "writer": "write", "keeper": "maintain", "custom": "release manager:maintain", "triager": "triage", "app[bot]": "admin",
	}
	h.Teams = map[string]map[string]string{"acme/security": {"Guest": "active", "writer": "pending"}}
	for _, login := range strings.Fields("author writer keeper custom triager Guest app[bot]") {
		h.Say(login, "/council waive "+findingID+" It is fine.")
	}
	for _, c := range []struct {
		rules      WaiveRules
		want, says string
	}{
		{WaiveRules{}, "author writer keeper custom", "`triager` is ignored: it takes write permission"},
		{WaiveRules{SelfWaive: new(false)}, "writer keeper custom", "`author` is ignored: they are the pull request's author"},
		{WaiveRules{By: []string{"maintain"}}, "author keeper custom", "`writer` is ignored: `waive-by` admits only `maintain`."},
		{WaiveRules{By: []string{"admin", "@guest"}}, "author Guest", "`keeper`"},
		{WaiveRules{By: []string{"@author"}, SelfWaive: new(false)}, "", "self-waive"},
		{WaiveRules{By: []string{"@Acme/Security"}}, "Guest", "`writer` is ignored: `waive-by` admits only `@Acme/Security`."},
		{WaiveRules{By: []string{"@acme/hidden", "admin"}}, "author", "cannot read the team `@acme/hidden`"},
	} {
		commands := h.commands(c.rules)
		equal(t, fmt.Sprint(c.rules), waivedBy(commands), c.want)
		holds(t, fmt.Sprint(commands.Notices), c.says)
	}
	h.Author = ""
	equal(t, "with the author unknown", waivedBy(h.commands(WaiveRules{SelfWaive: new(false)})), "")
}

func TestAnAuthorNeedsMoreThanWriteUnlessThePolicySaysOtherwise(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.Teams = map[string]map[string]string{"acme/security": {"author": "active"}}
	h.Say("author", waiveIt+"\n/council accept-gaps "+h.Head+" An outage.")
	for _, c := range []struct {
		role  string
		rules WaiveRules
		may   bool
	}{
		{"write", WaiveRules{}, false},
		{"maintain", WaiveRules{}, true},
		{"admin", WaiveRules{}, true},
		{"write", WaiveRules{By: []string{"write"}}, false},
		{"write", WaiveRules{By: []string{"@acme/security"}}, false},
		{"maintain", WaiveRules{By: []string{"@acme/security"}}, true},
		{"maintain", WaiveRules{By: []string{"admin"}}, false},
		{"read", WaiveRules{By: []string{"@Author"}}, true},
		{"write", WaiveRules{SelfWaive: new(true)}, true},
		{"read", WaiveRules{SelfWaive: new(true)}, false},
		{"admin", WaiveRules{SelfWaive: new(false)}, false},
	} {
		h.Permissions["author"] = c.role
		got := h.commands(c.rules)
		equal(t, fmt.Sprint(c), []bool{len(got.Waivers) == 1, got.GapsAccepted != nil}, []bool{c.may, c.may})
	}
	h.Author = ""
	h.Permissions["author"] = "write"
	equal(t, "with the author unknown", waivedBy(h.commands(WaiveRules{})), "")
}

func TestAnEditedCommentCountsOnlyIfItsAuthorEditedItLast(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.Permissions = map[string]string{"plain": "write", "moved": "write", "own": "write", "victim": "write"}
	h.Say("plain", waiveIt)
	moved := h.Say("moved", waiveIt)
	moved.Updated = moved.Created.Add(time.Minute)
	h.Say("own", "Hello.").Edit(waiveIt)
	h.Say("victim", "Hello.").EditAs("author", waiveIt+"\n/council review\n/council accept-gaps "+h.Head+" Fine.")
	for _, rules := range []WaiveRules{{}, {SelfWaive: new(true)}, {By: []string{"write"}}} {
		d := h.discussion()
		h.Calls = nil
		got := d.Commands(t.Context(), rules)
		equal(t, "waivers, review, gaps", []any{waivedBy(got), got.Review, got.GapsAccepted == nil}, []any{"plain moved own", "", true})
		equal(t, "queries", strings.Count(fmt.Sprint(h.Calls), "graphql"), 1)
		holds(t, fmt.Sprint(got.Notices), "last edited by `author`")
	}

	d := h.discussion()
	h.Fail(standin.Fault{PathHolds: "graphql", Status: 403})
	got := d.Commands(t.Context(), WaiveRules{})
	equal(t, "when GitHub does not say", waivedBy(got), "plain")
	holds(t, fmt.Sprint(got.Notices), "`own` is ignored", "did not say by whom (Forbidden)")
}

func TestAReplyInOurThreadNeedsNoID(t *testing.T) {
	t.Parallel()
	h := newHub(t).blocked()
	h.Permissions["lead"] = "write"
	for _, words := range []string{"dead code.", "ba9876543210 Another.", findingID, ""} {
		h.Reply(h.ReviewComments[0], "lead", "/council waive "+words)
	}
	forged := h.Reply(&standin.Comment{Path: "a.ts"}, "visitor", h.ReviewComments[0].Body)
	h.Reply(forged, "lead", "/council waive Not our thread.")
	var got []string
	for _, w := range h.commands(WaiveRules{}).Waivers {
		got = append(got, w.ID+" "+w.Reason)
	}
	equal(t, "waivers", got, []string{findingID + " dead code.", "ba9876543210 Another."})
}

func TestTheNewestReviewCommandOfAWriterCounts(t *testing.T) {
	t.Parallel()
	h := newHub(t).blocked()
	h.Permissions["author"] = "write"
	h.Reply(h.ReviewComments[0], "author", "/council review")
	newest := h.Say("author", "/council review, please")
	h.Say("visitor", "/council review")
	equal(t, "review", h.commands(WaiveRules{By: []string{"admin"}, SelfWaive: new(false)}).Review, fmt.Sprint("c", newest.ID))
}
