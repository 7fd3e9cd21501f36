package ci

import (
	"regexp"
	"strings"
)

const (
	ledgerStart = markerStart + "ledger "
	ledgerBytes = 32_000
	// damagedLedger stands for a block that is not fit to be written back. No ledger decodes from it.
	damagedLedger = "damaged"
	queueMarker   = markerStart + "queue -->"
)

var ledgerForm = regexp.MustCompile(`^[\w.-]+$`)

// summaryComment is what follows the marker in our summary comment: a hidden
// line for the ledger, another after a failure in the merge queue, and then the text.
type summaryComment struct {
	ledger      string
	queueFailed bool
	text        string
}

// parseSummary looks at the first lines only, because a quote of code further down can hold anything.
// Someone may have edited the comment, which also turns its line ends into CRLF.
func parseSummary(afterMarker string) summaryComment {
	s := summaryComment{text: strings.TrimLeft(afterMarker, " \r\n")}
	line, rest, _ := strings.Cut(s.text, "\n")
	line = strings.TrimSpace(line)
	if line != queueMarker && (strings.HasPrefix(line, "<!") || strings.HasSuffix(line, "-->")) {
		s.ledger = fitLedger(strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(line, ledgerStart), "-->")))
		s.text = rest
	}
	rest, s.queueFailed = strings.CutPrefix(s.text, queueMarker)
	if s.queueFailed {
		s.text = strings.TrimLeft(rest, "\r\n")
	}
	return s
}

func fitLedger(text string) string {
	if len(text) > ledgerBytes || !ledgerForm.MatchString(text) {
		return damagedLedger
	}
	return text
}

func (s summaryComment) hiddenLines() (lines string) {
	if s.ledger != "" {
		lines = ledgerStart + fitLedger(s.ledger) + " -->\n"
	}
	if s.queueFailed {
		lines += queueMarker + "\n"
	}
	return lines
}

// room is how many bytes the text may have.
func (s summaryComment) room() int { return summaryBytes - len(s.hiddenLines()) }

// body cuts an old text that a longer ledger has left too little room for.
func (s summaryComment) body(marker string) string {
	if len(s.text) > s.room() {
		s.text = s.text[:strings.LastIndexByte(s.text[:s.room()], '\n')+1] + "\n…\n"
	}
	return marker + "\n" + s.hiddenLines() + s.text
}
