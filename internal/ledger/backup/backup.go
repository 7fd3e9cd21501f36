// Package backup keeps a copy of a ledger in cache-dir, for when our comment does not get it or loses it.
// A scan has no comment, so its copy is the only one.
package backup

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/council-action/council-action/internal/text"
)

// maxBytes is far above any ledger. Others can write the folder, so it bounds what a read takes.
const maxBytes = 64 << 20

// Copy is a ledger's text.
type Copy struct {
	Text string `json:"text"`
	// Posted says that the comment got it too.
	Posted bool `json:"posted,omitempty"`
}

// Place is the file of one ledger's copy. The zero Place keeps nothing.
type Place struct{ path string }

// In returns the place in a cache folder of the ledger that scope names. It is apart from the responses, so that they never crowd it out.
func In(cacheFolder, scope string) Place {
	return Place{filepath.Join(cacheFolder, "ledgers", text.Digest(scope)+".json")}
}

// OfScan is In for a scan. action.yml gives this folder an entry of its own in the Actions cache.
func OfScan(cacheFolder, scope string) Place {
	return Place{filepath.Join(cacheFolder, "scans", text.Digest(scope)+".json")}
}

// Read returns the zero Copy if there is none that can be read.
func (p Place) Read() Copy {
	kept, _ := p.Load()
	return kept
}

// Load is Read, but fails if a copy is there and cannot be read.
func (p Place) Load() (kept Copy, _ error) {
	info, err := os.Lstat(p.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Copy{}, nil
	case err != nil:
		return Copy{}, err
	case !info.Mode().IsRegular() || info.Size() > maxBytes:
		return Copy{}, errors.New("it is no plain file, or is past its limit")
	}
	data, err := os.ReadFile(p.path)
	if err != nil {
		return Copy{}, err
	}
	if json.Unmarshal(data, &kept) != nil || kept.Text == "" {
		return Copy{}, errors.New("it is damaged")
	}
	return kept, nil
}

// SetAside keeps a copy that could not be read beside its place, since a newer version may have written it.
func (p Place) SetAside() {
	_ = os.Rename(p.path, p.path+".unread") // if it fails, Write replaces the copy or says why not
}

// Write replaces the copy, whole or not at all.
func (p Place) Write(c Copy) error {
	if p.path == "" {
		return errors.New("there is no `cache-dir`")
	}
	if c.Text == "" {
		return nil
	}
	data, _ := json.Marshal(c) // a string and a boolean
	if err := os.MkdirAll(filepath.Dir(p.path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(p.path, data, 0o644, renameio.WithTempDir(filepath.Dir(p.path)))
}
