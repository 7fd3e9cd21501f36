package ci

import (
	"strings"
	"testing"
)

func TestTheLedgerIsReadFromItsOwnLineOnly(t *testing.T) {
	const block = ledgerStart + "1.a-_b -->"
	for afterMarker, want := range map[string]summaryComment{
		"\n### Passed\n":                           {text: "### Passed\n"},
		"\n### Blocked\n" + block + "\n":           {text: "### Blocked\n" + block + "\n"},
		"\n" + block + "\ntext":                    {ledger: "1.a-_b", text: "text"},
		"\r\n\r\n" + block + " \r\ntext":           {ledger: "1.a-_b", text: "text"},
		"\n" + block + "\n" + queueMarker + "\nno": {ledger: "1.a-_b", queueFailed: true, text: "no"},
		"\n" + queueMarker + "\r\nno":              {queueFailed: true, text: "no"},
		"\n" + ledgerStart + "1.a\ntext":           {ledger: "1.a", text: "text"},
		"\n" + ledgerStart + "-->\ntext":           {ledger: damagedLedger, text: "text"},
		"\n" + ledgerStart + "1.a --> @all -->":    {ledger: damagedLedger},
		"\n<!-- council-act\ntext":                 {ledger: damagedLedger, text: "text"},
		"\ner 1.a -->\ntext":                       {ledger: damagedLedger, text: "text"},
	} {
		equal(t, afterMarker, parseSummary(afterMarker), want)
		equal(t, afterMarker+", written back", parseSummary(want.body("")), want)
	}
	equal(t, "too long", parseSummary(ledgerStart+strings.Repeat("a", ledgerBytes+1)+" -->").ledger, damagedLedger)
}

func TestAnOldTextMakesRoomForALongerLedger(t *testing.T) {
	s := summaryComment{ledger: strings.Repeat("a", ledgerBytes), text: "### Blocked\n" + strings.Repeat("未検証\n", 6000)}
	body := s.body("")
	if got := parseSummary(body); len(body) > summaryBytes+10 || got.ledger != s.ledger || !strings.HasSuffix(got.text, "未検証\n\n…\n") {
		t.Errorf("got %d bytes, ending in %q", len(body), body[len(body)-20:])
	}
}
