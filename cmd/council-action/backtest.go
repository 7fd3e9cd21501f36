package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/budget"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/local/backtest"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/runfolder"
)

const (
	usualChanges = "20"
	mostChanges  = 10_000
)

func (a *app) backtestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "backtest", Short: "Show what the gate would have done on past merges, and at what cost", Args: cobra.NoArgs,
		Long: `Review the default branch's last changes, each as its own pull request under
today's policy. A change is a merge, a squash or a commit made on the branch.

It says how many would have been blocked or incomplete, what a review costs, each
blocker, and how the count moves with fail-on. It exits 0 whatever it finds.

--max-tokens and --max-cost hold for the whole run. Responses are reused, so a
second or an interrupted run pays nothing twice. The key is found as for review.`,
		Example: `  council-action backtest
  council-action backtest --last 50 --format markdown > backtest.md
  council-action backtest --config .github/council.yml    # try a policy before it is merged`,
	}
	last := cmd.Flags().String("last", "", "`number` of changes to review (default "+usualChanges+")")
	format := addFormat(cmd, formats[:3])
	forOneChange := strings.Fields("base question name shard collect")
	given := addSettings(cmd, strings.Join(slices.DeleteFunc(strings.Fields(reviewFlags), func(name string) bool { return slices.Contains(forOneChange, name) }), " "))
	cmd.Flag("head").Usage = "`ref` whose history to review, in place of the default branch"

	cmd.Run = a.does(func(ctx context.Context, _ []string) (exitCode, error) {
		format, err := format()
		if err != nil {
			return 0, err
		}
		settings, err := policy.Resolve(given)
		changes, _ := strconv.Atoi(cmp.Or(strings.TrimSpace(*last), usualChanges)) // 0 if it is no number
		if changes < 1 || changes > mostChanges {
			err = fmt.Errorf("last: %q is not a whole number from 1 to %d", *last, mostChanges)
		}
		if err != nil {
			return 0, policy.Usage(err)
		}
		return exitPassed, a.backtest(ctx, backtest.Request{Head: settings.Head, Last: changes, Policy: localPolicy(given)}, format)
	})
	return cmd
}

func (a *app) backtest(ctx context.Context, request backtest.Request, format string) error {
	repo, err := change.Open(ctx, ".")
	if err != nil {
		return err
	}
	defer repo.Close()
	b, err := backtest.Prepare(ctx, repo, request)
	if err != nil {
		return err
	}
	folder, err := createFolder(ctx, repo, b.Settings.OutDir)
	if err == nil {
		err = os.Remove(folder.Path(runfolder.Log)) // each change has its own
	}
	if err != nil {
		return noFolder(err)
	}
	result, err := b.Run(ctx, pastReviewer{folder, a.say}, a.say)
	if err != nil {
		return err
	}
	a.say("Each review is saved in " + string(folder) + "\n")

	switch format {
	case "json":
		return writeJSON(a.out, result)
	case "markdown":
		_, err = io.WriteString(a.out, result.Markdown())
	default:
		_, err = io.WriteString(a.out, result.Text())
	}
	return err
}

// pastReviewer gives each change resources of its own, so that its copy of the tree is gone when its review ends.
type pastReviewer struct {
	folder runfolder.Folder
	say    func(line string)
}

func (r pastReviewer) Review(ctx context.Context, s review.Subject, p *plan.Plan, shared *budget.Budget) (review.Result, error) {
	s.Settings.OutDir = r.folder.Path(fmt.Sprintf("%.7s", s.Change.Commits.Head))
	res, err := openResources(ctx, s.Change.Repo, s.Settings, localAccess(), func(string) {})
	if err != nil {
		return review.Result{}, err
	}
	defer res.close()
	res.Budget = shared
	result, err := review.Run(ctx, s, p, res.Options)
	if err != nil {
		return result, err
	}
	if err := res.save(result, annotate.Page{Name: s.Settings.Name}); err != nil {
		r.say(err.Error()) // the verdict still counts
	}
	return result, nil
}
