package ci

import "context"

// Stored is what a pull request's comments hold just before the summary is written.
type Stored struct {
	Ledger string
	// Waivers were given while the review ran, by people who may waive.
	Waivers []CommentWaiver
}

func keepLedger(now Stored) string { return now.Ledger }

// storedSince leaves out the waivers that rules refuse, or anyone could fill the ledger with them.
func (d *Discussion) storedSince(ctx context.Context, earlier *Discussion, rules WaiveRules) Stored {
	now := Stored{Ledger: d.Ledger}
	if earlier == nil {
		return now
	}
	seen, gate := map[[2]string]bool{}, d.authority(rules)
	for _, o := range earlier.orders() {
		seen[[2]string{o.in.key(), o.id}] = true
	}
	for _, o := range d.orders() {
		if o.verb == waive && o.id != "" && !seen[[2]string{o.in.key(), o.id}] && gate.refusal(ctx, o) == "" {
			now.Waivers = append(now.Waivers, o.waiver())
		}
	}
	return now
}
