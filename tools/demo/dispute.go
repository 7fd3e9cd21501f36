package main

import (
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

// disputeStory is a false alarm that is argued with, and then kept from the next pull request.
type disputeStory struct {
	Blocked   step
	Lost, Won argument
	Rule      scorecard.Lesson
	Next      step
}

// argument is a dispute, our reply, and the run that heard it.
type argument struct {
	Command, Reply string
	Run            step
}

const (
	poorReason = "Only admins can open this page."
	goodReason = "sortColumn returns one of two fixed names, whatever it is given."
)

// tellDispute has an author lose a dispute and win one. The rule that this offers is then merged, and meets the same false alarm.
func tellDispute(t rig.T, binary string) (s disputeStory) {
	base := read(t, "testdata/demo/base")
	maps.Copy(base, read(t, "testdata/demo/dispute/base"))
	open := func(head string) teller {
		w := teller{rig.NewWorld(t, binary, base, read(t, head)), t}
		w.Model.Follow(suspicious)
		return w
	}

	w := open("testdata/demo/dispute/first")
	s.Blocked = w.job(rig.Job{}, "blocked")
	id := s.Blocked.run.Report().Open()[0].ID
	s.Lost = w.dispute(id, poorReason, "blocked")
	s.Won = w.dispute(id, goodReason, "pass")

	s.Rule = *s.Won.Run.run.Report().Findings[0].Lesson
	base[s.Rule.Path] = s.Rule.Content
	s.Next = open("testdata/demo/dispute/next").job(rig.Job{}, "pass")
	return s
}

func (w teller) dispute(id, reason, verdict string) argument {
	command := "/council dispute " + id + " " + reason
	w.GitHub.Say("author", command)
	run := w.job(rig.Job{}, verdict)
	reply := w.GitHub.Comments[len(w.GitHub.Comments)-1].Body
	reply = strings.ReplaceAll(hidden.ReplaceAllString(reply, ""), w.GitHub.URL, "https://github.example")
	return argument{command, strings.TrimSpace(reply), run}
}

var (
	hidden   = regexp.MustCompile(`<!--.*?-->`)
	ruleFile = regexp.MustCompile(`\.github/council/rules/[\w-]+\.md`)
)

func injection(table string) scorecard.Finding {
	return scorecard.Finding{
		Target: "src/" + table + ".ts:6", Severity: scorecard.Blocker, Category: "sql-injection",
		Evidence: fmt.Sprintf("  return db.query(`SELECT * FROM %s ORDER BY ${sortColumn(req.query.sort)}`);", table),
		Claim:    "The result of `sortColumn` goes into SQL unescaped.", Ask: "Choose the column from a fixed list.",
	}
}

// suspicious raises the same false alarm each time. It gives way only to the good reason, or to a rule.
func suspicious(r standin.Request) standin.Reply {
	reply := standin.Reviewer(injection("sales"), injection("refunds"))(r)
	switch rule := ruleFile.FindString(r.Text); {
	case strings.Contains(r.Text, goodReason) && rule == "":
		reply = standin.Opinion(scorecard.Opinion{
			Reason: "The query gets only what `sortColumn` returns, and that is always one of its own names.",
			Target: "src/sorting.ts:4", Evidence: `  return columns.find((column) => column === asked) ?? "day";`,
		})
	case strings.Contains(r.Text, poorReason):
		reply = standin.Opinion(scorecard.Opinion{Upheld: true, Reason: "No code here checks for an admin, and an admin's input could still change the query."})
	case r.SecondOpinion() && rule != "":
		reply = standin.Opinion(scorecard.Opinion{Reason: "The maintainers accept this use of `sortColumn`.", Target: rule, Evidence: goodReason})
	}
	return reply.Costing(6000, 0, 400)
}
