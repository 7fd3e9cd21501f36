package delegate

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/council-action/council-action/internal/codex"
	"github.com/council-action/council-action/internal/hook"
	"github.com/council-action/council-action/internal/shell"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// fault is a failure that is not yet tied to a request.
type fault struct {
	class scorecard.Class
	cause string
	// recurs says that every other delegation would fail the same way.
	recurs bool
	// recoverable says that no coverage is lost if a valid answer still follows.
	recoverable bool
}

func excerpt(s string) string {
	return strings.TrimRight(text.Clip(strings.Join(strings.Fields(s), " "), 600), ".")
}

func (r *Runner) logNote() string {
	if r.cfg.LogPath == "" {
		return ""
	}
	return " The log is `" + r.cfg.LogPath + "`."
}

func (r *Runner) unknown(what string, err error) *fault {
	r.log(what, err.Error())
	return &fault{class: scorecard.Unknown, cause: what + ": " + excerpt(r.keys.Mask(err.Error())) + "." + r.logNote()}
}

func cancelled(ctx context.Context) *fault {
	if ctx.Err() == nil {
		return nil
	}
	return &fault{class: scorecard.Unknown, cause: "The delegation was cancelled."}
}

// judge says why a finished run of Codex gave no answer to read, if it did not. run must be masked.
func (s *Session) judge(model string, run codex.Result, seen hook.Observed) *fault {
	unknown := func(what string) *fault {
		return &fault{class: scorecard.Unknown, cause: fmt.Sprintf("%s (Codex's exit code: %d).%s", what, run.ExitCode, s.runner.logNote())}
	}
	switch {
	case run.Cause() == codex.Unauthorized:
		cause := "The provider refused the sign-in: " + excerpt(run.Failure) + "."
		if cfg := s.runner.cfg; cfg.APIKey == "" {
			cause = strings.TrimSpace(cause + " " + cfg.NoKeyHint)
		}
		return &fault{class: scorecard.AuthExpired, cause: cause, recurs: true}
	case run.Failure != "":
		f := unknown(fmt.Sprintf("The call to %s failed: %s", cmp.Or(model, "the model"), excerpt(run.Failure)))
		f.recurs = run.Cause() == codex.Permanent || run.Cause() == codex.Unavailable
		return f
	case run.ExitCode != 0:
		return unknown("Codex stopped: " + excerpt(cmp.Or(run.Stderr, "it gave no reason")))
	case run.Garbled != "" || run.Events == 0:
		return &fault{class: scorecard.JSONParseError, cause: "Codex's event stream is empty or not JSON."}
	case !run.Completed:
		return unknown("Codex ended before the model had finished")
	case !seen.Done || run.Commands > len(seen.Commands):
		return unknown("Codex did not run our hooks, so the answer went unchecked")
	default:
		return nil
	}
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
