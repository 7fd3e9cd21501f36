// Package backup keeps a copy of a ledger in cache-dir, for when our comment does not get it or loses it.
package backup

import (
	"encoding/json"
	"errors"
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

// Read returns the zero Copy if there is none that can be read.
func (p Place) Read() (kept Copy) {
	info, err := os.Lstat(p.path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return Copy{}
	}
	data, err := os.ReadFile(p.path)
	if err != nil || json.Unmarshal(data, &kept) != nil {
		return Copy{}
	}
	return kept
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
