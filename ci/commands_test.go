package ci

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/standin"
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
		{WaiveRules{RefuseAuthor: true}, "writer keeper custom", "`author` is ignored: they are the pull request's author"},
		{WaiveRules{By: []string{"maintain"}}, "author keeper custom", "`writer` is ignored: `waive-by` admits only `maintain`."},
		{WaiveRules{By: []string{"admin", "@guest"}}, "author Guest", "`keeper`"},
		{WaiveRules{By: []string{"@author"}, RefuseAuthor: true}, "", "self-waive"},
		{WaiveRules{By: []string{"@Acme/Security"}}, "Guest", "`writer` is ignored: `waive-by` admits only `@Acme/Security`."},
		{WaiveRules{By: []string{"@acme/hidden", "admin"}}, "author", "cannot read the team `@acme/hidden`"},
	} {
		commands := h.commands(c.rules)
		equal(t, fmt.Sprint(c.rules), waivedBy(commands), c.want)
		holds(t, fmt.Sprint(commands.Notices), c.says)
	}
	h.Author = ""
	equal(t, "with the author unknown", waivedBy(h.commands(WaiveRules{RefuseAuthor: true})), "")
}

func TestAnEditedCommentCountsOnlyUnderTheDefaultRules(t *testing.T) {
	t.Parallel()
	h, restricted := newHub(t).blocked(), WaiveRules{By: []string{"write"}}
	h.Permissions = map[string]string{"slow": "write", "edited": "write", "thread": "write"}
	slow := h.Say("slow", "/council waive "+findingID+" Fine.")
	slow.Updated = slow.Created.Add(2 * time.Second)
	h.Say("edited", "Hello.").Edit("/council waive " + findingID + " Fine.\n/council review\n/council accept-gaps " + h.Head + " Fine.")
	h.Reply(h.ReviewComments[0], "thread", "/council waive Fine.")
	equal(t, "by default", waivedBy(h.commands(WaiveRules{})), "slow edited thread")
	commands := h.commands(restricted)
	equal(t, "restricted", []any{waivedBy(commands), commands.Review, commands.GapsAccepted == nil}, []any{"slow thread", "", true})

	// Its marker says which finding a reply waives.
	h.ReviewComments[0].Edit(strings.Replace(h.ReviewComments[0].Body, findingID, "ba9876543210", 1))
	equal(t, "after the thread's first comment was edited", waivedBy(h.commands(restricted)), "slow")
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
	equal(t, "review", h.commands(WaiveRules{By: []string{"admin"}, RefuseAuthor: true}).Review, fmt.Sprint("c", newest.ID))
}
