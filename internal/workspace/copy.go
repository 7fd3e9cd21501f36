package workspace

import (
	"context"
	"os"
	"path/filepath"
)

// CopyTo writes plain files only. With no link among them, no path can lead out of dir.
func (w *Workspace) CopyTo(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, path := range w.change.Head.Paths() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !filepath.IsLocal(path) {
			continue // git would not check it out either
		}
		content, err := w.change.Head.Read(path)
		if err != nil {
			return err
		}
		if content = w.known.Mask(content); w.unsearched[path] {
			content = w.rules.MaskFile(path, content)
		}
		if err := write(filepath.Join(dir, path), content); err != nil {
			return err
		}
	}
	return nil
}

func write(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}
