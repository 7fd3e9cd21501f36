package delegate

import (
	"strconv"
	"testing"
)

func TestQuotedLengthIsThatOfTheQuotedText(t *testing.T) {
	texts := []string{"", "say \"a\\b\"\r\n\tnext", "é語😀\u200b\ufffd\U000e0001", "cut \xe8\xaa"}
	for c := range 256 {
		texts = append(texts, string([]byte{'a', byte(c), 'z'}))
	}
	for _, s := range texts {
		if got, want := quotedLength(s), len(strconv.Quote(s)); got != want {
			t.Errorf("%q: got %d, want %d", s, got, want)
		}
	}
}
