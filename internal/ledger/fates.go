package ledger

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

// How much a history says of its blockers. Those past mostBlockers are only counted.
const (
	mostBlockers = 200
	// mostLabels is for the distinct categories, and for the folders.
	mostLabels, labelBytes   = 20, 60
	mostReasons, reasonBytes = 10, 200
)

// fatePrecedence lists what can become of a blocker. Where the claims about one line differ, the first counts.
var fatePrecedence = []scorecard.Status{scorecard.Open, scorecard.Waived, scorecard.Fixed, scorecard.Refuted}

// Blocker is a finding that has failed the gate.
type Blocker struct {
	// ID is the start of the finding's.
	ID   string           `json:"id"`
	Fate scorecard.Status `json:"fate"`
	// At is when it met that fate.
	At       int64  `json:"at"`
	Category string `json:"category,omitempty"`
	// Folder and Reason are kept for one that is waived or refuted.
	Folder string `json:"folder,omitempty"`
	Reason string `json:"reason,omitempty"`
}

func (b Blocker) valid() bool {
	return len(b.ID) <= shortID && slices.Contains(fatePrecedence, b.Fate) && max(len(b.Category), len(b.Folder)) <= 2*labelBytes && len(b.Reason) <= 2*reasonBytes
}

// Overruled reports whether it was let through without a fix.
func (b Blocker) Overruled() bool { return b.Fate == scorecard.Waived || b.Fate == scorecard.Refuted }

// Fates counts blockers by what became of them.
type Fates struct {
	Fixed   int `json:"fixed"`
	Refuted int `json:"refuted"`
	Waived  int `json:"waived"`
	Open    int `json:"open"`
}

// Plus returns the counts of both.
func (f Fates) Plus(g Fates) Fates {
	return Fates{f.Fixed + g.Fixed, f.Refuted + g.Refuted, f.Waived + g.Waived, f.Open + g.Open}
}

// Total counts all.
func (f Fates) Total() int { return f.Fixed + f.Refuted + f.Waived + f.Open }

func (f *Fates) count(fate scorecard.Status) {
	switch fate {
	case scorecard.Fixed:
		f.Fixed++
	case scorecard.Refuted:
		f.Refuted++
	case scorecard.Waived:
		f.Waived++
	default:
		f.Open++
	}
}

// Surplus counts the blockers that a history has no room to list, as they stood at one time.
type Surplus struct {
	Fates
	At int64 `json:"at"`
}

// after returns the surplus once a run has seen these. Without ids, it can only tell how many have gone, and never counts fewer in all.
func (s Surplus) after(seen Fates, at int64, goneAreFixed bool) Surplus {
	seen.Fixed, seen.Refuted = max(seen.Fixed, s.Fixed), max(seen.Refuted, s.Refuted)
	gone := max(s.Total()-seen.Total(), 0)
	if goneAreFixed {
		seen.Fixed += gone
	} else {
		seen.Open += gone
	}
	if seen == s.Fates {
		return s
	}
	return Surplus{seen, at}
}

// Fates counts every blocker.
func (h History) Fates() Fates {
	all := h.Surplus.Fates
	for _, b := range h.Blockers {
		all.count(b.Fate)
	}
	return all
}

// joinBlockers takes the later word on each blocker, and keeps to the limits.
func joinBlockers(a, b []Blocker) (joined []Blocker) {
	place := map[string]int{}
	for _, blocker := range slices.Concat(a, b) {
		i, listed := place[blocker.ID]
		switch {
		case listed && blocker.At > joined[i].At:
			joined[i] = blocker
		case !listed && len(joined) < mostBlockers:
			place[blocker.ID] = len(joined)
			joined = append(joined, blocker)
		}
	}
	categories := labels{}
	folders := labels{}
	reasons := labels{}
	for i := range joined {
		b := &joined[i]
		b.Category = categories.admit(b.Category, mostLabels)
		b.Folder = folders.admit(b.Folder, mostLabels)
		b.Reason = reasons.admit(b.Reason, mostReasons)
	}
	return joined
}

// labels are distinct texts. One that is repeated takes almost no room once it is compressed.
type labels map[string]bool

// admit returns "" for a new label once there are most.
func (l labels) admit(label string, most int) string {
	if label != "" && len(l) < most {
		l[label] = true
	}
	if !l[label] {
		return ""
	}
	return label
}

// sighting is how a run leaves one line that has been said to fail the gate.
type sighting struct {
	Finding
	fate   scorecard.Status
	reason string
}

func sight(f Finding, waivers Waivers, disputes Disputes) sighting {
	switch waiver := waivers.Of(f.Checked); {
	case f.Status == scorecard.Fixed, f.Dormant:
		return sighting{f, scorecard.Fixed, ""}
	case waiver != nil && f.Status != scorecard.Refuted:
		return sighting{f, scorecard.Waived, waiver.Reason}
	case f.alive() && f.hidden:
		return sighting{f, scorecard.Waived, "The policy excludes its file."}
	case f.alive():
		return sighting{f, scorecard.Open, ""}
	}
	s := sighting{Finding: f, fate: scorecard.Refuted}
	f.Disputes = disputes[f.ID]
	if won := f.WonDispute(); won != nil {
		s.reason = won.Reason
	} else if f.Opinion != nil {
		s.reason = f.Opinion.Reason
	}
	return s
}

// sightings returns one for each id among the findings that pass a test, in their order.
func (l Ledger) sightings(waivers Waivers, test func(Finding) bool) (all []sighting) {
	place := map[string]int{}
	for _, f := range l.Findings {
		if !test(f) {
			continue
		}
		s := sight(f, waivers, l.Disputes)
		i, seen := place[f.ID]
		switch {
		case !seen:
			place[f.ID] = len(all)
			all = append(all, s)
		case slices.Index(fatePrecedence, s.fate) < slices.Index(fatePrecedence, all[i].fate):
			all[i] = s
		}
	}
	return all
}

func (f Finding) blockerID() string { return text.Start(f.ID, shortID) }

func (s sighting) blocker(at int64) Blocker {
	b := Blocker{ID: s.blockerID(), Fate: s.fate, At: at, Category: strings.ToLower(shortLine(s.Category, labelBytes))}
	if b.Overruled() {
		b.Folder = shortLine(path.Dir(s.Path), labelBytes)
		b.Reason = shortLine(secrets.Default().Mask(s.reason), reasonBytes)
	}
	return b
}

func shortLine(s string, limit int) string {
	return text.Clip(text.OneLine(s), limit)
}

// withFates returns l's history with each blocker's fate as the run leaves it in l.
// A partial run only adds blockers, and only if they failed it.
func (r Record) withFates(l Ledger, partial bool) History {
	h, at := l.History, r.This.At
	if r.This.Verdict == "" {
		return h
	}
	listed := map[string]Blocker{}
	for _, b := range h.Blockers {
		listed[b.ID] = b
	}
	sightings := l.sightings(r.Waivers, func(f Finding) bool {
		_, isListed := listed[f.blockerID()]
		return f.HasGated || f.Status == scorecard.Refuted && isListed
	})

	var changed []Blocker
	var surplus Fates
	room := mostBlockers - len(h.Blockers)
	for _, s := range sightings {
		// What was waived before it was found has stopped nobody. Nothing tells that of a finding from before the history.
		gated := s.fate == scorecard.Open || !partial && s.carried && r.Prior.History.IsZero()
		switch was, isListed := listed[s.blockerID()]; {
		case isListed:
			if !partial && was.Fate != s.fate {
				changed = append(changed, s.blocker(max(at, was.At+1)))
			}
		case room > 0 && gated:
			changed = append(changed, s.blocker(at))
			room--
		case room == 0 && (gated || s.carried && h.Surplus.Total() > 0):
			surplus.count(s.fate)
		}
	}
	if !partial {
		// An open blocker leaves without a word when its code becomes part of the base, or when it needed no model and had no room.
		goneAreFixed := cmp.Or(r.Prior.Lost, l.Lost) == "" && (r.This.Verdict == scorecard.Pass || len(r.This.Gaps) == 0)
		if goneAreFixed {
			changed = append(changed, r.goneAsFixed(h.Blockers, sightings)...)
		}
		h.Surplus = h.Surplus.after(surplus, at, goneAreFixed)
	}
	h.Blockers = joinBlockers(h.Blockers, changed)
	return h
}

// goneAsFixed returns, as fixed, the blockers that were open when the run began and that it did not see.
func (r Record) goneAsFixed(blockers []Blocker, sightings []sighting) (fixed []Blocker) {
	seen := map[string]bool{}
	for _, s := range sightings {
		seen[s.blockerID()] = true
	}
	for _, b := range blockers {
		if b.Fate == scorecard.Open && !seen[b.ID] && slices.Contains(r.Prior.History.Blockers, b) {
			fixed = append(fixed, Blocker{ID: b.ID, Fate: scorecard.Fixed, At: max(r.This.At, b.At+1), Category: b.Category})
		}
	}
	return fixed
}
