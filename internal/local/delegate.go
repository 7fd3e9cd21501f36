package local

import (
	"context"
	"fmt"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
)

// Delegate reads one request about the working tree, writes the response, and reports whether that is ok.
func (t Terminal) Delegate(ctx context.Context, given policy.Values) (ok bool, _ error) {
	request, err := t.readRequest(ctx)
	if err != nil {
		return false, policy.Usage(fmt.Errorf("malformed request: %w. Send one JSON object with persona, target and question, "+
			"and optionally context_files, sandbox and timeout_seconds", err))
	}
	p, err := t.plan(ctx, Change{Given: given, uncommitted: true})
	if err != nil {
		return false, err
	}
	defer p.Change.Repo.Close()
	resources, err := t.open(ctx, p.Subject, t.Say)
	if err != nil {
		return false, err
	}
	defer resources.Close()

	outcome, err := review.Ask(ctx, p.Subject, p.plan, request, resources.Options)
	if err != nil {
		return false, err
	}
	if err := resources.Folder.WriteDecisions(outcome.Decisions); err != nil {
		return false, err
	}
	return outcome.Response.Status == delegate.OK, writeJSON(t.Out, outcome.Response)
}

// readRequest gives up on Ctrl-C, which a read from a terminal would not.
func (t Terminal) readRequest(ctx context.Context) (delegate.Request, error) {
	var request delegate.Request
	done := make(chan error, 1)
	go func() {
		var err error
		request, err = delegate.ReadRequest(t.In)
		done <- err
	}()
	select {
	case err := <-done:
		return request, err
	case <-ctx.Done():
		return delegate.Request{}, ctx.Err()
	}
}
