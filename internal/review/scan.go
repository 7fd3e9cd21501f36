package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/ledger"
	"github.com/council-action/council-action/internal/ledger/backup"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/scorecard"
)

// Branch says whose ledger a scan of every file goes on with.
type Branch struct{ Repository, Name string }

// remembers reports whether a run is a scan that speaks for the whole of a branch.
func remembers(s Subject, opt Options) bool {
	return opt.Scanned != nil && s.Change.Commits.Scan() && len(s.Settings.Paths) == 0 && s.Settings.Question == ""
}

// scan runs like any review, between reading its ledger from cache-dir and writing it there.
func scan(ctx context.Context, s Subject, p *plan.Plan, opt Options, codex codexRunner) (Result, error) {
	store := openScanStore(ctx, s, opt)
	opt.PullRequest.Prior = store.prior
	result, err := run(ctx, s, p, opt, codex)
	if result.Report == nil {
		return result, err
	}
	if store.earlier != scorecard.ScanUnkept && dispatch.RoleOf(s.Settings).Concludes() {
		result = store.save(result)
	}
	result.Report.EarlierScan = store.earlier
	result.Report.Notices = slices.Concat(result.Report.Notices, unsettledNotices(result.Report))
	return result, err
}

// unsettledNotices tells of each finding that stays open although its code is gone. One that would fail the gate, or whose recheck failed, has a gap that does.
func unsettledNotices(r *scorecard.Report) (notices []string) {
	for _, f := range r.Standing() {
		if f.Status == scorecard.Unverified && f.Opinion != nil && !r.Gate.Stops(f.Severity) {
			notices = append(notices, fmt.Sprintf("The code that finding `%s` (%s) quoted is gone, but its recheck did not find it fixed, so it still counts as open. "+
				"Later scans recheck it. If it no longer holds, list its id under `waivers` in the policy.", f.ID, f.Severity))
		}
	}
	return notices
}

// scanRecord gives a file credit even if a question about it went unanswered. The ledger has the
// finding, so the next scan asks that question alone, and a short budget does not pay for one file night after night.
func scanRecord(r ledger.Record, c *change.Change, recalled recalled, found found) ledger.Record {
	earning := maps.Clone(found.coverage.reviewed)
	maps.Copy(earning, recalled.credited)
	r.Credit = ledger.NewCredit(recalled.files, earning, r.Prior.Key())
	r.Head = cmp.Or(r.Head, c.Commits.Tree) // before the first commit, findings must still be known as earlier ones
	return r.OfScan(c.Head.Paths(), c.Head.Blob)
}

// scanStore is where a scan's ledger is kept, and what was there when the scan began.
type scanStore struct {
	place   backup.Place
	prior   ledger.Prior
	earlier scorecard.EarlierScan
}

func openScanStore(ctx context.Context, s Subject, opt Options) scanStore {
	scope := fmt.Sprintf("%q %q %q", opt.Scanned.Repository, opt.Scanned.Name, s.Settings.Name)
	key := opt.Key
	// With no key, the ledger is trusted as the responses beside it are. Shards must read it as the collecting job does, which has none.
	if !key.Exists() || !dispatch.RoleOf(s.Settings).Alone() {
		key = seal.Public()
	}
	key = key.For(scope)

	store := scanStore{earlier: scorecard.ScanUnkept}
	store.prior, _ = ledger.OpenScan("", key)
	if !s.Settings.Reuses() {
		return store
	}
	folder, err := dispatch.CacheFolder(ctx, s.Settings.CacheDir, s.Change.Repo.TrackedIn)
	if err != nil {
		store.prior.Notices = []string{fmt.Sprintf("This scan keeps no ledger: %v.", err)}
		return store
	}
	store.place = backup.OfScan(folder, scope)
	kept, err := store.place.Load()
	prior, lost := ledger.OpenScan(kept.Text, key)
	store.prior = prior
	switch {
	case err != nil:
		store.earlier = scorecard.ScanLost
		store.prior.Notices = []string{fmt.Sprintf("The last scan's ledger could not be read (%v), so findings that it held may be missing here.", err)}
	case lost:
		store.earlier = scorecard.ScanLost
	case kept.Text == "":
		store.earlier = scorecard.ScanFirst
	default:
		store.earlier = scorecard.ScanContinued
	}
	return store
}

// save writes the next ledger, with what another scan recorded meanwhile, and returns the result to publish.
func (s scanStore) save(result Result) Result {
	next, report := result.Next(ledger.Stored(s.place.Read().Text))
	report.Spending = scorecard.Spending{} // only a pull request has a history
	err := s.write(next.Text)
	if err != nil {
		report.Notices = append(slices.Clip(report.Notices), fmt.Sprintf("This scan's ledger could not be saved (%v), so the next scan will not know what this one found.", err))
	}
	result.Report, result.Remembered = report, err == nil
	return result
}

func (s scanStore) write(stored string) error {
	if stored == "" {
		return errors.New("it is past its limit")
	}
	if s.earlier == scorecard.ScanLost {
		s.place.SetAside()
	}
	return s.place.Write(backup.Copy{Text: stored})
}
