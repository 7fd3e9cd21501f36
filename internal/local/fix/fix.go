// Package fix writes findings' suggestions into the working tree. When in doubt, it leaves a file alone and says why.
package fix

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// Outcome is what became of one finding's suggestion.
type Outcome struct {
	scorecard.Checked
	// Left says why it was not applied. It is nil if it was.
	Left error
}

// Reviewed gives the text of the files as they were reviewed.
type Reviewed interface {
	Read(path string) (string, error)
}

var errChanged = errors.New("the file differs from what was reviewed")

// Apply writes the suggestions of findings into the files below dir, and returns their outcomes by file and line.
func Apply(ctx context.Context, dir string, reviewed Reviewed, findings []scorecard.Checked) (all []Outcome, _ error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	byFile := map[string][]scorecard.Checked{}
	for _, f := range findings {
		byFile[f.Path] = append(byFile[f.Path], f)
	}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		slices.SortStableFunc(byFile[path], func(a, b scorecard.Checked) int { return a.StartLine - b.StartLine })
		outcomes, err := fixFile(ctx, root, reviewed, byFile[path])
		for _, o := range outcomes {
			if o.Left == nil {
				o.Left = err
			}
			all = append(all, o)
		}
	}
	return all, nil
}

// fixFile fails if none of the outcomes reached the file.
func fixFile(ctx context.Context, root *os.Root, reviewed Reviewed, findings []scorecard.Checked) ([]Outcome, error) {
	outcomes, path := choose(findings), findings[0].Path
	was, info, err := read(root, path)
	if err != nil {
		return outcomes, err
	}
	if bytes.ContainsRune(was, 0) {
		return outcomes, errors.New("the file is UTF-16 or holds NUL bytes")
	}
	// Line ends are not compared, since git may store other ones than the working tree has.
	if seen, err := reviewed.Read(path); err != nil || !slices.Equal(text.Lines(seen), text.Lines(text.Raw(was))) {
		if strings.Contains(seen, filetype.ImageLeftOut) {
			return outcomes, errors.New("the notebook was reviewed without its images")
		}
		return outcomes, errChanged
	}
	now, outcomes := edit(was, outcomes)
	if bytes.Equal(now, was) {
		return outcomes, nil
	}
	if ctx.Err() != nil {
		return outcomes, errors.New("the run was cancelled")
	}
	return outcomes, replace(root, path, info, was, now)
}

func read(root *os.Root, path string) ([]byte, fs.FileInfo, error) {
	if link := change.FirstLink(root, path); link != "" {
		return nil, nil, fmt.Errorf("%s is a symbolic link", text.QuoteName(link))
	}
	info, err := root.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, nil, errors.New("the file is not in the working tree")
	} else if err != nil {
		return nil, nil, err
	}
	data, err := root.ReadFile(path)
	return data, info, err
}

// replace renames a finished copy over the file, so that the file is whole at every instant.
func replace(root *os.Root, path string, info fs.FileInfo, was, now []byte) error {
	target := filepath.Join(root.Name(), path)
	pending, err := renameio.NewPendingFile(target, renameio.WithTempDir(filepath.Dir(target)))
	if err != nil {
		return fmt.Errorf("the file cannot be written: %w", err)
	}
	defer pending.Cleanup() //nolint:errcheck // there is nothing left to do about it
	_, err = pending.Write(now)
	if owner, ok := info.Sys().(*syscall.Stat_t); ok {
		_ = pending.Chown(int(owner.Uid), int(owner.Gid)) // only root may give a file away, and only root needs to
	}
	if err := errors.Join(err, pending.Chmod(info.Mode()), pending.Sync()); err != nil {
		return fmt.Errorf("the file cannot be written: %w", err)
	}
	if latest, _, err := read(root, path); err != nil || !bytes.Equal(latest, was) {
		return errChanged
	}
	return pending.CloseAtomicallyReplace()
}

// List says what was applied, what was left and why, and what to do next.
func List(outcomes []Outcome) string {
	var b strings.Builder
	applied := 0
	for _, o := range outcomes {
		place := o.Location
		place.Path = text.QuoteName(place.Path)
		if o.Left != nil {
			fmt.Fprintf(&b, "left   %s (id %s): %v\n", place.Ref(), o.ID, o.Left)
		} else {
			applied++
			fmt.Fprintf(&b, "fixed  %s (id %s)\n", place.Ref(), o.ID)
		}
	}
	switch {
	case len(outcomes) == 0:
		return "There is no open finding to fix.\n"
	case applied == 0:
		return b.String() + "No file was changed.\n"
	default:
		return b.String() + fmt.Sprintf("Applied %d of %d, to the working tree only. The verdict is for the code as it was: read the edits, then review again.\n",
			applied, len(outcomes))
	}
}
