package checks

import (
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/review/workspace"
	"github.com/council-action/council-action/internal/text"
)

// notShownAsStored names the files that the model does not see as git holds them.
func notShownAsStored(files []*change.File, w *workspace.Workspace) (notices []string) {
	if names := named(files, (*change.File).ImagesLeftOut); names != "" {
		notices = append(notices, "Image data was left out of the review of "+w.MaskDiff(names)+".")
	}
	if names := named(files, (*change.File).Escaped); names != "" {
		notices = append(notices, "Bytes that are not UTF-8 are shown as `\\xNN` in "+w.MaskDiff(names)+". No encoding was guessed.")
	}
	return notices
}

// named lists the files that pass a test.
func named(files []*change.File, test func(*change.File) bool) string {
	var names []string
	for _, f := range files {
		if test(f) {
			names = append(names, "`"+text.QuoteName(f.Path)+"`")
		}
	}
	return text.List(names, maxNamed)
}
