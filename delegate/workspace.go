package delegate

import (
	"context"
	"io/fs"
	"os"

	"github.com/council-action/council-action/internal/evidence"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
)

// Workspace is the code that delegations may read. Its methods are called concurrently.
type Workspace interface {
	// CopyTo writes the files below dir, which does not exist yet. It is called at most once a session.
	CopyTo(ctx context.Context, dir string) error
	// Holds reports whether quote is in the file that target names.
	Holds(target, quote string) bool
	// Mask hides the credentials in a text.
	Mask(text string) string
}

// Files returns a Workspace of everything in fsys. The files are copied as they
// are. Credentials are masked in the output of finished commands and in answers.
func Files(fsys fs.FS) Workspace {
	read := func(path string) (string, error) {
		data, err := fs.ReadFile(fsys, path)
		return text.Decode(data), err
	}
	return files{fsys, evidence.NewChecker(nil, read, secrets.Default().Mask)}
}

type files struct {
	fsys    fs.FS
	checker *evidence.Checker
}

func (f files) CopyTo(_ context.Context, dir string) error { return os.CopyFS(dir, f.fsys) }

func (f files) Holds(target, quote string) bool {
	_, ok := f.checker.Find(target, quote)
	return ok
}

func (files) Mask(text string) string { return secrets.Default().Mask(text) }
