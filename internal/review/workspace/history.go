package workspace

import (
	"context"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger/history"
)

// Present returns the change that w was made from, with c, as its history needs it.
func (w *Workspace) Present(ctx context.Context, c Contents) history.Present {
	viewOf := func(files []*change.File) (history.View, error) {
		other := c
		other.Loaded = files
		return New(ctx, other)
	}
	return history.Present{Change: c.Change, Loaded: c.Loaded, View: w, ViewOf: viewOf}
}
