package ledger

// Acceptance is a comment that accepted a commit's gaps, and the base that the change had then.
// On another base the same commit is another change, whose gaps nobody has seen. GitHub lists a change of branch, but not
// that the same branch was rewritten.
type Acceptance struct {
	Comment string `json:"comment"`
	Base    string `json:"base"`
}

// After returns the acceptance once comment is the newest that accepts gaps, and whether it covers the change from base.
func (a Acceptance) After(comment, base string) (_ Acceptance, covers bool) {
	if comment != a.Comment {
		return Acceptance{Comment: comment, Base: base}, true
	}
	return a, a.Base == base
}
