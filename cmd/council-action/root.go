package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/council-action/council-action/internal/codex/hook"
	"github.com/council-action/council-action/internal/local"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
)

type exitCode int

const (
	exitPassed exitCode = iota
	exitFailed
	exitUsage
	// exitBroken means that the change could not be read, the report could not be written, or the run was cancelled.
	exitBroken
)

// release is set by the linker in a release build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return info.Main.Version
	}
	return release
}

func colour(out *os.File) bool {
	return term.IsTerminal(int(out.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// app holds what the commands share.
type app struct {
	local.Terminal
	code exitCode
}

func run(ctx context.Context, args []string, terminal local.Terminal) exitCode {
	a := &app{Terminal: terminal}
	root := &cobra.Command{
		Use:   "council-action",
		Short: "An AI code review that a team can make a required check",
		Long: `An AI code review that a team can make a required check.

Reviewer personas delegate a change to the Codex CLI. Every changed file ends as
reviewed, skipped by a named rule, or a named coverage gap.

Exit codes: 0 the gate passed, 1 it failed, 2 bad usage or policy, 3 no report
could be made or the run was cancelled.`,
		Example: `  council-action init        # write the workflows and a policy
  council-action doctor      # is Codex ready?
  council-action backtest    # how often would the gate have stopped us?
  council-action stats       # what has it caught, and cost?
  council-action plan        # what would be reviewed, and at what cost?
  council-action review      # review the working tree`,
		Version: a.Version, SilenceErrors: true, SilenceUsage: true, PersistentPreRunE: useBaseURLVariable,
	}
	root.AddCommand(a.initCommand(), a.reviewCommand(), a.findingsCommand(), a.planCommand(), a.backtestCommand(), a.statsCommand(),
		a.doctorCommand(), a.delegateCommand(), a.verifyCommand(), a.actionCommand(), a.hookCommand())
	root.SetArgs(append([]string{}, joinBooleans(args)...))
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	if cmd, err := root.ExecuteContextC(ctx); err != nil {
		a.Say(fmt.Sprintf("council-action: %v (see `%s --help`)", err, cmd.CommandPath()))
		return exitUsage
	}
	return a.code
}

// runE adapts a command's body. A failed gate is no error: an error means that there is no result.
func (a *app) runE(body func(ctx context.Context, args []string) (passed bool, err error)) func(*cobra.Command, []string) {
	return func(cmd *cobra.Command, args []string) {
		passed, err := body(cmd.Context(), args)
		if cmd.Context().Err() != nil {
			err = review.ErrCancelled
		}
		if err != nil {
			a.Say("council-action: " + err.Error())
		}
		a.code = codeOf(passed, err)
	}
}

func codeOf(passed bool, err error) exitCode {
	_, usage := errors.AsType[policy.UsageError](err)
	switch {
	case usage:
		return exitUsage
	case err != nil:
		return exitBroken
	case passed:
		return exitPassed
	default:
		return exitFailed
	}
}

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use: "hook SOCKET", Short: "Relay one of Codex's hooks to the review that started it", Hidden: true, Args: cobra.ExactArgs(1),
		Run: a.runE(func(_ context.Context, args []string) (bool, error) {
			return true, hook.Relay(args[0], a.In, a.Out)
		}),
	}
}
