package budget

import "regexp"

const (
	bytesPerToken = 4
	// answerTokens is the part of an estimate that is output.
	answerTokens = 300
)

// Estimate returns about how many tokens a request of so many bytes takes, with its answer.
func Estimate(requestBytes int) int { return requestBytes/bytesPerToken + answerTokens }

// codeMode matches the models that `codex debug models` lists as code_mode_only. Codex's default is one.
var codeMode = regexp.MustCompile(`^$|gpt-(5\.6|6|daybreak)`)

// CodexBytes is about what Codex adds to our words in each request to a model, which is mostly its tools.
func CodexBytes(model string) int {
	if codeMode.MatchString(model) {
		return 15_000
	}
	return 4800
}
