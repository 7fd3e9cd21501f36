package ledger

// Epoch is the last time that someone asked for everything to be reviewed again. Nothing from an earlier one is reused.
type Epoch struct {
	// Began is the comment that began it.
	Began string `json:"began,omitempty"`
	// Asked is the last comment that asked for a review.
	Asked string `json:"asked,omitempty"`
}

// After returns the epoch once asked is the newest comment that says `/council review`. With resumes, that comment
// only has a commit reviewed which could not be without it, as a fork's, and pays for no file twice.
func (e Epoch) After(asked string, resumes bool) Epoch {
	switch {
	case asked == "" || asked == e.Asked:
		return e
	case resumes:
		return Epoch{Began: e.Began, Asked: asked}
	default:
		return Epoch{Began: asked, Asked: asked}
	}
}
