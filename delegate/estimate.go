package delegate

import (
	"strconv"
	"unicode/utf8"

	"github.com/council-action/council-action/internal/budget"
)

// EstimatedTokens is about what the first request and its answer take. Each command that the model runs costs more.
func (t Task) EstimatedTokens() int {
	// A request holds its texts quoted, and the relay measures it as it is sent.
	words := quotedLength(instructions(true) + t.prompt(true))
	return budget.Estimate(budget.CodexBytes(t.Model) + words + len(t.shape().Schema()))
}

// quotedLength is the length of strconv.Quote(s). Writing that out would take a sixth of a large plan's time.
func quotedLength(s string) int {
	length := len(`""`)
	for i := 0; i < len(s); {
		size := 1
		switch c := s[i]; {
		case c == '"' || c == '\\' || c == '\n' || c == '\t':
			length += 2
		case ' ' <= c && c <= '~':
			length++
		default:
			_, size = utf8.DecodeRuneInString(s[i:])
			var room [16]byte
			length += len(strconv.AppendQuote(room[:0], s[i:i+size])) - len(`""`)
		}
		i += size
	}
	return length
}
