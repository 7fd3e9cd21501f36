package annotate

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"

	"github.com/council-action/council-action/scorecard"
)

// Later runs read these parts of a review comment, so they must go on matching those that were posted.
var (
	stateLine = regexp.MustCompile(`^\S+ \*\*(Fixed|Waived|Withdrawn)\*\*.*\n\r?\n`)
	// adviceStart is the first line that is neither a claim nor its remedy.
	adviceStart  = regexp.MustCompile("(?m)^(?:`{3,}suggestion|\\*\\*(?:A second opinion|Second opinion|Recheck)|<sub>)")
	foundBy      = regexp.MustCompile("(?m)^<sub>Found by .* · `\\w+`\\.")
	hiddenAdvice = regexp.MustCompile(`(?m)^<!-- while open ([\w-]*) -->`)
)

var stateNames = map[string]scorecard.Status{"Fixed": scorecard.Fixed, "Waived": scorecard.Waived, "Withdrawn": scorecard.Refuted}

// State is the paragraph that opens a review comment whose finding is no longer open. It is "" for one that is.
type State string

// Unreported is the state of a finding that the report does not have.
const Unreported State = withdrawn + "The latest review no longer reports this.\n\n"

const withdrawn = "↩️ **Withdrawn**. "

// StateOf returns the state that a finding's review comment should show.
func StateOf(r *scorecard.Report, f scorecard.Checked) State {
	switch {
	case f.Status == scorecard.Fixed:
		return State(fmt.Sprintf("✅ **Fixed** as of %.7s.\n\n", r.Head))
	case f.Status == scorecard.Waived && f.Waiver != nil:
		return State(fmt.Sprintf("☑️ **Waived** by %s: %s\n\n", code(f.Waiver.By), prose(f.Waiver.Reason, 2000)))
	case f.Status == scorecard.OutsideChange:
		return withdrawn + "It is not about this change.\n\n"
	case f.Status != scorecard.Refuted && !f.Dismissed:
		return ""
	case f.Opinion == nil || strings.TrimSpace(f.Opinion.Reason) == "":
		return withdrawn + "A second opinion did not uphold it.\n\n"
	default:
		return State(withdrawn + "A second opinion says: " + prose(f.Opinion.Reason, 2000) + "\n\n")
	}
}

// Status is Open, Waived, Fixed or, for any finding that is withdrawn, Refuted.
func (s State) Status() scorecard.Status {
	if m := stateLine.FindStringSubmatch(string(s)); m != nil {
		return stateNames[m[1]]
	}
	return scorecard.Open
}

// Above returns a text that Inline wrote, as it reads in this state. The suggestion, the second opinion and the advice to waive are
// only true of an open finding. They are hidden and not dropped, since the ledger may not have them when it is open again.
func (s State) Above(inline string) string {
	start := adviceStart.FindStringIndex(inline)
	if s == "" || start == nil {
		return string(s) + inline
	}
	claims, advice := inline[:start[0]], inline[start[0]:]
	text := string(s) + claims + "<!-- while open " + base64.RawURLEncoding.EncodeToString([]byte(advice)) + " -->\n"
	if credits := foundBy.FindAllString(advice, -1); credits != nil {
		text += "\n" + credits[len(credits)-1] + "</sub>\n" // an earlier one is a line of the suggestion
	}
	return text
}

// ReadState undoes Above.
func ReadState(text string) (state State, inline string) {
	state = State(stateLine.FindString(text))
	inline = text[len(state):]
	m := hiddenAdvice.FindStringSubmatchIndex(inline)
	if state == "" || m == nil {
		return state, inline
	}
	advice, err := base64.RawURLEncoding.DecodeString(inline[m[2]:m[3]])
	if err != nil {
		return state, inline
	}
	return state, inline[:m[0]] + string(advice)
}
