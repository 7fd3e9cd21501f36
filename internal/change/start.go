package change

import (
	"errors"
	"io/fs"

	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/text"
)

// Start returns about limit bytes of a text file of any size, as a model sees them, and whether that is all of it.
func (t *Tree) Start(path string, limit int) (content string, whole bool, err error) {
	id := t.Blob(path)
	if id == "" {
		return "", false, fs.ErrNotExist
	}
	data, size, err := t.repo.blobs.read(id)
	if err != nil {
		return "", false, err
	}
	raw := text.Raw(data[:min(len(data), limit)])
	if filetype.Binary(text.Replace(raw)) {
		return "", false, errors.New("not text")
	}
	return showNULs(text.Escape(raw)), size <= limit, nil
}
