package ci

import (
	"context"
	"slices"
)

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
	seen := map[[2]string]bool{}
	for _, cmd := range earlier.postedCommands() {
		seen[[2]string{cmd.in.key(), cmd.id}] = true
	}
	late := slices.DeleteFunc(d.postedCommands(), func(cmd postedCommand) bool {
		return cmd.verb != waive || cmd.id == "" || seen[[2]string{cmd.in.key(), cmd.id}]
	})
	auth := d.authority(ctx, rules, late)
	for _, cmd := range late {
		if auth.refusal(ctx, cmd) == "" {
			now.Waivers = append(now.Waivers, auth.waiver(cmd))
		}
	}
	return now
}
