package workspace

import (
	"context"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger/track"
)

// Present returns the change that w was made from, with c, as a tracker needs it.
func (w *Workspace) Present(ctx context.Context, c Contents) track.Present {
	viewOf := func(files []*change.File) (track.View, error) {
		other := c
		other.Loaded = files
		return New(ctx, other)
	}
	return track.Present{Change: c.Change, Loaded: c.Loaded, View: w, ViewOf: viewOf}
}
