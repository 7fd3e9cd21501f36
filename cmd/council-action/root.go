package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/codex/hook"
	"github.com/council-action/council-action/internal/policy"
)

type exitCode int

const (
	exitPassed exitCode = iota
	exitFailed
	exitUsage
	// exitBroken means that the change could not be read, the report could not be written, or the run was cancelled.
	exitBroken
)

var errCancelled = errors.New("the run was cancelled")

// release is set by the linker in a release build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return info.Main.Version
	}
	return release
}

type streams struct {
	in       io.Reader
	out, err io.Writer
}

// say writes a line of progress or an error.
func (s streams) say(line string) { fmt.Fprintln(s.err, annotate.Printable(line)) }

func (s streams) colour() bool {
	file, ok := s.out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// app holds what the commands share.
type app struct {
	streams
	code exitCode
}

func run(ctx context.Context, args []string, s streams) exitCode {
	a := &app{streams: s}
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
  council-action plan        # what would be reviewed, and at what cost?
  council-action review      # review the working tree`,
		Version: version(), SilenceErrors: true, SilenceUsage: true, PersistentPreRunE: useBaseURLVariable,
	}
	root.AddCommand(a.initCommand(), a.reviewCommand(), a.planCommand(), a.backtestCommand(),
		a.doctorCommand(), a.delegateCommand(), a.verifyCommand(), a.actionCommand(), a.hookCommand())
	root.SetArgs(append([]string{}, joinBooleans(args)...))
	root.SetIn(s.in)
	root.SetOut(s.out)
	root.SetErr(s.err)
	if cmd, err := root.ExecuteContextC(ctx); err != nil {
		a.say(fmt.Sprintf("council-action: %v (see `%s --help`)", err, cmd.CommandPath()))
		return exitUsage
	}
	return a.code
}

// does adapts a command's body. A failed gate is an exit code, and an error means that there is no result.
func (a *app) does(body func(ctx context.Context, args []string) (exitCode, error)) func(*cobra.Command, []string) {
	return func(cmd *cobra.Command, args []string) {
		var err error
		a.code, err = body(cmd.Context(), args)
		if cmd.Context().Err() != nil {
			err = errCancelled
		}
		if err != nil {
			a.say("council-action: " + err.Error())
			a.code = codeOf(err)
		}
	}
}

func codeOf(err error) exitCode {
	if _, usage := errors.AsType[policy.UsageError](err); usage || errors.Is(err, ci.ErrNoChange) {
		return exitUsage
	}
	return exitBroken
}

func exitUnless(passed bool) exitCode {
	if passed {
		return exitPassed
	}
	return exitFailed
}

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use: "hook SOCKET", Short: "Relay one of Codex's hooks to the review that started it", Hidden: true, Args: cobra.ExactArgs(1),
		Run: a.does(func(_ context.Context, args []string) (exitCode, error) {
			return exitPassed, hook.Relay(args[0], a.in, a.out)
		}),
	}
}
