package ledger

import (
	"maps"

	"github.com/council-action/council-action/internal/seal"
	"github.com/council-action/council-action/internal/text"
)

// Credit has an entry for every path of a change, keyed by a digest of the path. Its value is the
// stamp of the version that was reviewed with no gap, or "". Both are short, since room is scarce.
type Credit map[string]string

// File is a changed file as credit sees it.
type File struct {
	// Paths are its name and, if it was moved, its old one.
	Paths []string
	// Shape digests its contents and all that shapes its review. It is empty if no model is to review it.
	Shape string
}

func entry(path string) string { return text.Digest(path)[:8] }

// stamp is keyed, so that an author cannot search for two versions that share one.
func (f File) stamp(key seal.Key) string {
	return key.Seal(append([]string{f.Shape}, f.Paths...)...)[:11]
}

// Earned returns those of files that need no review, by path.
func (c Credit) Earned(files []File, key seal.Key) map[string]bool {
	earned, left := map[string]bool{}, maps.Clone(c)
	for _, f := range files {
		if stamp := c[entry(f.Paths[0])]; stamp != "" && f.Shape != "" && key.Exists() && stamp == f.stamp(key) {
			earned[f.Paths[0]] = true
		}
		for _, path := range f.Paths {
			delete(left, entry(path))
		}
	}
	if len(left) > 0 {
		return nil // a file left the change, and no diff shows what that does to the others
	}
	return earned
}

// NewCredit returns the credit for those of files that are reviewed. There is none without a key to seal it.
func NewCredit(files []File, reviewed map[string]bool, key seal.Key) Credit {
	if !key.Exists() || len(reviewed) == 0 {
		return nil
	}
	c := Credit{}
	for _, f := range files {
		if c[entry(f.Paths[0])] = ""; f.Shape != "" && reviewed[f.Paths[0]] {
			c[entry(f.Paths[0])] = f.stamp(key)
		}
	}
	return c
}
