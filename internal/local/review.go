package local

import (
	"context"
	"fmt"

	"github.com/council-action/council-action/annotate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/local/fix"
	"github.com/council-action/council-action/internal/review"
	"github.com/council-action/council-action/internal/review/dispatch"
	"github.com/council-action/council-action/scorecard"
)

// Review reviews a change, prints the report in a format, and reports whether the gate passed.
func (t Terminal) Review(ctx context.Context, c Change, format string) (passed bool, _ error) {
	p, err := t.plan(ctx, c)
	if err != nil {
		return false, err
	}
	defer p.Change.Repo.Close()
	resources, err := t.open(ctx, p.Subject, t.Say)
	if err != nil {
		return false, err
	}
	defer resources.Close()

	if number := p.Settings.PullRequest; number > 0 {
		t.Say(fmt.Sprintf("This asks the model afresh, so it may differ from CI's review and knows no waiver in a comment. "+
			"`council-action findings --pull-request %d` prints what CI holds, with no model call.", number))
	}
	if c.Scan {
		resources.Scanned = &review.Branch{Repository: p.Change.Repo.Identity(ctx), Name: p.Change.Repo.BranchOf(ctx, p.Settings.Head)}
	}
	t.Say("Reviewing " + p.Change.Commits.String() + ".")
	result, err := review.Run(ctx, p.Subject, p.plan, resources.Options)
	if err != nil {
		return false, err
	}
	report := result.Report
	if role := dispatch.RoleOf(p.Settings); !role.Concludes() {
		t.Say(role.Handover(report.Usage.Delegations, string(resources.Folder)))
		return true, nil
	}
	if err := t.save(resources, result, p.Settings.Name); err != nil {
		return false, err
	}
	t.Say("Saved in " + string(resources.Folder) + "\n")

	err = t.print(report, format, p.Settings.Name, p.Change.Repo.Folder())
	if err == nil && c.Fix {
		err = t.fix(ctx, p.Change, report, format)
	}
	return report.Passed(), err
}

// print writes a report in a format. folder is the current one, as a path from the repository's root.
func (t Terminal) print(report *scorecard.Report, format, name, folder string) (err error) {
	switch format {
	case "text":
		return t.write(annotate.Text(report, t.Colour))
	case "json":
		err = writeJSON(t.Out, report)
	case "markdown":
		err = t.write(annotate.Markdown(report, annotate.Page{Name: name}, annotate.FileBytes))
	case "sarif":
		err = t.write(string(annotate.SARIF(report, name, t.Version)))
	case "line":
		err = t.write(annotate.Lines(report, folder))
	case "prompt":
		err = t.write(annotate.Prompt(report))
	case "rdjson":
		err = t.write(string(annotate.RDJSON(report, name, folder)))
	}
	fmt.Fprint(t.Err, annotate.Aside(report)) // a program reads the output, and a person this
	return err
}

func (t Terminal) fix(ctx context.Context, c *change.Change, report *scorecard.Report, format string) error {
	outcomes, err := fix.Apply(ctx, c.Repo.Root, c.Head, report.Open())
	if err != nil {
		return err
	}
	person := t.Err
	if format == "text" {
		person = t.Out
	}
	_, err = fmt.Fprint(person, "\n"+annotate.Printable(fix.List(outcomes)))
	return err
}
