// Package scorecard owns the vocabulary of a review: findings, failure classes
// and their remedies, scorecards, the report, and the Chair, who merges the
// scorecards and gives the verdict. It does no I/O.
package scorecard

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// Severity says how much a finding matters.
type Severity string

// The severities, worst first.
const (
	Blocker Severity = "blocker"
	High    Severity = "high"
	Medium  Severity = "medium"
	Low     Severity = "low"
	Nit     Severity = "nit"
)

// Severities lists every severity, worst first.
func Severities() []Severity { return []Severity{Blocker, High, Medium, Low, Nit} }

func (s Severity) rank() int { return slices.Index(Severities(), s) }

// Above reports whether s is worse than other.
func (s Severity) Above(other Severity) bool { return s.rank() < other.rank() }

// Credential is the category of a credential that was found without a model.
const Credential = "credential"

// Finding is one problem as a persona reports it, before anyone has checked it.
type Finding struct {
	// Target is "path", "path:line" or "path:line-line".
	Target string `json:"target"`
	Claim  string `json:"claim"`
	// Evidence is a verbatim quote from the target.
	Evidence string   `json:"evidence"`
	Severity Severity `json:"severity"`
	Category string   `json:"category"`
	// Ask is the remedy.
	Ask string `json:"ask"`
	// Suggestion, if not empty, replaces the quoted lines.
	Suggestion string `json:"suggestion,omitempty" yaml:"suggestion,omitempty"`
}

// Opinion is the answer of a second delegation that tried to disprove a finding.
type Opinion struct {
	Upheld   bool   `json:"upheld"`
	Reason   string `json:"reason"`
	Target   string `json:"target"`
	Evidence string `json:"evidence"`
	// Introduced says whether the change brought the defect in. Nil means that it did.
	Introduced *bool `json:"introduced,omitempty" yaml:"introduced,omitempty"`
}

// Location is a range of lines in a file. Lines start at 1; 0 means that none is known.
type Location struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line" yaml:"start_line"`
	EndLine   int    `json:"end_line" yaml:"end_line"`
}

var targetLines = regexp.MustCompile(`(?s)^(.+?):(\d{1,9})(?:-(\d{1,9}))?$`)

// ParseTarget splits a finding's target into its path and lines.
func ParseTarget(target string) Location {
	m := targetLines.FindStringSubmatch(target)
	if m == nil {
		return Location{Path: target}
	}
	start, _ := strconv.Atoi(m[2]) // at most nine digits
	end, _ := strconv.Atoi(m[3])   // 0 when absent
	return Location{Path: m[1], StartLine: start, EndLine: max(start, end)}
}

// Ref writes the location the way ParseTarget reads it.
func (l Location) Ref() string {
	switch {
	case l.StartLine == 0:
		return l.Path
	case l.EndLine <= l.StartLine:
		return fmt.Sprintf("%s:%d", l.Path, l.StartLine)
	default:
		return fmt.Sprintf("%s:%d-%d", l.Path, l.StartLine, l.EndLine)
	}
}

// Status is what the evidence check, the second opinion and the waivers made of a finding.
type Status string

// Only an Open finding is annotated and can fail the gate.
const (
	Open          Status = "open"
	OutsideChange Status = "outside_change"
	Unverified    Status = "unverified"
	Refuted       Status = "refuted"
	Waived        Status = "waived"
	// Fixed is a finding of an earlier run that a later commit mended.
	Fixed Status = "fixed"
)

// Checked is a finding after the evidence check.
type Checked struct {
	// ID follows the quoted code, not its line number, the persona or the wording.
	ID       string   `json:"id"`
	Status   Status   `json:"status"`
	Personas []string `json:"personas"`
	// Location is where the quote was found, in the head's line numbers.
	Location `yaml:",inline"`
	Finding  `yaml:",inline"`
	// Removed says that the quote holds removed lines, and Location is where they were.
	Removed bool `json:"removed,omitempty" yaml:"removed,omitempty"`
	// InDiff says that Location lies within one hunk, so it can carry an inline comment.
	InDiff  bool     `json:"in_diff,omitempty" yaml:"in_diff,omitempty"`
	Opinion *Opinion `json:"second_opinion,omitempty" yaml:"second_opinion,omitempty"`
	Waiver  *Waiver  `json:"waiver,omitempty" yaml:"waiver,omitempty"`
	// FormerID is the id that an earlier release gave this finding. It still waives it, and keeps its thread.
	FormerID string `json:"former_id,omitempty" yaml:"former_id,omitempty"`
	// Since is the earlier commit at which it was first reported. It is empty for a new finding.
	Since string `json:"since,omitempty" yaml:"since,omitempty"`
	// Dismissed says that it is unverified, and that a second opinion did not uphold it, so it is no gap.
	Dismissed bool `json:"dismissed,omitempty" yaml:"dismissed,omitempty"`
	// Rule is the place of the rule that refuted it, on the default branch.
	Rule *Location `json:"rule,omitempty" yaml:"rule,omitempty"`
	// Disputes are those that were heard, oldest first. Disputable says that another would be.
	Disputes   []Dispute `json:"disputes,omitempty" yaml:"disputes,omitempty"`
	Disputable bool      `json:"disputable,omitempty" yaml:"disputable,omitempty"`
	// Lesson is set once a person has shown it to be a false alarm.
	Lesson *Lesson `json:"lesson,omitempty" yaml:"lesson,omitempty"`
	// Claims is set where the Chair merged distinct claims, which Claim and Ask then hold joined.
	Claims []Claim `json:"claims,omitempty" yaml:"claims,omitempty"`
}

// Claim is one thing that is said of a line, with its own remedy.
type Claim struct {
	Claim    string   `json:"claim"`
	Ask      string   `json:"ask"`
	Severity Severity `json:"severity"`
}

// AllClaims returns the distinct claims, worst first. There is at least one.
func (f Checked) AllClaims() []Claim {
	if len(f.Claims) > 0 {
		return f.Claims
	}
	return []Claim{{f.Claim, f.Ask, f.Severity}}
}

// Waiver is a person's decision to let something through the gate.
type Waiver struct {
	// ID is a finding's id or, for accepted gaps, a commit.
	ID string `json:"id"`
	// By is a GitHub login, or the place in the policy file.
	By     string `json:"by"`
	Reason string `json:"reason"`
}

// Scorecard is everything that one persona found, and every delegation of theirs that failed.
type Scorecard struct {
	Persona  string    `json:"persona"`
	Findings []Checked `json:"findings"`
	Failures []Failure `json:"delegation_failed,omitempty" yaml:"delegation_failed,omitempty"`
}

var personaName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// ValidPersona reports whether a persona may have this name, which reaches file names and markers.
func ValidPersona(name string) bool { return personaName.MatchString(name) }
