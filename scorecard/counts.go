package scorecard

// FileCounts says how many changed files ended in each way.
type FileCounts struct {
	Reviewed int `json:"reviewed,omitempty"`
	Skipped  int `json:"skipped,omitempty"`
	Gap      int `json:"gap,omitempty"`
}

// Total is the number of changed files.
func (c FileCounts) Total() int { return c.Reviewed + c.Skipped + c.Gap }

// CountFiles counts the changed files, listed or not.
func (r *Report) CountFiles() FileCounts {
	counts := r.Unlisted
	for _, f := range r.Files {
		switch f.Status {
		case FileReviewed:
			counts.Reviewed++
		case FileSkipped:
			counts.Skipped++
		case FileGap:
			counts.Gap++
		}
	}
	return counts
}
