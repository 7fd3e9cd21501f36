package codex

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/text"
)

// Stream is what the events of `codex exec --json` say.
type Stream struct {
	Events    int
	Completed bool
	// Failure is the message of turn.failed. Other error events also occur in runs that succeed.
	Failure string
	// Garbled is the first line that is not an event.
	Garbled string
	// Commands counts the commands that Codex shows as finished. It leaves out some that ran.
	Commands int
	Spent    budget.Spent
	// Commentary says that the last message is marked as a remark on the way.
	Commentary bool
}

type event struct {
	Type  string
	Error struct{ Message string }
	Item  struct{ Type, Message, Phase string }
	Usage struct {
		In         int `json:"input_tokens"`
		Cached     int `json:"cached_input_tokens"`
		CacheWrite int `json:"cache_write_input_tokens"`
		Out        int `json:"output_tokens"`
	}
}

func readStream(r io.Reader) (s Stream) {
	lines := bufio.NewReader(r) // one line can hold megabytes of a command's output
	for {
		line, err := lines.ReadBytes('\n')
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			s.add(line)
		}
		if err != nil {
			return s
		}
	}
}

func (s *Stream) add(line []byte) {
	var e event
	_ = json.Unmarshal(line, &e) // a field of another type than ours belongs to an event that we do not read
	switch e.Type {
	case "":
		s.Garbled = cmp.Or(s.Garbled, text.Clip(string(line), 4096))
		return
	case "turn.completed":
		s.Completed = true
		s.Spent = s.Spent.Plus(budget.Spent{In: e.Usage.In, Cached: e.Usage.Cached, CacheWrite: e.Usage.CacheWrite, Out: e.Usage.Out})
	case "turn.failed":
		s.Failure = cmp.Or(e.Error.Message, "the turn failed")
	case "item.completed":
		if e.Item.Type == "command_execution" {
			s.Commands++
		}
		if e.Item.Type == "agent_message" {
			s.Commentary = e.Item.Phase == "commentary"
		}
		// The run goes on to an answer, but from a model that could read nothing.
		if e.Item.Type == "error" && strings.Contains(e.Item.Message, "Code Mode is unavailable") {
			s.Failure = e.Item.Message
		}
	}
	s.Events++
}

// Cause sorts a failure by what can be done about it.
type Cause int

// Codex gives no error code, so the causes are told apart by its wording.
const (
	OtherCause Cause = iota
	Unauthorized
	// Permanent will recur: no quota, no such model, or no way to the provider.
	Permanent
	// Unavailable is a gateway that cannot reach the provider just now.
	Unavailable
	RateLimited
	SchemaRefused
	// Flagged is content that the provider takes for a cyber risk.
	Flagged
	// RequestTooLarge is one request with more tokens than a rate limit ever lets through.
	RequestTooLarge
	// ReasoningUnreadable is encrypted reasoning that the provider cannot decrypt.
	ReasoningUnreadable
)

// OfThisRequest reports whether the same request would fail again, whatever status came with it, though another may pass.
func (c Cause) OfThisRequest() bool {
	return c == Flagged || c == RequestTooLarge || c == ReasoningUnreadable
}

// CauseOf reads the cause from the words of a failure.
func CauseOf(message string) Cause {
	message = strings.ToLower(message)
	says := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(message, phrase) {
				return true
			}
		}
		return false
	}
	switch {
	case says("status 401", "401 unauthorized", "refresh token", "sign in again"):
		return Unauthorized
	case says("cyber_policy", "cybersecurity risk"):
		return Flagged
	case says("request too large", "request_too_large"):
		return RequestTooLarge
	case says("invalid_encrypted_content"):
		return ReasoningUnreadable
	case says("quota exceeded", "insufficient_quota", "current quota", "usage limit", "budget_exceeded", "credit_balance_exhausted", "spend_limit_exceeded"):
		return Permanent
	case says("429 too many", "rate limit"):
		return RateLimited
	case says("json_schema", "invalid schema", "response_format", "text.format", "structured output"):
		return SchemaRefused
	case says("status 502", "status 503", "status 504"):
		return Unavailable
	case says("model_not_found", "status 403", "status 404",
		"error sending request", "connection failed", "connection refused", "waiting for network"),
		says("model") && says("not exist", "not found", "no such", "not supported", "have access", "unknown"):
		return Permanent
	default:
		return OtherCause
	}
}
