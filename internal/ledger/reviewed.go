package ledger

import (
	"maps"
	"slices"
	"strings"

	"github.com/council-action/council-action/internal/text"
)

// Reviewed is how a run with a key reviewed the ledger's commit. A run with none can check neither a seal nor
// a file's credit, so it goes by this, and only where GitHub says that we were the last to write the comment.
type Reviewed struct {
	Base string `json:"base"`
	// Settings holds a short digest of each, by name.
	Settings map[string]string `json:"settings,omitempty"`
	// Whole says that every file has credit, which holds also where there was no room to list it.
	Whole bool `json:"whole,omitempty"`
}

// NewReviewed records the base and the settings, by name, of a review.
func NewReviewed(base string, settings map[string]string) Reviewed {
	r := Reviewed{Base: base, Settings: map[string]string{}}
	for name, value := range settings {
		r.Settings[name] = text.Digest(value)[:8]
	}
	return r
}

// Vouch is what a ledger is worth to a run that cannot review.
type Vouch struct {
	ledger *Ledger
	// Refusal says, in a sentence, why a review of this very commit does not count. It is empty if it does, or if there is none.
	Refusal string
}

// Vouch returns the ledger's word for a review of head that would be made as now.
func (p Prior) Vouch(head string, now Reviewed) Vouch {
	if len(p.comments) == 0 {
		return Vouch{}
	}
	posted, _ := decode(p.comments[0], p.key)
	if posted.Reviewed == nil || posted.Head != head {
		return Vouch{}
	}
	const lead = "This commit was reviewed, but that review does not count here: "
	switch differing := posted.Reviewed.differing(now); {
	case p.ours == nil:
		return Vouch{Refusal: lead + "someone else was the last to edit our comment, or GitHub did not say who was."}
	case posted.Reviewed.Base != now.Base:
		return Vouch{Refusal: lead + "it was against another base."}
	case len(differing) > 0:
		return Vouch{Refusal: lead + "it had another value for " + strings.Join(differing, ", ") + ". Either that has changed since, or the two workflows have different inputs."}
	default:
		return Vouch{ledger: p.ours}
	}
}

func (r Reviewed) differing(other Reviewed) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(union(r.Settings, other.Settings))) {
		if r.Settings[name] != other.Settings[name] {
			names = append(names, "`"+name+"`")
		}
	}
	return names
}

// Holds reports whether the run may go by the ledger.
func (v Vouch) Holds() bool { return v.ledger != nil }

// Covers reports whether a file was reviewed with no gap.
func (v Vouch) Covers(path string) bool {
	return v.Holds() && (v.ledger.Reviewed.Whole || v.ledger.Credit[entry(path)] != "")
}

// Covered returns the commit whose every file was reviewed with no gap, if that is the last one that was reviewed.
func (l Ledger) Covered() string {
	if l.Reviewed != nil && l.Reviewed.Whole {
		return l.Head
	}
	return ""
}
