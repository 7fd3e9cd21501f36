package ledger

import (
	"maps"
	"slices"

	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// Credit has an entry for every path of a change, keyed by a digest of the path. Its value is the
// stamp of the version that was reviewed with no gap, or "". Both are short, since room is scarce.
type Credit map[string]string

// File is a changed file as credit sees it.
type File struct {
	// Paths are its name and, if it was moved, its old one.
	Paths []string
	// Fingerprint digests its contents and all that shapes its review. It is empty if no model is to review it.
	Fingerprint string
	// Scanned says that it is one of all the files of a repository, and not of a change.
	Scanned bool
}

func entry(path string) string { return text.Digest(path)[:8] }

// entry is longer in a scan, among whose many paths two short ones would meet.
func (f File) entry() string {
	if f.Scanned {
		return text.Digest(f.Paths[0])[:16]
	}
	return entry(f.Paths[0])
}

// stamp is keyed, so that an author cannot search for two versions that share one.
func (f File) stamp(key seal.Key) string {
	return key.Seal(append([]string{f.Fingerprint}, f.Paths...)...)[:11]
}

// Earned returns those of files that need no review, by path.
func (c Credit) Earned(files []File, key seal.Key) map[string]bool {
	earned, left := map[string]bool{}, maps.Clone(c)
	for _, f := range files {
		if stamp := c[f.entry()]; stamp != "" && f.Fingerprint != "" && key.Exists() && stamp == f.stamp(key) {
			earned[f.Paths[0]] = true
		}
		for _, path := range f.Paths {
			delete(left, entry(path))
		}
	}
	if len(left) > 0 && !slices.ContainsFunc(files, func(f File) bool { return f.Scanned }) {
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
		c[f.entry()] = ""
		if f.Fingerprint != "" && reviewed[f.Paths[0]] {
			c[f.entry()] = f.stamp(key)
		}
	}
	return c
}

// Earning returns the files that have credit after a run: those that had it, and those that were reviewed with no gap.
// A gap about a finding outside the change counts against the files whose review reported it.
func Earning(credited, reviewed map[string]bool, findings []Finding, gaps []scorecard.Gap) map[string]bool {
	gapped := map[string]bool{}
	for _, gap := range gaps {
		for _, file := range gap.Files {
			gapped[file] = gapped[file] || !gap.Recovered
		}
	}
	earning := maps.Clone(reviewed)
	maps.DeleteFunc(earning, func(file string, _ bool) bool { return gapped[file] })
	for _, f := range findings {
		if gapped[f.Path] && !f.carried && f.Status != scorecard.Open {
			maps.DeleteFunc(earning, func(file string, _ bool) bool { return slices.Contains(f.From, file) })
		}
	}
	maps.Copy(earning, credited)
	return earning
}

// Fixes digests the fixes that the ledger holds, by the file of the finding that each one settles.
// A response from before a fix must not be reused, or it would bring the finding back.
func (l Ledger) Fixes() map[string]string {
	fixes := map[string]string{}
	for _, f := range l.Findings {
		if f.Fix != nil {
			fixes[f.Path] = text.Digest(fixes[f.Path], f.Fix.Digest)
		}
	}
	return fixes
}
