package backtest

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// mostCommits is how many of the changes with one class of gap are named.
const mostCommits = 6

var (
	//go:embed layouts
	layoutFiles embed.FS
	// Every text that is not ours passes through prose, code or wrap.
	layouts = template.Must(template.New("").Funcs(template.FuncMap{
		"prose": annotate.Prose, "code": annotate.Code, "short": short, "count": text.Count,
		"wrap": func(indent string, parts ...string) string {
			return strings.TrimSuffix(annotate.Paragraph(indent, strings.Join(parts, " ")), "\n")
		},
	}).ParseFS(layoutFiles, "layouts/*.tmpl"))
)

// Text writes the result for a terminal.
func (r *Result) Text() string { return r.render("backtest.txt.tmpl") }

// Markdown writes the result for a comment or an issue.
func (r *Result) Markdown() string { return r.render("backtest.md.tmpl") }

func (r *Result) render(layout string) string {
	var b strings.Builder
	if err := layouts.ExecuteTemplate(&b, layout, view{r}); err != nil {
		panic(err) // the layouts are embedded
	}
	return b.String()
}

func short(commit string) string { return fmt.Sprintf("%.7s", commit) }

func (c Cost) String() string {
	tokens := text.Count(c.Tokens, "token")
	if !c.Dollars.Known {
		return tokens
	}
	return fmt.Sprintf("%s (%s)", tokens, text.Dollars(c.Dollars.Dollars))
}

// view is what the layouts see.
type view struct{ *Result }

// Blind reports whether a model was needed and never answered, so that a count of blocks would mislead.
func (v view) Blind() bool {
	return len(v.Changes) == 0 || len(v.Gaps())+len(v.Unreadable()) > 0 && !slices.ContainsFunc(v.Changes, func(c Change) bool { return c.seen })
}

var causes = map[scorecard.Class]string{
	scorecard.AuthExpired:  ", for want of a valid key",
	scorecard.NotInstalled: ", since Codex is not installed",
	scorecard.OverBudget:   ", since the budget is too small",
}

func (v view) answer() string {
	switch changes := text.Count(len(v.Changes), "change"); {
	case len(v.Changes) == 0 && v.Bugs != nil:
		return "No answer: no later commit blames a change by name"
	case len(v.Changes) == 0:
		return "No answer: there is no change to review"
	case v.Blind():
		why := ""
		for _, g := range v.Gaps() {
			why = cmp.Or(why, causes[g.Class])
		}
		if v.Bugs != nil {
			changes = text.Count(len(v.Changes), "blamed change")
		}
		return fmt.Sprintf("No answer: no model reviewed any of the last %s%s", changes, why)
	case v.Bugs != nil:
		return v.bugsAnswer()
	case v.Incomplete > 0:
		return fmt.Sprintf("%d of the last %s would have been blocked, and %d incomplete", v.Blocked, changes, v.Incomplete)
	default:
		return fmt.Sprintf("%d of the last %s would have been blocked, and none incomplete", v.Blocked, changes)
	}
}

func (v view) Scope() string {
	if len(v.Changes) == 0 {
		return ""
	}
	days := slices.Compact([]string{v.Changes[len(v.Changes)-1].Date, v.Changes[0].Date})
	return fmt.Sprintf("%s, each reviewed as its own pull request under today's policy.", strings.Join(days, " to "))
}

// Price says what a review costs, a sentence at a time.
func (v view) Price() (sentences []string) {
	c := v.Cost
	free := 0
	reused := 0
	delegations := 0
	for _, each := range v.Changes {
		reused, delegations = reused+each.Usage.Reused, delegations+each.Usage.Delegations
		if each.Usage.Delegations == 0 && each.Error == "" && each.finished() {
			free++
		}
	}
	switch {
	case free == len(v.Changes):
		return []string{"No change needed a model, so none shows what a review costs."}
	case c.Worst == nil:
		return []string{"What a review costs is unknown: the provider reported no usage."}
	case c.Typical == nil:
		sentences = append(sentences, fmt.Sprintf("No review finished, so the typical cost is unknown. One took %s.", c.Worst))
	default:
		sentences = append(sentences, fmt.Sprintf("A review typically costs %s, and at worst %s, for %.7s.", c.Typical, c.Worst, c.WorstCommit))
	}

	spent := fmt.Sprintf("This run spent %s.", c.Spent)
	if reused > 0 {
		spent = fmt.Sprintf("This run spent %s, and reused %d of %s, counted above at what they first cost.", c.Spent, reused, text.Count(delegations, "response"))
	}
	sentences = append(sentences, spent)
	if free > 0 {
		sentences[1] += fmt.Sprintf(" %s needed no model.", text.Count(free, "change"))
	}
	if !c.Worst.Dollars.Known {
		sentences[1] += " For dollars, set `prices` in the policy."
	}
	return sentences
}

type blockedChange struct {
	Change
	Blockers []blocker
}

type blocker struct {
	Finding
	// By is the change that later changed its lines.
	By *Change
}

func (b blocker) Unchanged() string {
	if b.lost {
		return "Whether its lines changed later is unknown, since a later change could not be read."
	}
	return "Its lines have not changed since."
}

func (v view) BlockedChanges() (all []blockedChange) {
	for _, c := range v.Changes {
		var blockers []blocker
		for _, f := range c.stopping(v.Gate) {
			b := blocker{Finding: f}
			if f.LaterChangedBy != nil {
				b.By = &v.Changes[slices.IndexFunc(v.Changes, func(c Change) bool { return c.Commit == *f.LaterChangedBy })]
			}
			blockers = append(blockers, b)
		}
		if blockers != nil {
			all = append(all, blockedChange{c, blockers})
		}
	}
	return all
}

func (v view) Hint() string {
	changed, all := 0, 0
	for _, c := range v.BlockedChanges() {
		for _, b := range c.Blockers {
			all++
			if b.By != nil {
				changed++
			}
		}
	}
	return fmt.Sprintf("Changed later: %d of %d. A later change is a hint that a finding was real, not proof.", changed, all)
}

// gapGroup is the changes that lost coverage in one way.
type gapGroup struct {
	Class   scorecard.Class
	Commits []string
	// Message is that of the newest.
	Message string
	remedy  string
}

func (g gapGroup) Where() string {
	var named []string
	for _, commit := range g.Commits[:min(len(g.Commits), mostCommits)] {
		named = append(named, short(commit))
	}
	if len(g.Commits) > mostCommits {
		named = append(named, "…")
	}
	return text.Count(len(g.Commits), "change") + ": " + strings.Join(named, ", ")
}

func (v view) Gaps() (groups []gapGroup) {
	for _, c := range v.Changes {
		for _, gap := range c.Gaps {
			i := slices.IndexFunc(groups, func(g gapGroup) bool { return g.Class == gap.Class && g.remedy == gap.Remedy() })
			switch {
			case gap.Recovered:
			case i < 0:
				groups = append(groups, gapGroup{gap.Class, []string{c.Commit}, gap.Message, gap.Remedy()})
			case !slices.Contains(groups[i].Commits, c.Commit):
				groups[i].Commits = append(groups[i].Commits, c.Commit)
			}
		}
	}
	return groups
}

func (v view) Unreadable() []Change {
	return slices.DeleteFunc(slices.Clone(v.Changes), func(c Change) bool { return c.Error == "" })
}

// Bar shows a threshold's share of the changes.
func (v view) Bar(t Threshold) string {
	const width = 20
	filled := (t.Blocked*width + len(v.Changes) - 1) / len(v.Changes)
	return strings.Repeat("█", filled) + strings.Repeat("·", width-filled)
}

func (v view) Remark(t Threshold) string {
	var remarks []string
	if t.Severity == v.Gate.FailOn {
		remarks = append(remarks, "today's setting")
	}
	if !t.SecondOpinion {
		remarks = append(remarks, "no second opinion")
	}
	return strings.Join(remarks, ", ")
}

// Caveat says how far the table of thresholds can be trusted.
func (v view) Caveat() string {
	var sentences []string
	if slices.ContainsFunc(v.FailOn, func(t Threshold) bool { return !t.SecondOpinion }) {
		sentences = append(sentences, "Second opinions may lower the rows that had none. To get them, run again with that `--fail-on`.")
	}
	if v.Incomplete > 0 {
		sentences = append(sentences, "An incomplete change may hide more, and `fail-on-gap` would have stopped it too.")
	}
	return strings.Join(sentences, " ")
}
