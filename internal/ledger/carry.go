package ledger

import (
	"slices"

	"github.com/council-action/council-action/internal/change/evidence"
	"github.com/council-action/council-action/scorecard"
)

// Code is the change under review, as far as carrying needs it.
type Code interface {
	// Follow looks for a finding's quote, through renames.
	Follow(f Finding) Trail
	// Kept returns where a line of the ledger's commit is now, unless it has been changed or that cannot be told.
	Kept(path string, line int) (scorecard.Location, bool)
	// Stands reports whether a fix is still in place, and returns it under its file's present name.
	Stands(fix Fix) (Fix, bool)
	// FollowRule looks for a quote among the rules for a file, first in the one that target names.
	FollowRule(file, target, quote string) (scorecard.Location, bool)
	Find(target, quote string) (evidence.Match, bool)
	Mask(text string) string
}

// Trail is what became of a finding's file and quote.
type Trail struct {
	// Path and From are the present names of the finding's.
	Path string
	From []string
	// Places are those where the quote counts as there.
	Places []evidence.Match
	// Excluded says that the policy leaves the finding out, and Unreadable that its file could not be examined.
	Excluded, Unreadable bool
	// Left says that its code is no longer part of the change, and InBase that the head still has it, since the base does.
	Left, InBase bool
	// Deleted says that its quote has no place, and the head no such file.
	Deleted bool
}

// Carry returns the findings as they stand in this change, before any check, review or recheck. credited holds the files that are not reviewed again.
func (l Ledger) Carry(code Code, gate scorecard.Gate, credited map[string]bool, waivers Waivers) (carried []Finding) {
	trails := l.trails(code, gate)
	for i, f := range l.Findings {
		f.carried, f.Target = true, f.Ref()
		keep := false
		switch {
		case f.followed():
			f, keep = f.follow(trails[i], code, gate, credited)
		case slices.ContainsFunc(f.sources(), func(file string) bool { return credited[file] }):
			f, keep = f.setAside(code)
		}
		if f.Unsealed && len(waivers.naming(f.Checked)) > 0 {
			f.CurrentID, f.LinesDigest = "", "" // or a forged finding would lend its id, and so any waiver, to a new one on its line
		}
		if keep {
			carried = append(carried, f)
		}
	}
	return carried
}

// followed reports whether the finding's quote is looked for in every run.
func (f Finding) followed() bool {
	return f.alive() || f.Dormant || f.Proof != nil || f.Status == scorecard.Fixed
}

// setAside carries a finding that does not count, while the code that it quotes lasts.
func (f Finding) setAside(code Code) (Finding, bool) {
	if f.Status == scorecard.Unverified {
		return f, true
	}
	m, found := code.Find(f.Target, f.SearchQuote())
	f.Location = m.Location
	return f, found
}

func (f Finding) follow(trail Trail, code Code, gate scorecard.Gate, credited map[string]bool) (_ Finding, keep bool) {
	f.Path, f.From = trail.Path, trail.From
	f.InDiff = false
	switch {
	case trail.Excluded:
		f.hidden = true // the next run may not exclude it
		return f, !f.Static && f.NeedsRecheck(gate)
	case trail.Unreadable:
		return f, true
	case f.Static:
		f.fileDeleted = trail.Deleted
		return f.presumedFixed(), !trail.InBase
	}

	there := len(trail.Places) > 0
	if there {
		f = f.at(nearest(trail.Places, f), code)
	}
	if !there || !credited[f.Path] {
		f.Suggestion = "" // its lines may have changed
	}
	if f.Proof != nil {
		var stands bool
		f, stands = f.withProof(code)
		if stands || !there {
			// Where no person had a part in it, a new review of the file has its own second opinion.
			f.hidden = !there || !f.Proof.Settles && !slices.ContainsFunc(f.sources(), func(file string) bool { return credited[file] })
			return f, true
		}
		f.Proof, f.Rule = nil, nil
		f.Opinion = nil
		f.reopened = true
	}
	if f.Dormant && trail.Left {
		f.hidden = !trail.InBase
		return f, true
	}
	if f.Status == scorecard.Fixed {
		undone := there
		if f.Fix != nil {
			fix, stands := code.Stands(*f.Fix)
			f.Fix, undone = &fix, !stands
		}
		if !undone {
			return f, true
		}
		f.Fix, f.Opinion = nil, nil
		f.reopened = true
	}

	f.Gone, f.Dormant = false, false
	switch {
	case there:
		f.Status = scorecard.Open
	case f.NeedsRecheck(gate):
		f.Status, f.Gone = scorecard.Unverified, true
		f.Left, f.InBase = trail.Left, trail.InBase
		f.Opinion = nil
	default:
		f.Status = scorecard.Fixed
		return f, !trail.InBase
	}
	return f, true
}

// revoke replaces the remedy of a credential that a later commit deleted.
const revoke = "It is no longer here, but it is still in git's history. Revoke it."

// presumedFixed is a finding that needs no model, in a file that this run's checks examine. Join opens it if they find it again.
func (f Finding) presumedFixed() Finding {
	f.Status, f.Target = scorecard.Fixed, f.Ref()
	if f.Category == scorecard.Credential {
		f.Ask = revoke
	}
	return f
}

// nearest prefers the line that still has the finding's id.
func nearest(places []evidence.Match, f Finding) evidence.Match {
	cost := func(m evidence.Match) int {
		if m.ID == f.ID {
			return -1
		}
		return max(m.StartLine-f.StartLine, f.StartLine-m.StartLine)
	}
	return slices.MinFunc(places, func(a, b evidence.Match) int { return cost(a) - cost(b) })
}

// at moves a finding to where its quote is now. It keeps its id.
func (f Finding) at(m evidence.Match, code Code) Finding {
	f.Location, f.Target = m.Location, m.Ref()
	f.InDiff, f.CurrentID = m.InDiff, m.ID
	if _, same := code.Find(f.Target, f.Evidence); !same {
		f.Quote, f.Evidence = f.SearchQuote(), code.Mask(m.Quote) // it was reformatted
	}
	return f
}

// New returns a finding that this run's review reported.
func New(f evidence.Located, head string) Finding {
	return Finding{Checked: f.Checked, CheckedAt: head, CurrentID: f.ID, Retracted: f.Retracted}.Quoting(f.Match)
}
