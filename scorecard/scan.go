package scorecard

// EarlierScan says what a scan of every file knew of the one before it.
type EarlierScan string

// A report of anything else has none of these.
const (
	// ScanFirst found no ledger, and ScanContinued read one.
	ScanFirst     EarlierScan = "none"
	ScanContinued EarlierScan = "read"
	// ScanLost found a ledger that it could not read.
	ScanLost EarlierScan = "unreadable"
	// ScanUnkept had nowhere to look for one.
	ScanUnkept EarlierScan = "not_kept"
)

// Standing returns the open findings, and those of an earlier scan whose code is gone but that no recheck has cleared.
func (r *Report) Standing() (standing []Checked) {
	for _, f := range r.Findings {
		awaitsRecheck := r.EarlierScan != "" && f.Status == Unverified && f.Since != "" && !f.Dismissed
		if f.Status == Open || awaitsRecheck {
			standing = append(standing, f)
		}
	}
	return standing
}
