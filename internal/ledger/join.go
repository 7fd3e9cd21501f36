package ledger

import (
	"cmp"
	"slices"

	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// Join puts this run's findings after the carried ones. A new one on a carried one's line takes its
// id, and so its thread and waiver. One that only repeats a claim which still fails the gate is left out.
func Join(carried, fresh []Finding, gate scorecard.Gate) []Finding {
	carried, fresh = matchStatic(carried, fresh)
	standing := map[claim]scorecard.Severity{}
	for _, f := range carried {
		if f.blocks(gate) && !f.Gone && !f.hidden {
			standing[f.claim()] = f.Severity
		}
	}
	all := hideRetracted(slices.Concat(carried, fresh), gate)
	return slices.DeleteFunc(withoutSettled(adopt(all)), func(f Finding) bool {
		severity, repeats := standing[f.claim()]
		return !f.carried && repeats && !f.Severity.Above(severity)
	})
}

// hideRetracted shows a retracted misquote only if it would fail the gate. A lesser one is kept, since its file's credit outlasts a change of fail-on.
func hideRetracted(all []Finding, gate scorecard.Gate) []Finding {
	for i, f := range all {
		if f.Retracted && f.Status == scorecard.Unverified && !f.Gone {
			all[i].hidden = !gate.Stops(f.Severity)
		}
	}
	return all
}

// matchStatic has each finding that the checks made again take the place of the carried one, with its id.
// The same lines in place of a deleted file are the same finding: git misses a rename if much else changed, or the earlier commit is gone.
func matchStatic(carried, fresh []Finding) (leftOver, matched []Finding) {
	type mark struct{ path, mark string }
	byID, byMark := map[string]Finding{}, map[mark]Finding{}
	ofDeleted := map[string]Finding{}
	for _, f := range carried {
		if f.Static {
			byID[f.ID] = f
			byMark[mark{f.Path, f.LinesDigest}] = f
		}
		if f.fileDeleted && f.LinesDigest != "" {
			ofDeleted[f.LinesDigest] = f
		}
	}
	occurs := map[string]bool{}
	for _, f := range fresh {
		earlier, known := byID[f.ID]
		if !known && f.LinesDigest != "" {
			earlier, known = byMark[mark{f.Path, f.LinesDigest}]
		}
		if !known {
			earlier, known = ofDeleted[f.LinesDigest]
			delete(ofDeleted, f.LinesDigest)
		}
		if f.Static && known {
			f.ID, f.Since = earlier.ID, earlier.Since
			f.FormerID = cmp.Or(earlier.FormerID, f.FormerID)
			occurs[f.ID] = true
		}
		matched = append(matched, f)
	}
	return slices.DeleteFunc(slices.Clone(carried), func(f Finding) bool { return f.Static && occurs[f.ID] }), matched
}

// claim is what one persona says of one line.
type claim struct{ id, persona, text string }

func (f Finding) claim() claim { return claim{f.ID, f.Persona(), text.Clip(f.Claim, tight)} }

// voice is all that one persona says of one line.
func (f Finding) voice() claim { return claim{id: f.ID, persona: f.Persona()} }

func adopt(all []Finding) []Finding {
	earlier := map[string]Finding{}
	for _, f := range all {
		if _, taken := earlier[f.CurrentID]; f.carried && f.CurrentID != "" && (!taken || f.ID == f.CurrentID) {
			earlier[f.CurrentID] = f
		}
	}
	all = slices.Clone(all)
	for i, f := range all {
		if e, known := earlier[f.CurrentID]; known && !f.carried {
			all[i].ID = e.ID
			if e.alive() && !e.reopened {
				all[i].Since = e.Since
			}
		}
	}
	return all
}

// DropSuperseded decides between carried and new findings, once opinions and rechecks are in. reviewed holds the files that this run
// reviewed whole, and heard its disputes: a finding that has just stood one is not dropped only because the review left it out.
func DropSuperseded(all []Finding, gate scorecard.Gate, reviewed map[string]bool, heard Disputes) []Finding {
	all = withoutSettled(adopt(all)) // an answer may have moved or settled either kind
	// The worst severity that is alive on each line, and that this run's review gave in each voice.
	alive := worst[string]{}
	fresh := worst[claim]{}
	first := map[claim]string{}
	judgedAgain := map[claim]bool{}
	for _, f := range all {
		if !f.carried && (f.alive() || f.Proof != nil) {
			judgedAgain[f.voice()] = true
		}
		if _, seen := first[f.voice()]; !seen && f.blocks(gate) && !f.Static {
			first[f.voice()] = f.WordedAt
		}
		if f.alive() && !f.carried && !f.Static {
			fresh.note(f.voice(), f.Severity)
		}
	}
	all = slices.DeleteFunc(all, func(f Finding) bool {
		switch {
		case f.carried && f.Proof != nil:
			return !f.Proof.Settles && judgedAgain[f.voice()]
		case !f.carried || !f.alive() || f.Static:
			return false
		case f.blocks(gate): // of a persona's many wordings, the first and the last are kept
			return f.WordedAt != first[f.voice()] && fresh.reaches(f.voice(), f.Severity)
		default:
			return reviewed[f.Path] && !f.reopened && len(heard[f.ID]) == 0 || fresh.reaches(f.voice(), f.Severity)
		}
	})
	for _, f := range all {
		if f.alive() && !f.Static {
			alive.note(f.ID, f.Severity)
		}
	}
	type said struct {
		claim
		status   scorecard.Status
		severity scorecard.Severity
	}
	seen := map[said]bool{}
	return slices.DeleteFunc(all, func(f Finding) bool {
		s := said{claim{f.ID, f.Persona(), f.Claim}, f.Status, f.Severity}
		twice := seen[s]
		seen[s] = true
		return !f.Static && (twice || (f.Status == scorecard.Fixed || f.Dormant) && alive.reaches(f.ID, f.Severity))
	})
}

// worst holds the worst severity that was noted for each key.
type worst[K comparable] map[K]scorecard.Severity

func (w worst[K]) note(key K, s scorecard.Severity) {
	if !w.reaches(key, s) {
		w[key] = s
	}
}

func (w worst[K]) reaches(key K, s scorecard.Severity) bool {
	noted, ok := w[key]
	return ok && !s.Above(noted)
}
