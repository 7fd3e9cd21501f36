package annotate

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// queued reports whether the report is of a merge group, whose commit is not the pull request's.
func queued(r *scorecard.Report) bool { return r.PullRequest != nil && r.PullRequest.Head != r.Head }

// older reports whether an earlier commit's review had the finding. Scans are compared with each other, even on one commit.
func older(r *scorecard.Report, f scorecard.Checked) bool {
	return f.Since != "" && (f.Since != r.Head || r.EarlierScan != "")
}

// progress says what became of earlier findings. It is empty until there are any.
func (o outline) progress(r *scorecard.Report) string {
	if r.EarlierScan != "" {
		return o.sinceLastScan(r)
	}
	if o.Older+len(o.Fixed) == 0 {
		return ""
	}
	var parts []string
	for i, n := range []int{len(o.urgent()) + len(o.Advisory) - o.Older, o.Older, len(o.Fixed)} {
		if n > 0 {
			parts = append(parts, text.Number(n)+" "+[]string{"new", "still open", "fixed"}[i])
		}
	}
	return "Findings so far: " + strings.Join(parts, ", ") + "."
}

// age says whether an open finding is new. It is empty until there are earlier ones to tell it from.
func (o outline) age(r *scorecard.Report, f scorecard.Checked) string {
	switch {
	case f.Status != scorecard.Open || o.Older+len(o.Fixed) == 0:
		return ""
	case older(r, f):
		return fmt.Sprintf("still open since %.7s", f.Since)
	default:
		return "new"
	}
}

// stance introduces the reason of a finding's second opinion. It is empty if there is none.
func stance(f scorecard.Checked) string {
	switch o := f.Opinion; {
	case o == nil || strings.TrimSpace(o.Reason) == "":
		return ""
	case f.Status == scorecard.Fixed:
		return "Recheck"
	case f.Status != scorecard.Open:
		return "Second opinion"
	case o.Upheld:
		return "A second opinion agrees"
	default:
		return "A second opinion doubts this, but shows no code that disproves it"
	}
}

// mustRevoke reports whether a fixed finding still asks for something.
func mustRevoke(f scorecard.Checked) bool { return f.Category == scorecard.Credential }

// paragraphs writes each claim with its remedy, and then the second opinion, as plain text of about limit bytes each.
func paragraphs(f scorecard.Checked, limit int) (all []string) {
	claims := f.AllClaims()
	for i, c := range claims[:min(len(claims), maxClaims)] {
		claim := line(c.Claim, limit)
		if len(claims) > 1 {
			claim = fmt.Sprintf("%d. (%s) %s", i+1, c.Severity, claim)
		}
		all = append(all, claim, "Fix: "+line(c.Ask, limit))
	}
	if len(claims) > maxClaims {
		all = append(all, text.Number(len(claims)-maxClaims)+" more claims are in report.json.")
	}
	if s := stance(f); s != "" {
		all = append(all, s+": "+line(f.Opinion.Reason, limit))
	}
	return all
}

// maxClaims is how many claims about one line are shown.
const maxClaims = 6

// whoMayWaive has words for a report that does not say, too.
func whoMayWaive(r *scorecard.Report) string {
	return line(cmp.Or(r.Gate.WhoMayWaive, "someone whom the policy allows"), 500)
}

func sentenceStart(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

// howToAnswer says what to do about a false alarm.
func howToAnswer(r *scorecard.Report, f scorecard.Checked) string {
	waive := "comments `/council waive " + f.ID + " REASON`"
	switch {
	case r.PullRequest == nil:
		return "False alarm? List `" + f.ID + "` under `waivers` in the policy."
	case f.Disputable:
		return "False alarm? Comment `/council dispute " + f.ID + " REASON` to have it checked again. To let it through unchecked, " + whoMayWaive(r) + " " + waive + "."
	default:
		return "False alarm? " + sentenceStart(whoMayWaive(r)) + " " + waive + ", which counts from the next run."
	}
}
