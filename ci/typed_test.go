package ci

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

func (d *desk) json(value any) string {
	text, err := json.Marshal(value)
	rig.Must(d.t, err)
	return string(text)
}

// reviewed is the event of a review, with these members.
func (d *desk) reviewed(r *standin.Review, members string) Event {
	return d.event(pullReview, fmt.Sprintf(`%s,"review":%s,"pull_request":%s`, members, d.json(r), d.PullJSON()))
}

// edited has login change a comment in the conversation.
func (d *desk) edited(c *standin.Comment, login, body string) Event {
	before := c.Body
	c.EditAs(login, body)
	return d.event(issueComment, fmt.Sprintf(`"action":"edited","changes":{"body":{"from":%s}},"comment":%s,"issue":{"number":%d,"pull_request":{}}`,
		d.json(before), d.json(c), standin.PullNumber))
}

const submitted = `"action":"submitted"`

func TestHelpAndMisplacedCommandsGetAReplyAndLeaveNoNotice(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for body, says := range map[string]string{
		"/council help": "`/council accept-gaps HEAD_SHA REASON`", "/council": "`/council review`", "/council wave it": "`/council waive ID REASON`",
		"Not a bug. " + waiveIt: inMidLine, "> Is it?\n" + waiveIt: underQuote,
	} {
		replies := d.answer(d.commented(d.Say("lead", body)))
		equal(t, "replies to "+body, len(replies), 1)
		holds(t, fmt.Sprint(replies), says)
	}
	equal(t, "re-runs", d.Runs[runID].Attempt, 0)
	equal(t, "what a review reads", d.commands(WaiveRules{}), Commands{})
}

func TestOneCommandWaivesSeveralFindings(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Reply(d.ReviewComments[0], "lead", "/council waive ba9876543210, ba987654321 Only in tests.")
	var got []string
	for _, w := range d.commands(WaiveRules{}).Waivers {
		got = append(got, w.ID+" "+w.Reason)
	}
	equal(t, "waivers", got, []string{"ba9876543210 Only in tests.", "ba987654321 Only in tests."})
}

func TestOutsidersAreAnsweredOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	delete(d.Permissions, "author")
	var replies []int
	for _, c := range [][2]string{
		{"author", waiveIt}, {"author", "/council waive 00 Other.\n/council help"}, {"author", "/council help"}, {"author", "/council what"},
		{"visitor", waiveIt}, {"visitor", "/council help"}, {"another", "/council review"},
	} {
		replies = append(replies, len(d.answer(d.commented(d.Say(c[0], c[1])))))
	}
	equal(t, "replies", replies, []int{1, 0, 1, 0, 1, 0, 0})
	equal(t, "re-runs", d.Runs[runID].Attempt, 0)
}

func TestWhatAnEditGets(t *testing.T) {
	t.Parallel()
	for what, c := range map[string]struct{ before, editor, after, want, reply string }{
		"a reason added":             {"/council waive " + findingID, "lead", waiveIt, "1 [+1]", ""},
		"moved to a line of its own": {"No. " + waiveIt, "lead", "No.\n" + waiveIt, "1 [+1]", ""},
		"thanks added":               {waiveIt + "\n/council help", "lead", waiveIt + "\n/council help\n\nThanks!", "0 []", ""},
		"please added":               {"/council review", "lead", "/council review please", "0 []", ""},
		"a bad one added":            {waiveIt, "lead", waiveIt + "\n/council waive 00 Too.", "0 []", "`00`"},
		"a waiver taken back":        {waiveIt, "lead", "Never mind.", "1 []", ""},
		"a bad one taken back":       {"/council waive", "lead", "Never mind.", "0 []", ""},
		"another person's words":     {"Hello.", "author", waiveIt, "0 []", "last edited by `author`"},
	} {
		t.Run(what, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			comment := d.Say("lead", c.before)
			replies := d.answer(d.edited(comment, c.editor, c.after))
			equal(t, "re-runs and reactions", fmt.Sprint(d.Runs[runID].Attempt, comment.Reactions), c.want)
			equal(t, "replies", len(replies), min(len(c.reply), 1))
			holds(t, fmt.Sprint(replies), c.reply)
		})
	}
}

func TestACommandInTheBodyOfAReview(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.answer(d.reviewed(d.Submit("lead", "PENDING", waiveIt), submitted))
	equal(t, "re-runs and waivers for a draft", []any{d.Runs[runID].Attempt, waivedBy(d.commands(WaiveRules{}))}, []any{0, ""})

	review := d.Submit("lead", "APPROVED", "Fine.\r\n\r\n"+waiveIt)
	e := d.reviewed(review, submitted)
	equal(t, "task and replies", []any{e.Task(false), len(d.answer(e))}, []any{AnswerComment, 0})
	equal(t, "a reaction", strings.Contains(fmt.Sprint(d.Calls), "reactions"), false)
	d.Runs[runID].Status = "completed"
	d.answer(d.reviewed(review, `"action":"edited","changes":{}`))
	d.answer(d.reviewed(review, `"action":"dismissed"`))
	equal(t, "re-runs and waivers", []any{d.Runs[runID].Attempt, waivedBy(d.commands(WaiveRules{}))}, []any{1, "lead"})

	d.Fail(standin.Fault{PathHolds: "reviews", Status: 403})
	holds(t, fmt.Sprint(d.commands(WaiveRules{}).Notices), "The reviews could not be read")
	review.EditAs("author", waiveIt)
	equal(t, "waivers after another person's edit", waivedBy(d.commands(WaiveRules{})), "")
	holds(t, fmt.Sprint(d.answer(d.reviewed(d.Submit("lead", "COMMENTED", "/council waive"), submitted))), "a reason")
}

func TestOnAForkTheJobOfAReviewSaysWhatToDo(t *testing.T) {
	t.Parallel()
	for body, says := range map[string]string{waiveIt: "in the conversation", "/council waive": "a reason"} {
		d := newDesk(t)
		d.Fork, d.ReadOnly = true, true
		d.env["GITHUB_STEP_SUMMARY"] = filepath.Join(t.TempDir(), "summary.md")
		d.answer(d.reviewed(d.Submit("lead", "APPROVED", body), submitted))
		summary, err := os.ReadFile(d.env["GITHUB_STEP_SUMMARY"])
		rig.Must(t, err)
		holds(t, string(summary), readOnlyAdvice, says)
		holds(t, d.log.String(), readOnlyAdvice, says)
		equal(t, "warnings", strings.Count(d.log.String(), "::warning"), 1)
	}
}
