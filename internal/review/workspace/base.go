package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/internal/text"
)

// HasBase is false for a scan, and for a request about named files: neither is about a change.
func (w *Workspace) HasBase() bool { return !w.change.Commits.Scan() && len(w.named) == 0 }

// CopyChangeTo writes base/ and changed.txt into dir. Where there is no base, it writes nothing.
func (w *Workspace) CopyChangeTo(ctx context.Context, dir string) error {
	if !w.HasBase() {
		return nil
	}
	var files []change.Version
	reviewed, wanted := w.reviewed(), map[string]bool{}
	for _, f := range w.change.Listed {
		if f.Old.Exists() {
			files, wanted[f.Old.Path] = append(files, f.Old), reviewed[f.Path]
		}
	}
	if err := w.copy(ctx, filepath.Join(dir, evidence.BaseFolder), files, wanted, w.MaskFile); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, evidence.ChangeList), []byte(w.ChangeList()), 0o600)
}

// ChangeList is the text of changed.txt, or "" where there is no base. Each line holds a status, a tab
// and a path. A renamed file has its old path, a tab and its new one.
func (w *Workspace) ChangeList() string {
	if !w.HasBase() {
		return ""
	}
	var list strings.Builder
	for _, f := range w.change.Listed {
		list.WriteString(status(&f) + "\t")
		if f.Moved() {
			list.WriteString(text.QuoteName(f.Old.Path) + "\t")
		}
		list.WriteString(text.QuoteName(f.Path) + "\n")
	}
	return w.known.Mask(list.String())
}

func status(f *change.File) string {
	switch {
	case f.Submodule:
		return "submodule"
	case !f.Old.Exists():
		return "added"
	case !f.New.Exists():
		return "deleted"
	case !f.Moved():
		return "modified"
	case f.Old.Blob == f.New.Blob:
		return "renamed"
	default:
		return "renamed and modified"
	}
}
