package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/secrets"
)

// notCopied stands in for an image or the like, so that a listing still shows it.
const notCopied = "[not copied: binary by its name]\n"

// The copy of a large tree takes every core for seconds. It leaves them to Codex for as long
// as that needs to send its first request, and catches up while the model thinks.
const (
	largeTree  = 10_000
	codexStart = 400 * time.Millisecond
)

// CopyTo writes the head's files.
func (w *Workspace) CopyTo(ctx context.Context, dir string) error {
	head := w.change.Head
	if len(head.Paths()) > largeTree {
		select {
		case <-time.After(codexStart):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	files := make([]change.Version, len(head.Paths()))
	for i, path := range head.Paths() {
		files[i] = change.Version{Path: path, Blob: head.Blob(path)}
	}
	return w.copy(ctx, dir, files, w.reviewed(), func(path, content string) string {
		// Any line of a private key gives a part of it away, and no rule knows one alone, so keys never reach the copy.
		if w.unsearched[path] || secrets.MayHoldPrivateKey(content) {
			return w.MaskFile(path, content)
		}
		return w.known.Mask(content)
	})
}

// reviewed holds the files that the model is sent to.
func (w *Workspace) reviewed() map[string]bool {
	paths := map[string]bool{}
	for _, f := range w.change.Files {
		if len(f.Hunks) > 0 {
			paths[f.Path] = true
		}
	}
	for _, path := range w.named {
		paths[path] = true
	}
	return paths
}

// copy writes plain files only. With no link among them, no path can lead out of dir.
// A file that is named like an image is neither read nor fetched, unless it is wanted.
func (w *Workspace) copy(ctx context.Context, dir string, files []change.Version, wanted map[string]bool, mask func(path, content string) string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	readable := make([]change.Version, 0, len(files))
	for _, f := range files {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !checksOut(f.Path):
		case wanted[f.Path] || !filetype.Media(f.Path):
			readable = append(readable, f)
		default:
			if err := write(filepath.Join(dir, f.Path), notCopied); err != nil {
				return err
			}
		}
	}
	return w.change.Repo.Each(ctx, readable, func(path, content string) error {
		return write(filepath.Join(dir, path), mask(path, content))
	})
}

// checksOut is false for a path that git would refuse too, which only a malformed tree can hold.
func checksOut(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git") {
			return false
		}
	}
	return true
}

func write(path, content string) error {
	// O_NONBLOCK does nothing to a plain file, and spares the four system calls with which Go would try it.
	const flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC | syscall.O_NONBLOCK
	file, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			file, err = os.OpenFile(path, flags, 0o600)
		}
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
