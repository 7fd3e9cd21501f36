package ci

import (
	"context"
	"slices"

	"github.com/council-action/council-action/scorecard"
)

// Stored is what a pull request's comments hold just before the summary is written.
type Stored struct {
	// Ledgers are as in Discussion, and Head is the pull request's commit.
	Ledgers []string
	Head    string
	// Waivers were given while the review ran, by people who may waive.
	Waivers []CommentWaiver
	// OpenThreads are the ids of the findings whose inline thread is not marked as fixed. One that is waived or withdrawn can still become so.
	OpenThreads []string
}

// Ledger returns that of the summary comment which stays, or "".
func (s Stored) Ledger() string {
	if len(s.Ledgers) == 0 {
		return ""
	}
	return s.Ledgers[0]
}

// storedSince leaves out the waivers that rules refuse, or anyone could fill the ledger with them.
func (d *Discussion) storedSince(ctx context.Context, earlier *Discussion, rules WaiveRules) Stored {
	now := Stored{Ledgers: d.Ledgers, Head: d.headNow}
	for _, t := range d.ownThreads() {
		if t.state.Status() != scorecard.Fixed {
			now.OpenThreads = append(now.OpenThreads, t.finding)
		}
	}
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
