package ledger

import (
	"cmp"
	"slices"

	"github.com/council-action/council-action/internal/evidence"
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
	Find(target, quote string) (evidence.Match, bool)
	Mask(text string) string
}

// Trail is what became of a finding's file and quote.
type Trail struct {
	// Path is the file's name now.
	Path string
	// Places are those where the quote counts as there.
	Places []evidence.Match
	// Excluded says that the policy leaves the file out, and Unreadable that it could not be searched.
	Excluded, Unreadable bool
}

// Carry returns the model's findings as they stand in this change, before any recheck. credited holds the files that are not reviewed again.
func (l Ledger) Carry(code Code, gate scorecard.Gate, credited map[string]bool, waivers Waivers) (carried []Finding) {
	trails := l.trails(code, gate)
	for i, f := range l.Findings {
		keep := false
		switch f.carried, f.Target = true, f.Ref(); {
		case f.followed():
			f, keep = f.follow(trails[i], code, gate, credited)
		case !f.Own && slices.ContainsFunc(f.sources(), func(file string) bool { return credited[file] }):
			f, keep = f.setAside(code)
		}
		if f.Unsealed && len(waivers.naming(f.Checked)) > 0 {
			f.Line = "" // or a forged finding would lend its id, and so any waiver, to a new one on its line
		}
		if keep {
			carried = append(carried, f)
		}
	}
	return carried
}

// followed reports whether the finding's quote is looked for in every run.
func (f Finding) followed() bool { return !f.Own && (f.alive() || f.Status == scorecard.Fixed) }

// setAside carries a finding that does not count, while the code that it quotes lasts.
func (f Finding) setAside(code Code) (Finding, bool) {
	if f.Status == scorecard.Unverified {
		return f, true
	}
	m, found := code.Find(f.Target, f.Needle())
	f.Location = m.Location
	return f, found
}

func (f Finding) follow(trail Trail, code Code, gate scorecard.Gate, credited map[string]bool) (_ Finding, keep bool) {
	if f.Path, f.InDiff = trail.Path, false; trail.Excluded || trail.Unreadable {
		return f, !trail.Excluded
	}
	there := len(trail.Places) > 0
	if there {
		f = f.at(nearest(trail.Places, f), code)
	}
	if !there || !credited[f.Path] {
		f.Suggestion = "" // its lines may have changed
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
		f.Fix, f.Opinion, f.reopened = nil, nil, true
	}
	switch f.Gone = false; {
	case there:
		f.Status = scorecard.Open
	case gate.Stops(f.Severity):
		f.Status, f.Gone, f.Opinion = scorecard.Unverified, true, nil
	default:
		f.Status = scorecard.Fixed
	}
	return f, true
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
	f.Location, f.Target, f.InDiff, f.Line = m.Location, m.Ref(), m.InDiff, m.ID
	if _, same := code.Find(f.Target, f.Evidence); !same {
		f.Quote, f.Evidence = f.Needle(), code.Mask(m.Quote) // it was reformatted
	}
	return f
}

// New returns a finding that this run's review reported.
func New(f evidence.Located, head string) Finding {
	return Finding{Checked: f.Checked, CheckedAt: head, Line: f.ID}.Quoting(f.Match)
}

// revoke replaces the remedy of a credential that a later commit deleted.
const revoke = "It is no longer here, but it is still in git's history. Revoke it."

// CarryOwn returns this run's findings that need no model, and as fixed those of earlier
// runs that no longer occur. looked reports whether this run would have found one.
func (l Ledger) CarryOwn(own []scorecard.Checked, looked func(f scorecard.Checked) bool) (all []Finding) {
	since, occurs := map[string]string{}, map[string]bool{}
	for _, f := range l.Findings {
		if f.Own {
			since[f.ID] = f.Since
		}
	}
	for _, c := range own {
		c.Since, occurs[c.ID] = since[c.ID], true
		all = append(all, Finding{Checked: c, Own: true})
	}
	for _, f := range l.Findings {
		if f.Own && !occurs[f.ID] && (f.Status == scorecard.Fixed || looked(f.Checked)) {
			if f.Status, f.Target, f.InDiff, f.carried = scorecard.Fixed, f.Ref(), false, true; f.Category == scorecard.Credential {
				f.Ask = revoke
			}
			f.Since = cmp.Or(f.Since, l.Head)
			all = append(all, f)
		}
	}
	return all
}
