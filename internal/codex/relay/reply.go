package relay

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/council-action/council-action/internal/budget"
)

// The limits of one reply: all that is read, what is kept of it, and one event.
const (
	maxReadBytes  = 128 << 20
	maxKeptBytes  = 16 << 20
	maxEventBytes = 8 << 20
)

// reply is what came of sending a request once.
type reply struct {
	failure *Failure
	header  http.Header
	// events is the stream without its deltas, which only repeat what the other events hold.
	events []byte
	items  []item
	usage  budget.Spent
	// answered says that the model produced something, whether or not it arrived whole.
	answered  bool
	callsTool bool
	// spoke says that a message has text, and commentary that the last such one is commentary,
	// or came with a refusal.
	spoke, commentary bool
	refusal           string
}

type event struct {
	Type string
	// An error event has the fields of an error, or an error.
	providerError
	Error    json.RawMessage
	Item     item
	Response struct {
		Status     string
		Output     []json.RawMessage
		Error      json.RawMessage
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Usage      reportedUsage
	}
}

var (
	keepAlive  = regexp.MustCompile(`(?i)^(ping|keep.?alive|heartbeat|)$`)
	streamLine = regexp.MustCompile(`^(data|event|id|retry)?:`)
)

// readStream reads server-sent events up to the one that ends a response.
// Once the model's output has begun, it calls alive for each line.
func readStream(body io.Reader, alive func()) reply {
	var r reply
	limited := &io.LimitedReader{R: body, N: maxReadBytes}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxEventBytes)
	// foreign is the start of a reply that has had no event of the Responses API so far.
	var data, foreign []byte
	known := false
	for more := true; more; {
		more = lines.Scan()
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))
		if rest, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(append(data, rest...), '\n')
		} else if len(line) > 0 && !known && !streamLine.Match(line) {
			foreign = append(append(foreign, line...), ' ')
		}
		// An event that the end of the reply cut short was dropped, and is not malformed.
		if len(data) > 0 && len(line) == 0 && (more || json.Valid(data)) {
			isEvent, ended := r.add(bytes.TrimSpace(data))
			if ended {
				return r
			}
			known = known || isEvent
			if !known {
				foreign = append(foreign, data...)
			}
			data = data[:0]
		}
		if r.answered {
			alive()
		}
		if len(data) > maxEventBytes || len(r.events) > maxKeptBytes {
			return r.failed(tooLarge())
		}
		if !known && len(foreign) > maxErrorBytes {
			break
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong) || limited.N == 0:
		return r.failed(tooLarge())
	case err != nil:
		return r.failed(dropped(err))
	case !known && len(foreign) > 0:
		return r.failed(&Failure{Message: "the reply is not a stream of the Responses API, so check `base-url`: " + string(foreign)})
	default:
		return r.failed(dropped(io.ErrUnexpectedEOF))
	}
}

func (r reply) failed(f *Failure) reply {
	r.failure, r.events = f, nil
	return r
}

func tooLarge() *Failure {
	return &Failure{Message: fmt.Sprintf("the reply is too large: the limits are %d MiB in all, %d MiB without its deltas, and %d MiB for one event",
		maxReadBytes>>20, maxKeptBytes>>20, maxEventBytes>>20)}
}

// add takes in the data of one event.
func (r *reply) add(data []byte) (isEvent, ended bool) {
	var e event
	// Any other error is about a field of another type than ours, in an event that we do not read.
	if _, malformed := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &e)); malformed && bytes.HasPrefix(data, []byte("{")) {
		r.failure = &Failure{Message: "the reply has an event that is not valid JSON: " + string(data)}
		return true, true
	}
	switch {
	case e.Error != nil && string(e.Error) != "null":
		r.failure = failedInStream(readError(e.Error))
	case e.Type == "error":
		r.failure = failedInStream(e.providerError)
	case e.Type == "response.failed", e.Type == "response.completed" && e.Response.Status == "failed":
		r.usage, r.failure = e.Response.Usage.counted(), failedInStream(readError(e.Response.Error))
	case e.Type == "response.incomplete", e.Type == "response.completed" && e.Response.Status == "incomplete":
		r.usage, r.answered = e.Response.Usage.counted(), true
		r.failure = &Failure{Message: "the response is incomplete, reason: " + e.Response.Incomplete.Reason}
	case keepAlive.MatchString(cmp.Or(e.Type, string(data))):
		return true, false
	case !strings.HasPrefix(e.Type, "response.") && !strings.HasPrefix(e.Type, "codex."):
		return false, false
	case strings.HasSuffix(e.Type, ".delta"):
		r.answered = true
		return true, false
	case e.Type == "response.output_item.done":
		r.addItem(e.Item)
	case e.Type == "response.completed":
		r.addUnstreamed(e.Response.Output)
		r.usage = e.Response.Usage.counted()
		r.answered = true
		ended = true
		data = withUsage(data, r.usage)
	}
	r.keep(data)
	return true, ended || r.failure != nil
}

// keep passes an event on to Codex.
func (r *reply) keep(data []byte) {
	r.events = fmt.Appendf(r.events, "data: %s\n\n", bytes.ReplaceAll(data, []byte("\n"), []byte(" ")))
}
