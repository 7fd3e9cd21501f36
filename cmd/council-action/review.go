package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/local/fix"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/runfolder"
	"github.com/council-action/council-action/scorecard"
)

// reviewFlags are all the settings but those that only mean something on GitHub.
const reviewFlags = `base-url model effort config extends personas fail-on fail-on-gap exclude paths base head question
	timeout concurrency max-tokens max-cost context-window intent guidelines second-opinion name out-dir cache-dir shard collect`

var formats = []string{"text", "json", "markdown", "sarif", "line", "rdjson"}

func (a *app) addLocal(cmd *cobra.Command) *local {
	l := &local{given: addSettings(cmd, reviewFlags+" pull-request"), say: a.say}
	cmd.Flags().BoolVar(&l.selection.Staged, "staged", false, "review what is staged, against HEAD")
	cmd.Flags().BoolVar(&l.selection.Scan, "scan", false, "review every file as it stands, not a change")
	return l
}

func addFormat(cmd *cobra.Command, choices []string) func() (string, error) {
	format := cmd.Flags().String("format", "text", "`form` of the output: "+strings.Join(choices, ", "))
	complete(cmd, "format", choices)
	return func() (string, error) {
		if !slices.Contains(choices, strings.ToLower(*format)) {
			return "", policy.Usage(fmt.Errorf("format: %q is not one of %s", *format, strings.Join(choices, ", ")))
		}
		return strings.ToLower(*format), nil
	}
}

func (a *app) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "review", Short: "Review a local checkout", Args: cobra.NoArgs,
		Long: `Review a local checkout, without calling GitHub's API.

The change is the working tree, untracked files too, against its merge base with
the default branch. If nothing differs, it is the last commit. --staged reviews
the index instead, and --pull-request fetches one from origin with git.

The key comes from OPENAI_API_KEY, CODEX_API_KEY or an earlier "codex login".
OPENAI_BASE_URL stands in for --base-url.

The formats line (for editors) and rdjson (for reviewdog) list open findings,
with paths from the current folder. Gaps and the verdict go to standard error.`,
		Example: `  council-action review
  council-action review --staged --fix
  council-action review --pull-request 412
  council-action review --base v1.4.0 --fail-on high --format json
  council-action review --format rdjson | reviewdog -f=rdjson -reporter=gitlab-mr-discussion
  council-action review --scan --paths 'src/auth/**' --question 'Can a session be fixed?'
  council-action review --base-url http://localhost:11434/v1 --model gpt-oss:20b`,
	}
	l := a.addLocal(cmd)
	cmd.Flags().BoolVar(&l.fix, "fix", false, "apply the open findings' suggestions to the working tree")
	format := addFormat(cmd, formats)
	cmd.Run = a.does(func(ctx context.Context, _ []string) (exitCode, error) {
		format, err := format()
		if err != nil {
			return 0, err
		}
		return l.withResources(ctx, func(s review.Subject, p *plan.Plan, res *resources) (exitCode, error) {
			return a.review(ctx, s, p, res, format, l.fix)
		})
	})
	return cmd
}

func (a *app) review(ctx context.Context, s review.Subject, p *plan.Plan, res *resources, format string, apply bool) (exitCode, error) {
	a.say("Reviewing " + s.Change.Commits.String() + ".")
	result, err := review.Run(ctx, s, p, res.Options)
	if err != nil {
		return 0, err
	}
	report := result.Report
	if s.Settings.Shards > 0 {
		res.finishShard(s.Settings, report)
		return exitPassed, nil
	}
	if err := res.save(result, annotate.Page{Name: s.Settings.Name}); err != nil {
		return 0, err
	}
	a.say("Saved in " + string(res.folder) + "\n")

	output, err := a.render(s, report, res.folder, format)
	if err == nil {
		_, err = a.out.Write(output)
	}
	person := a.out
	if format != "text" { // a program reads the output
		person = a.err
		fmt.Fprint(person, annotate.Aside(report))
	}
	if err == nil && apply {
		var outcomes []fix.Outcome
		outcomes, err = fix.Apply(ctx, s.Change.Repo.Root, s.Change.Head, report.Open())
		if err == nil {
			fmt.Fprint(person, "\n"+annotate.Printable(fix.List(outcomes)))
		}
	}
	return exitUnless(report.Passed()), err
}

func (a *app) render(s review.Subject, report *scorecard.Report, folder runfolder.Folder, format string) ([]byte, error) {
	switch format {
	case "text":
		return []byte(annotate.Text(report, a.colour())), nil
	case "line":
		return []byte(annotate.Lines(report, s.Change.Repo.Folder())), nil
	case "rdjson":
		return annotate.RDJSON(report, s.Settings.Name, s.Change.Repo.Folder()), nil
	default:
		return os.ReadFile(folder.Path(map[string]string{"json": runfolder.Report, "markdown": runfolder.Summary, "sarif": runfolder.SARIF}[format]))
	}
}
