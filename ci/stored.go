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
	seen, auth := map[[2]string]bool{}, d.authority(rules)
	for _, cmd := range earlier.postedCommands() {
		seen[[2]string{cmd.in.key(), cmd.id}] = true
	}
	for _, cmd := range d.postedCommands() {
		if cmd.verb == waive && cmd.id != "" && !seen[[2]string{cmd.in.key(), cmd.id}] && auth.refusal(ctx, cmd) == "" {
			now.Waivers = append(now.Waivers, cmd.waiver())
		}
	}
	return now
}
