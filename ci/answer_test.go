package ci

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/standin"
)

const (
	runID   = 77
	waiveIt = "/council waive " + findingID + " It is fine."
)

// desk is a blocked pull request whose review has ended.
type desk struct {
	*hub
	rules    WaiveRules
	rulesErr error
	recorded Recorded
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	d := &desk{hub: newHub(t).blocked()}
	d.Permissions = map[string]string{"lead": "maintain", "author": "write"}
	d.Runs[runID] = &standin.WorkflowRun{Status: "completed", Event: "pull_request", Head: d.Head, Path: "council.yml"}
	d.recorded = Recorded{Run: runID, Head: d.Head, IDs: []string{findingID, "ba9876543210"}}
	return d
}

// answer returns the replies that the event got.
func (d *desk) answer(e Event) (replies []string) {
	comments, inline := len(d.Comments), len(d.ReviewComments)
	runner, client := d.connect()
	Answerer{
		Runner: runner, Client: client, Name: name, Workflow: "council.yml", Rules: func() (WaiveRules, error) { return d.rules, d.rulesErr },
		Peek: func(ledger string) Recorded { return map[string]Recorded{"1.first": d.recorded}[ledger] },
	}.Answer(d.t.Context(), e)
	for _, c := range slices.Concat(d.Comments[comments:], d.ReviewComments[inline:]) {
		replies = append(replies, c.Body)
	}
	return replies
}

func TestWhatACommandGets(t *testing.T) {
	t.Parallel()
	restrict := func(d *desk) { d.rules.SelfWaive = new(false) }
	alsoGoing := func(event, path string) func(*desk) {
		return func(d *desk) {
			d.Runs[runID+1] = &standin.WorkflowRun{Status: "queued", Event: event, Head: d.Head, Path: path}
		}
	}
	for what, c := range map[string]struct {
		by, body string
		prepare  func(*desk)
		// want is the number of re-runs, and the reactions.
		want, reply string
	}{
		"a waiver":              {"lead", waiveIt, nil, "1 [+1]", ""},
		"an id of the ledger's": {"lead", "/council waive BA9876543210 Fine.", nil, "1 [+1]", ""},
		"an id of the text's":   {"lead", waiveIt, func(d *desk) { d.recorded.IDs, d.ReviewComments = nil, nil }, "1 [+1]", ""},
		"a review":              {"author", "/council review", nil, "1 [+1]", ""},
		"restricted rules":      {"lead", waiveIt, restrict, "1 [+1]", ""},
		"the author's":          {"author", waiveIt, func(d *desk) { d.rules.Who = "the lead" }, "0 []", "has to come from the lead"},
		"one good and one bad":  {"lead", waiveIt + "\n/council waive 00 Too.", nil, "1 [+1]", "`00`"},
		"a lost answer": {"lead", waiveIt, func(d *desk) {
			d.Fail(standin.Fault{Method: "POST", PathHolds: "rerun", Status: 502, Stored: true})
		}, "1 [+1]", ""},
		"a visitor's":         {"visitor", waiveIt + "\n/council review\n/council what", nil, "0 []", "takes write permission"},
		"a refused writer's":  {"author", waiveIt, restrict, "0 []", "self-waive"},
		"an unknown id":       {"lead", "/council waive 000000000000 Fine.", nil, "0 []", "`000000000000`"},
		"another token":       {"lead", waiveIt, func(d *desk) { d.Login = "our-app[bot]" }, "0 []", "`github-token`"},
		"no reason":           {"lead", "/council waive " + findingID, nil, "0 []", "a reason"},
		"an unknown verb":     {"lead", "/council wave @all <img>", nil, "0 []", "the commands are"},
		"another commit":      {"lead", "/council accept-gaps 0a1b Outage.", nil, "0 []", "only be accepted for"},
		"an older head":       {"lead", waiveIt, func(d *desk) { d.recorded.Head, d.Runs[runID].Head = d.Base, d.Base }, "0 []", "has no run for the head"},
		"no ledger":           {"lead", "/council review", func(d *desk) { d.Comments = nil }, "1 [+1]", ""},
		"a run that goes on":  {"lead", waiveIt, func(d *desk) { d.Runs[runID].Status = "in_progress" }, "0 []", "still running"},
		"a twin that goes on": {"lead", waiveIt, alsoGoing("pull_request", "council.yml"), "0 []", "still running"},
		"another workflow":    {"lead", waiveIt, alsoGoing("pull_request", "tests.yml"), "1 [+1]", ""},
		"another event":       {"lead", waiveIt, alsoGoing("push", "council.yml"), "1 [+1]", ""},
		"an old run":          {"lead", waiveIt, func(d *desk) { d.Runs[runID].Old = true }, "0 []", "too old"},
		"a broken policy":     {"lead", waiveIt, func(d *desk) { d.rulesErr = errors.New("broken") }, "0 []", "could not be checked"},
		"that, for a visitor": {"visitor", waiveIt, func(d *desk) { d.rulesErr = errors.New("broken") }, "0 []", ""},
	} {
		t.Run(what, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			if c.prepare != nil {
				c.prepare(d)
			}
			comment := d.Say(c.by, c.body)
			replies := d.answer(d.commented(comment))
			equal(t, "re-runs and reactions", fmt.Sprint(d.Runs[runID].Attempt, comment.Reactions), c.want)
			equal(t, "replies", len(replies), min(len(c.reply), 1))
			holds(t, fmt.Sprint(replies), c.reply)
			equal(t, "checks", len(d.Checks), 1)
		})
	}
}

func TestACommandInAThreadIsAnsweredThere(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	bare := d.Reply(d.ReviewComments[0], "lead", "/council waive")
	d.answer(d.commented(bare))
	equal(t, "the reply's thread", d.ReviewComments[2].Thread, d.ReviewComments[0].ID)
	good := d.Reply(d.ReviewComments[0], "lead", "/council waive Only in tests.")
	d.answer(d.commented(good))
	equal(t, "re-runs and reactions", fmt.Sprint(d.Runs[runID].Attempt, good.Reactions), "1 [+1]")
}

func TestNothingIsSaidTwice(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.rules.SelfWaive = new(false)
	d.Fail(standin.Fault{Method: "POST", PathHolds: "issues", Status: 502, Stored: true})
	mistyped := d.Say("lead", "/council waive")
	var replies []int
	for _, c := range []*standin.Comment{mistyped, mistyped, d.Say("author", waiveIt), d.Say("author", waiveIt)} {
		replies = append(replies, len(d.answer(d.commented(c))))
	}
	equal(t, "replies", replies, []int{1, 0, 1, 0})
}

func TestOtherCommentsCostNoCall(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Login = "lead" // a personal token
	d.answer(d.commented(d.Say("lead", "/council help")))
	ourReply := d.Comments[len(d.Comments)-1]
	ourReply.Body += "\n\n" + waiveIt
	command := fmt.Sprintf(`"comment":{"id":9,"body":%q,"user":{"login":"lead"}},`, waiveIt)
	d.Calls = nil
	for _, e := range []Event{
		d.commented(ourReply), d.commented(d.Say("lead", "Nice.")), d.commented(d.Say("lead", "> "+waiveIt)), d.commented(d.Say("other[bot]", waiveIt)),
		d.event(issueComment, command+`"action":"created","issue":{"number":12}`),
		d.event(issueComment, command+`"action":"created","issue":{"number":12,"state":"closed","pull_request":{}}`),
		d.event(issueComment, command+`"action":"edited","issue":{"number":12,"pull_request":{}}`),
		d.event(reviewComment, command+`"action":"deleted","pull_request":`+d.PullJSON()),
		d.event(reviewComment, ""),
	} {
		equal(t, "task", e.Task(false), AnswerComment)
		d.answer(e)
	}
	equal(t, "calls", strings.Join(d.Calls, ", "), "")
}

func TestTheNewestRunOfTheReviewsWorkflowIsRepeated(t *testing.T) {
	t.Parallel()
	for recorded, want := range map[int64]int64{runID: runID + 1, 0: runID + 2} {
		d := newDesk(t)
		d.recorded.Run, d.Runs[runID].Path = recorded, ".github/workflows/gate.yml"
		for n, file := range []string{"gate.yml", "council.yml", "tests.yml"} {
			d.Runs[runID+1+int64(n)] = &standin.WorkflowRun{Status: "completed", Event: "pull_request", Head: d.Head, Path: ".github/workflows/" + file}
		}
		d.answer(d.commented(d.Say("lead", waiveIt)))
		for id, run := range d.Runs {
			equal(t, fmt.Sprint("run ", id, " is repeated, with the record of ", recorded), run.Attempt > 0, id == want)
		}
	}
}
