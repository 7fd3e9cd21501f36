package local

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/local/backtest"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/runfolder"
)

// How many changes a backtest reviews.
const (
	UsualChanges = 20
	mostChanges  = 10_000
)

// Backtest reviews past changes, and prints what the gate would have done as text, json or markdown. last is their number, as it was typed.
// With bugs, they are those that a later commit blames.
func (t Terminal) Backtest(ctx context.Context, given policy.Values, last string, bugs bool, format string) error {
	request, err := backtestRequest(given, last, bugs)
	if err != nil {
		return policy.Usage(err)
	}
	repo, err := change.Open(ctx, ".")
	if err != nil {
		return err
	}
	defer repo.Close()
	b, err := backtest.Prepare(ctx, repo, request)
	if err != nil {
		return err
	}
	folder, err := review.NewFolder(ctx, repo, b.Settings.OutDir)
	if err != nil {
		return err
	}
	if err := os.Remove(folder.Path(runfolder.Log)); err != nil { // each change has its own
		return err
	}
	result, err := b.Run(ctx, pastReviewer{t, folder}, t.Say)
	if err != nil {
		return err
	}
	if len(result.Changes) > 0 {
		t.Say("Each review is saved in " + string(folder) + "\n")
	}

	switch format {
	case "json":
		return writeJSON(t.Out, result)
	case "markdown":
		return t.write(result.Markdown())
	default:
		return t.write(result.Text())
	}
}

func backtestRequest(given policy.Values, last string, bugs bool) (backtest.Request, error) {
	changes, _ := strconv.Atoi(cmp.Or(strings.TrimSpace(last), strconv.Itoa(UsualChanges))) // 0 if it is no number
	if changes < 1 || changes > mostChanges {
		return backtest.Request{}, fmt.Errorf("last: %q is not a whole number from 1 to %d", last, mostChanges)
	}
	settings, err := policy.Resolve(given)
	return backtest.Request{Head: settings.Head, Last: changes, Bugs: bugs, Policy: policyRequest(given)}, err
}

// pastReviewer gives each change resources of its own, so that its copy of the tree is gone when its review ends.
type pastReviewer struct {
	terminal Terminal
	folder   runfolder.Folder
}

func (r pastReviewer) Review(ctx context.Context, s review.Subject, p *plan.Plan, shared *budget.Budget) (review.Result, error) {
	s.Settings.OutDir = r.folder.Path(fmt.Sprintf("%.7s", s.Change.Commits.Head))
	resources, err := r.terminal.open(ctx, s, func(string) {})
	if err != nil {
		return review.Result{}, err
	}
	defer resources.Close()
	resources.Budget = shared
	result, err := review.Run(ctx, s, p, resources.Options)
	if err != nil {
		return result, err
	}
	if err := r.terminal.save(resources, result, s.Settings.Name); err != nil {
		r.terminal.Say(err.Error()) // the verdict still counts
	}
	return result, nil
}
