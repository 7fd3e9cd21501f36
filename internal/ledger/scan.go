package ledger

import (
	"slices"

	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// OpenScan reads the ledger of a scan of every file. stored is empty for a first scan.
// A scan has no comment in which to accept a gap, so a loss is a notice, and is told once.
func OpenScan(stored string, key seal.Key) (_ Prior, lost bool) {
	p := Open(Sources{Comments: Stored(stored).Comments, scan: true}, key)
	lost = p.Lost != ""
	p.Notices = nil
	switch {
	case p.Lost == newer:
		p.Notices = []string{"The last scan's ledger was written by a newer version of council-action, so its findings are unknown."}
	case lost:
		p.Notices = []string{"The last scan's ledger is damaged, so findings that it held may be missing here."}
	case stored != "" && p.ours == nil:
		p.Notices = []string{"The last scan's ledger was sealed with another key, or edited. Its findings are kept, but it earns no credit."}
	}
	if lost {
		p.Credit = nil // it would keep a review from finding again what is missing
	}
	p.Lost = ""
	p.Findings = slices.Clone(p.Findings)
	for i, f := range p.Findings {
		p.Findings[i].hidden = f.Status == scorecard.Fixed // the scan that fixed it has said so
	}
	return p, lost
}

// Stored is a scan's ledger as it is just before it is replaced.
func Stored(stored string) Current {
	if stored == "" {
		return Current{}
	}
	return Current{Comments: []string{stored}}
}

// IsScan reports whether the ledger is that of a scan of every file.
func (p Prior) IsScan() bool { return p.scan }

// RecheckGate returns the gate whose findings get a second opinion, and leave only by a recheck.
// A scan's alerts must last whether or not they fail its job.
func (p Prior) RecheckGate(gate scorecard.Gate) scorecard.Gate {
	if p.scan && !gate.Stops(scorecard.High) {
		gate.FailOn = scorecard.High
	}
	return gate
}

// Versions is the files that a scan saw, reviewed or not. It tells the next one what changed where git cannot:
// the commit may be gone, and work that was not committed has none.
type Versions []string

func fileVersion(path, blob string) string { return text.Digest(path, blob)[:12] }

// newVersions records files, whose contents blob identifies.
func newVersions(paths []string, blob func(path string) string) Versions {
	v := make(Versions, len(paths))
	for i, path := range paths {
		v[i] = fileVersion(path, blob(path))
	}
	slices.Sort(v)
	return v
}

// Has reports whether the scan saw this content under this name.
func (v Versions) Has(path, blob string) bool {
	_, found := slices.BinarySearch(v, fileVersion(path, blob))
	return found
}

// CarryIntoScan returns the carried findings as a scan takes them up. touched reports whether what changed since the last scan may bear on one.
func CarryIntoScan(carried []Finding, touched func(Finding) bool) []Finding {
	carried = slices.Clone(carried)
	for i, f := range carried {
		if f.reopened {
			f.hidden, f.Since = false, ""
		}
		f.Due = f.Due || !f.Static && f.alive() && touched(f)
		carried[i] = f
	}
	return carried
}

// OfScan returns the record of a scan of the files seen. blob identifies the content of each.
// Even a cancelled scan speaks for every file, since those that it did not reach have kept their findings.
func (r Record) OfScan(seen []string, blob func(path string) string) Record {
	cancelled := r.Partial
	r.Partial = false
	r.Gate = r.Prior.RecheckGate(r.Gate)
	r.Versions = newVersions(seen, blob)
	r.Findings = slices.Clone(r.Findings)
	for i, f := range r.Findings {
		if !f.Due && f.Status == scorecard.Open {
			f.Blob = blob(f.Path)
		}
		if cancelled && !f.carried && f.Status == scorecard.Open && f.Opinion != nil && !f.Opinion.Upheld {
			f.Judged = false // git had stopped, so its proof could not be read
		}
		r.Findings[i] = f
	}
	return r
}

// encodeScan returns the text of a scan's ledger, which is never cut, or "" if it is too large to be read again.
// A repository outlives any pull request, so the ledger lets go of what no later scan needs.
func (l Ledger) encodeScan(key seal.Key) string {
	l.Replaced, l.History = nil, History{}
	l.Findings = slices.DeleteFunc(slices.Clone(l.Findings), func(f Finding) bool { return f.Status == scorecard.Fixed && (f.Static || !f.HasGated) })
	stored, over := inCache.encode(l, key)
	if over > 1 {
		return ""
	}
	return stored
}
