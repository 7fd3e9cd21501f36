package workspace

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
)

// escapedSpellings returns how a model would see those of a file's credentials that hold bytes which are not UTF-8.
func escapedSpellings(f *change.File, found []secrets.Leak) (values []string) {
	if !f.Escaped() {
		return nil
	}
	// A credential that only the head was searched for can stand in the base too.
	shown := strings.Join(slices.Concat(f.Old.Shown(), f.New.Shown()), "\n")
	pieces := text.Lines(strings.Join(secrets.Spellings(found), "\n"))
	slices.Sort(pieces)
	for _, piece := range slices.Compact(pieces) {
		if strings.ContainsRune(piece, utf8.RuneError) {
			values = append(values, text.Respell(piece, shown)...)
		}
	}
	return values
}
