package scorecard

import "slices"

// MaxDisputes is how often one finding can be disputed. With no limit, a dispute would be a way to roll the dice.
const MaxDisputes = 2

// Dispute is an argument against a finding that was heard.
type Dispute struct {
	// By is a GitHub login, and Comment identifies their comment.
	By      string `json:"by"`
	Comment string `json:"comment"`
	Reason  string `json:"reason"`
	// Upheld says that the finding stands.
	Upheld bool `json:"upheld"`
	// Answer is what the second opinion said. If the finding was withdrawn, its quote is the proof.
	Answer Opinion `json:"answer"`
}

// Lesson is a rule file that would keep a finding from coming back, for someone to edit and merge.
type Lesson struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// WonDispute returns the dispute that withdrew the finding, or nil.
func (f Checked) WonDispute() *Dispute {
	for i, d := range slices.Backward(f.Disputes) {
		if f.Status == Refuted && !d.Upheld {
			return &f.Disputes[i]
		}
	}
	return nil
}
