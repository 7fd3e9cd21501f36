package relay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/text"
)

// maxErrorBytes is how much is read of a reply that is no stream.
const maxErrorBytes = 16 << 10

// Failure is why a request got no answer.
type Failure struct {
	Cause   codex.Cause
	Message string

	code string
	// passing says that a repeat may succeed, and wait is how long the provider asked us to wait first.
	passing bool
	wait    time.Duration
}

type providerError struct {
	Message, Type string
	// Code is a string or a number.
	Code json.RawMessage
}

// readError takes an object, or the bare string that local servers send.
func readError(raw json.RawMessage) (e providerError) {
	if json.Unmarshal(raw, &e.Message) != nil {
		_ = json.Unmarshal(raw, &e) // anything else says nothing
	}
	return e
}

func (e providerError) code() string {
	return strings.TrimPrefix(strings.Trim(string(e.Code), `"`), "null")
}

// lasting reads the type too: a gateway may put its own status in the code.
func (e providerError) lasting() bool { return lastingCode.MatchString(e.code() + " " + e.Type) }

func (e providerError) String() string {
	if code := e.code(); code != "" {
		return fmt.Sprintf("%s (%s)", e.Message, code)
	}
	return cmp.Or(e.Message, e.Type)
}

var (
	// lastingCode is never mended by waiting, whichever status a gateway gives it.
	lastingCode = regexp.MustCompile(`insufficient_quota|usage_limit|usage_not_included|billing|budget_exceeded|credit_balance_exhausted|spend_limit_exceeded|model_not_found`)
	passingCode = regexp.MustCompile(`rate_limit|too_many|slow_down|overloaded|server_error|^(429|5\d\d)$`)
	// refusingCode is about the request itself.
	refusingCode = regexp.MustCompile(`invalid|policy|filter|context_length|unsupported|^4\d\d$`)
)

// failedWithStatus sorts a reply whose status is not a success.
func failedWithStatus(status int, header http.Header, body []byte) *Failure {
	// Azure's gateway and vLLM put an error's fields at the top, and Python's servers have a detail.
	var reply struct{ Error, Detail json.RawMessage }
	_ = json.Unmarshal(body, &reply) // a body of any other shape is quoted as it is
	said, e := string(body), readError(reply.Error)
	for _, elsewhere := range []json.RawMessage{body, reply.Detail} {
		if other := readError(elsewhere); e.Message == "" && e.code() == "" && (other.Message != "" || other.lasting()) {
			e = other
		}
	}
	if e.Message != "" {
		said = e.String()
	}
	f := &Failure{
		Cause: codex.CauseOf(fmt.Sprintf("status %d: %s", status, body)), code: e.code(), wait: namedWait(header, said),
		Message: strings.TrimSuffix(fmt.Sprintf("status %d %s: %s", status, http.StatusText(status), said), ": "),
	}
	switch {
	case status == http.StatusUnauthorized:
		f.Cause = codex.Unauthorized
	case status < http.StatusBadRequest:
		f.Cause = codex.Permanent
		f.Message = fmt.Sprintf("status %d leads to %q, and no redirect is followed: set `base-url` to the final address", status, header.Get("Location"))
	case f.Cause.OfThisRequest():
		f.passing = false
	case e.lasting(), status == http.StatusPaymentRequired:
		f.Cause = codex.Permanent
	case status == http.StatusTooManyRequests:
		// Some providers call a limit for each minute a quota, but they name a wait.
		if f.Cause != codex.Permanent || f.wait > 0 {
			f.Cause, f.passing = codex.RateLimited, true
		}
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		f.Cause, f.passing = codex.OtherCause, true
		if status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout && f.code != "server_is_overloaded" {
			f.Cause = codex.Unavailable
		}
	default:
		f.passing = f.Cause == codex.RateLimited
	}
	return f
}

// failedInStream sorts an error inside a stream. One that says nothing known is taken to pass.
func failedInStream(e providerError) *Failure {
	f := &Failure{Cause: codex.CauseOf(e.String() + " " + e.Type), Message: "the response failed: " + e.String(), code: e.code(), wait: namedWait(nil, e.Message)}
	switch kind := cmp.Or(f.code, e.Type); {
	case f.Cause.OfThisRequest():
		f.passing = false
	case e.lasting():
		f.Cause = codex.Permanent
	case passingCode.MatchString(kind), f.Cause == codex.RateLimited, f.Cause == codex.Unavailable:
		f.Cause, f.passing = codex.OtherCause, true
	default:
		f.passing = f.Cause == codex.OtherCause && !refusingCode.MatchString(kind)
	}
	return f
}

func dropped(err error) *Failure {
	return &Failure{Message: "the connection ended before the response was complete: " + err.Error(), passing: true}
}

var (
	waitInText = regexp.MustCompile(`(?i)(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|[hms])[a-z]* ?)+)`)
	waitUnits  = strings.NewReplacer(" ", "", "milliseconds", "ms", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
		"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h")
)

// namedWait is 0 if the provider names none.
func namedWait(header http.Header, message string) time.Duration {
	named := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		named = append(named, strconv.Itoa(int(time.Until(at).Seconds())+1)+"s")
	}
	if m := waitInText.FindStringSubmatch(message); m != nil {
		named = append(named, waitUnits.Replace(strings.ToLower(m[1])))
	}
	for _, value := range named {
		if wait, err := time.ParseDuration(value); err == nil && wait > 0 {
			return wait
		}
	}
	return 0
}

var accountID = regexp.MustCompile(`\b(org[-_]|proj[-_])[\w-]{5,}|((?i:organi[sz]ation|project)(?i:[ _]?id)?\W{1,4})[[:xdigit:]]{8}-[[:xdigit:]-]{27}`)

// HideAccounts hides the ids of organisations and projects, which a public comment must not show.
func HideAccounts(message string) string {
	return accountID.ReplaceAllString(message, "${1}${2}[hidden]")
}

// publishable makes the provider's words fit for a public comment. It masks before it cuts, so that no cut leaves the start of a key.
func (r *Relay) publishable(said string) string {
	return text.Clip(HideAccounts(r.cfg.Mask(said)), 4<<10)
}
