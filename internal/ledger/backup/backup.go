// Package backup keeps a copy of a ledger in cache-dir, for when our comment does not get it or loses it.
package backup

import (
	"errors"
	"path/filepath"

	"github.com/council-action/council-action/internal/store"
	"github.com/council-action/council-action/internal/text"
)

// Copy is a ledger's text.
type Copy struct {
	Text string `json:"text"`
	// Posted says that the comment got it too.
	Posted bool `json:"posted,omitempty"`
}

// Place is where one ledger's copy is kept. The zero Place keeps nothing.
type Place struct {
	folder store.Dir[Copy]
	key    string
}

// In returns the place in a cache folder of the ledger that scope names. It is apart from the responses, so that they never crowd it out.
func In(cacheFolder, scope string) Place {
	return Place{folder: store.Dir[Copy](filepath.Join(cacheFolder, "ledgers")), key: text.Digest(scope)}
}

// Read returns the zero Copy if there is none.
func (p Place) Read() Copy {
	if p.key == "" {
		return Copy{}
	}
	kept, _ := p.folder.Get(p.key)
	return kept
}

// Write replaces the copy.
func (p Place) Write(c Copy) error {
	if p.key == "" {
		return errors.New("there is no `cache-dir`")
	}
	return p.folder.Put(p.key, c)
}
