package budget

const (
	// CodexBytes is about what Codex adds to our words in each request, which is mostly its tools.
	CodexBytes    = 15_000
	bytesPerToken = 4
	// answerTokens is the part of an estimate that is output.
	answerTokens = 300
)

// Estimate returns about how many tokens a request of so many bytes takes, with its answer.
func Estimate(requestBytes int) int { return requestBytes/bytesPerToken + answerTokens }
