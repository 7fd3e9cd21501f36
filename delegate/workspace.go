package delegate

import (
	"context"
	"io/fs"
	"os"

	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
)

// Workspace is the code that delegations may read. Its methods are called concurrently.
type Workspace interface {
	// CopyTo writes the files below dir, which does not exist yet. It is called at most once a session,
	// in the background, and should return soon after ctx ends.
	CopyTo(ctx context.Context, dir string) error
	// Holds reports whether quote is in the file that target names.
	Holds(target, quote string) bool
	// Mask hides the credentials in a text.
	Mask(text string) string
}

// ChangeWorkspace is a Workspace that can also show what a change started from.
type ChangeWorkspace interface {
	Workspace
	// HasBase is false if there is no change to show, as in a scan. CopyChangeTo is then not called.
	HasBase() bool
	// CopyChangeTo writes base/ and changed.txt in dir, the folder that holds head/. It is called once, after CopyTo.
	CopyChangeTo(ctx context.Context, dir string) error
}

// Files returns a Workspace of everything in fsys. The files are copied as they
// are. Credentials are masked in what tools return and in answers.
func Files(fsys fs.FS) Workspace {
	read := func(path string) (string, error) {
		data, err := fs.ReadFile(fsys, path)
		return text.Decode(data), err
	}
	return files{fsys, evidence.NewChecker(nil, read, secrets.Default().MaskFile)}
}

type files struct {
	fsys    fs.FS
	checker *evidence.Checker
}

func (f files) CopyTo(ctx context.Context, dir string) error {
	return os.CopyFS(dir, cancellableFS{ctx, f.fsys})
}

func (f files) Holds(target, quote string) bool {
	_, ok := f.checker.Find(target, quote)
	return ok
}

func (files) Mask(text string) string { return secrets.Default().Mask(text) }

// cancellableFS opens nothing once ctx has ended.
type cancellableFS struct {
	ctx  context.Context
	fsys fs.FS
}

func (c cancellableFS) Open(name string) (fs.File, error) {
	if err := c.ctx.Err(); err != nil {
		return nil, err
	}
	return c.fsys.Open(name)
}

func (c cancellableFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(c.fsys, name) }
func (c cancellableFS) ReadLink(name string) (string, error)       { return fs.ReadLink(c.fsys, name) }
func (c cancellableFS) Lstat(name string) (fs.FileInfo, error)     { return fs.Lstat(c.fsys, name) }
