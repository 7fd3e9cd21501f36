package delegate

import (
	"context"
	"path/filepath"

	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/secrets"
)

// workCopy is a workspace's copy, which is made while the first requests are under way.
type workCopy struct {
	// dir holds the files in subfolders, so that Codex takes none of them for its own configuration.
	dir string
	// hasBase says that base/ and changed.txt lie beside head/.
	hasBase bool
	// searched remembers the credentials in each file that a command named.
	searched *secrets.Folder
	// fault is set before done is closed.
	done  chan struct{}
	fault *fault
}

// startCopy belongs to the Runner and not to one delegation, whose end must not spoil the copy for the others.
func (r *Runner) startCopy(workspace Workspace) *workCopy {
	change, hasBase := workspace.(ChangeWorkspace)
	hasBase = hasBase && change.HasBase()
	ctx := r.ctx
	if ctx.Err() != nil {
		ctx = r.open // the caller's was only for the preflight
	}
	dir, err := r.scratch()
	rules, _ := maskingOf(workspace)
	c := &workCopy{dir: dir, hasBase: hasBase, searched: secrets.NewFolder(rules, dir), done: make(chan struct{})}
	finish := func(err error) {
		c.fault = cancelled(ctx)
		if c.fault == nil && err != nil {
			c.fault = r.unknown("The files could not be copied for the model", err)
		}
		close(c.done)
	}
	if err != nil {
		finish(err)
		return c
	}
	r.background.Go(func() {
		err := workspace.CopyTo(ctx, filepath.Join(dir, evidence.Folder))
		if err == nil && hasBase {
			err = change.CopyChangeTo(ctx, dir)
		}
		finish(err)
	})
	return c
}

// wait returns nil once the copy is whole.
func (c *workCopy) wait(ctx context.Context) *fault {
	select {
	case <-c.done:
		return c.fault
	case <-ctx.Done():
		return cancelled(ctx)
	}
}

// failed does not wait.
func (c *workCopy) failed() *fault {
	select {
	case <-c.done:
		return c.fault
	default:
		return nil
	}
}
