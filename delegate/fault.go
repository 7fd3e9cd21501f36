package delegate

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/codex/relay"
	"github.com/council-action/council-action/internal/codex/shell"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// fault is a failure that is not yet tied to a request.
type fault struct {
	class scorecard.Class
	cause string
	// remedy, if set, takes the place of the class's.
	remedy string
	// recurs says that every other delegation would fail the same way.
	recurs bool
	// recoverable says that no coverage is lost if a valid answer still follows.
	recoverable bool
}

// Error lets a fault pass through the relay.
func (f *fault) Error() string { return f.cause }

func (f *fault) message() string { return f.cause + " " + cmp.Or(f.remedy, f.class.Remedy()) }

func excerpt(s string) string {
	return strings.TrimRight(text.Clip(text.OneLine(s), 600), ".")
}

func (r *Runner) logNote() string {
	if r.cfg.LogPath == "" {
		return ""
	}
	return " The log is `" + r.cfg.LogPath + "`."
}

func (r *Runner) unknown(what string, err error) *fault {
	r.log(what, err.Error())
	return &fault{class: scorecard.Unknown, cause: what + ": " + excerpt(r.ownKeys.inDiagnostics.Mask(err.Error())) + "." + r.logNote()}
}

func cancelled(ctx context.Context) *fault {
	if ctx.Err() == nil {
		return nil
	}
	return &fault{class: scorecard.Unknown, cause: "The delegation was cancelled."}
}

// judge says why a finished run of Codex gave no answer to read, if it did not.
func (r *Runner) judge(run codexRun) *fault {
	unknown := func(what string) *fault {
		return &fault{class: scorecard.Unknown, cause: fmt.Sprintf("%s (Codex's exit code: %d).%s", what, run.ExitCode, r.logNote())}
	}
	switch {
	case run.cause == codex.Unauthorized:
		f := &fault{class: scorecard.AuthExpired, cause: "The provider refused the sign-in: " + excerpt(run.Failure) + ".", recurs: true}
		if r.cfg.APIKey == "" {
			f.cause, f.remedy = strings.TrimSpace(f.cause+" "+r.cfg.NoKeyHint), r.cfg.NoKeyRemedy
		} else if r.cfg.BaseURL != "" && r.cfg.KeyHeader == "" {
			f.cause += " If it wants the key in another header than `Authorization`, name that in `key-header`."
		}
		return f
	case run.Failure != "":
		f := unknown(fmt.Sprintf("The call to %s failed: %s", cmp.Or(run.traffic.Model, "the model"), excerpt(run.Failure)))
		f.recurs = run.cause == codex.Permanent || run.cause == codex.Unavailable
		switch {
		case run.cause == codex.Flagged:
			f.remedy = scorecard.FlaggedRemedy
		case run.cause == codex.RequestTooLarge:
			f.cause += " One request is over the provider's limit, so waiting does not help. Set `context-window` below that limit, or have the limit raised."
		case strings.Contains(run.Failure, "context_length_exceeded"):
			f.cause += " " + contextWindowHint
		}
		return f
	case run.ExitCode != 0:
		return unknown("Codex stopped: " + excerpt(cmp.Or(run.Stderr, "it gave no reason")))
	case run.Garbled != "" || run.Events == 0:
		return &fault{class: scorecard.JSONParseError, cause: "Codex's event stream is empty or not JSON."}
	case !run.Completed:
		return unknown("Codex ended before the model had finished")
	case !run.hooks.Done || run.Commands > len(run.hooks.Commands):
		return unknown("Codex did not run our hooks, so the answer went unchecked")
	default:
		return nil
	}
}

const contextWindowHint = "Give the model a larger context, or set `context-window` to the size that it has."

func promptCut(cut relay.Cut) fault {
	return fault{class: scorecard.NotReviewed, cause: fmt.Sprintf(
		"The provider counted %d tokens in a prompt of %d words, so it cut the prompt. %s", cut.Tokens, cut.Words, contextWindowHint)}
}

func leftOut(files []Unreviewed) fault {
	var said []string
	for _, u := range files {
		said = append(said, u.Path+": "+u.Reason)
	}
	return fault{class: scorecard.NotReviewed, cause: "The model says that it did not review " + excerpt(strings.Join(said, " ")) + "."}
}

// violations lists what the hooks denied.
func violations(denied map[shell.Attempt][]string) (faults []fault) {
	tried := func(commands []string) string {
		return "`" + strings.ReplaceAll(excerpt(strings.Join(commands, " ; ")), "`", "'") + "`."
	}
	if commands := denied[shell.Network]; commands != nil {
		faults = append(faults, fault{
			class: scorecard.SandboxViolation,
			cause: "The model tried to reach the network, which hints at an injected prompt. Denied: " + tried(commands),
		})
	}
	if commands := denied[shell.Habit]; commands != nil {
		faults = append(faults, fault{
			class: scorecard.SandboxViolation, cause: "The model tried a tool that may use the network. Denied: " + tried(commands), recoverable: true,
		})
	}
	if commands := denied[shell.Write]; commands != nil {
		faults = append(faults, fault{
			class: scorecard.SandboxViolation, cause: "The model tried to write. Denied: " + tried(commands), recoverable: true,
		})
	}
	return faults
}
