package action

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/backup"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/scorecard"
)

// state hands the pull request, its comments and its ledger to the review, with notices about the commands in them.
func (j *reviewJob) state(ctx context.Context) (review.PullRequestState, []string) {
	discussion := j.comments()
	if discussion == nil {
		return review.PullRequestState{}, nil
	}
	commands := discussion.Commands(ctx, j.rules)
	state := j.recorded(ctx)
	state.Description = discussion.PullRequest.Description()
	// Where a pull request's own runs cannot review, each push needs a command. Only one for a commit that has had its review asks for another.
	resumes := (j.event.Commanded() || !j.hasKey() && j.event.GetsNoSecrets()) && state.Prior.Covered() != state.PullRequest.Head
	state.Epoch = state.Prior.Epoch.After(commands.Review, resumes)
	state.Waivers = ledgerWaivers(commands.Waivers)
	state.GapsAccepted, state.AcceptedIn = commands.GapsAccepted, commands.AcceptedIn
	for _, disputed := range commands.Disputes {
		state.Pleas = append(state.Pleas, ledger.Plea(disputed))
	}
	if !j.hasKey() {
		state.Keyless, state.GapAdvice = true, j.event.NoKeyAdvice()
	}
	// A job that collects shards has no key either, though they may have.
	cannotReview := state.Keyless && (j.role.Alone() || j.event.GetsNoSecrets())
	state.GoesByLedger = j.hasLedger() && (cannotReview || j.onlyRefresh)
	return state, commands.Notices
}

// recorded is the part of the state that goes from ledger to ledger.
func (j *reviewJob) recorded(ctx context.Context) review.PullRequestState {
	discussion := j.comments()
	pr := discussion.PullRequest
	kept := j.backup.Read()
	prior := ledger.Open(ledger.Sources{
		Comments: discussion.Ledgers, Unread: discussion.Unread, Backup: kept.Text, Unposted: !kept.Posted,
		LastWriter: func() ledger.Writer { return lastWriter(ctx, discussion) },
	}, review.SealKey(j.apiKey()).For(j.ledgerScope()))
	state := review.PullRequestState{PullRequest: &scorecard.PullRequest{Number: pr.Number, Head: pr.Head}, Push: j.push(), JobID: j.id}
	state.Prior = ledger.Prior{Ledger: ledger.Ledger{Pushes: prior.Pushes}}
	if j.event.Whole(j.scope) {
		state.HasLedger = true
		state.Prior, state.Run = prior, j.event.OwnRun()
	}
	return state
}

func lastWriter(ctx context.Context, discussion *ci.Discussion) ledger.Writer {
	switch edited, err := discussion.SummaryEdited(ctx); {
	case edited:
		return ledger.SomeoneElse
	case err != nil:
		return ledger.UnknownWriter
	default:
		return ledger.Us
	}
}

// findBackup leaves the ledger with no copy if cache-dir cannot be used. The review says why.
func (j *reviewJob) findBackup(ctx context.Context, repo *change.Repo, inputs policy.Settings) {
	if !j.hasLedger() || !inputs.Reuses() || j.target.ReadOnly() {
		return
	}
	if folder, err := dispatch.CacheFolder(ctx, inputs.CacheDir, repo.TrackedIn); err == nil {
		j.backup = backup.In(folder, j.ledgerScope())
	}
}

// ledgerScope names the repository, pull request and review whose ledger this is. Stored seals depend on it.
func (j *reviewJob) ledgerScope() string {
	return fmt.Sprintf("%s#%d %s", os.Getenv("GITHUB_REPOSITORY"), j.comments().PullRequest.Number, j.scope.Name)
}

// hasLedger reports whether the run is one that keeps a ledger.
func (j *reviewJob) hasLedger() bool { return j.event.Whole(j.scope) && j.comments() != nil }

// push is the event as the ledger records it. An author's push to their own pull request needs no record, unless they are listed.
func (j *reviewJob) push() ledger.Push {
	push, pushed := j.event.Push()
	byBot := listed(push.By, j.skipAuthors)
	if !pushed || !byBot && strings.EqualFold(push.By, push.Author) || byBot && !listed(push.Author, j.skipAuthors) {
		return ledger.Push{}
	}
	return ledger.Push{Before: push.Before, Head: push.Head, ByBot: byBot}
}

// skipsAuthor reports whether the pull request is the work of skip-authors alone. Anyone with write permission can push to a bot's branch.
func (j *reviewJob) skipsAuthor(state review.PullRequestState) bool {
	discussion := j.comments()
	return discussion != nil && discussion.Unread == nil && listed(discussion.PullRequest.Author(), j.skipAuthors) &&
		state.Prior.Pushes.After(state.Push).OnlyByBot(state.PullRequest.Head)
}

func listed(login string, logins []string) bool {
	return slices.ContainsFunc(logins, func(one string) bool { return strings.EqualFold(one, login) })
}

func ledgerWaivers(commented []ci.CommentWaiver) (all []ledger.Waiver) {
	for _, w := range commented {
		all = append(all, ledger.Waiver(w))
	}
	return all
}

func current(now ci.Stored) ledger.Current {
	return ledger.Current{Comments: now.Ledgers, Head: now.Head, Waivers: ledgerWaivers(now.Waivers), OpenThreads: now.OpenThreads}
}

// summarise stores the ledger, in cache-dir and then in the comment, and returns the report to publish.
func (j *reviewJob) summarise(ctx context.Context, state review.PullRequestState, result review.Result) *scorecard.Report {
	if !j.hasLedger() {
		report, _ := j.finish(ctx).Summarise(ctx, result.Report, func(now ci.Stored) (string, *scorecard.Report) {
			return result.HistoryOnly(current(now)), result.Report
		})
		return report
	}
	var next ledger.Next
	report, stored := j.finish(ctx).Summarise(ctx, result.Report, func(now ci.Stored) (_ string, report *scorecard.Report) {
		next, report = result.Next(current(now))
		_ = j.backup.Write(backup.Copy{Text: next.Text}) // in case we are killed while GitHub is slow
		return next.Text, report
	})
	if next.Text == "" {
		next, _ = result.Next(state.Prior.Unchanged())
	}
	err := j.backup.Write(backup.Copy{Text: cmp.Or(next.Unposted, next.Text), Posted: stored && next.Unposted == ""})
	stopping := slices.ContainsFunc(report.Open(), func(f scorecard.Checked) bool { return report.Gate.Stops(f.Severity) })
	switch {
	case stored || !stopping || j.target.ReadOnly():
	case err == nil:
		j.runner.Warn("The findings depend on the cache", "The comment could not take the ledger, so it is kept in `cache-dir`. "+
			"If the next run does not get that folder, it will not know of these findings. Re-run this job once GitHub takes comments again.")
	default:
		j.runner.Warn("The findings are not recorded", fmt.Sprintf("Neither the comment nor `cache-dir` could take the ledger (%v), "+
			"so the next run will not know of these findings.", err))
	}
	return report
}

// fail says why there is no report. The ledger keeps its findings, and learns of the run and who pushed.
func (j *reviewJob) fail(ctx context.Context, cause error) {
	next := ci.Stored.Ledger
	if j.hasLedger() {
		record := j.recorded(ctx).Unfinished(j.target.Head)
		next = func(now ci.Stored) string { return record.Next(current(now)).Text }
	}
	j.finish(ctx).Fail(ctx, cause, next)
}
