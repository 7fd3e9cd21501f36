// Command council-action is an AI code review that a team can make a required check.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/council-action/council-action/internal/local"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := run(ctx, os.Args[1:], local.Terminal{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Colour: colour(os.Stdout), Version: version()})
	stop()
	os.Exit(int(code))
}
