package ci

import (
	"context"
	"crypto/rand"

	"github.com/google/go-github/v60/github"

	"github.com/council-action/council-action/annotate"
)

// See https://docs.github.com/rest/checks/runs.
const annotationsPerRequest = 50

// checkRun is one check run of ours.
type checkRun struct {
	*Client
	name string
	id   int64
	// annotations counts those that GitHub holds. They can only be added to.
	annotations int
}

func (c *Client) createCheck(ctx context.Context, name, head, detailsURL string) (*checkRun, error) {
	run, externalID := &checkRun{Client: c, name: name}, rand.Text()
	options := github.CreateCheckRunOptions{Name: name, HeadSHA: head, ExternalID: &externalID, Status: new("in_progress")}
	if detailsURL != "" {
		options.DetailsURL = &detailsURL
	}
	err := writeOnce(ctx, func() error {
		created, _, err := c.api.Checks.CreateCheckRun(ctx, c.owner, c.repo, options)
		run.id = created.GetID()
		return err
	}, func() (bool, error) {
		list, _, err := c.api.Checks.ListCheckRunsForRef(ctx, c.owner, c.repo, head, &github.ListCheckRunsOptions{
			CheckName: &name, Filter: new("all"), ListOptions: github.ListOptions{PerPage: 100},
		})
		if err != nil {
			return false, err
		}
		for _, found := range list.CheckRuns {
			if found.GetExternalID() == externalID {
				run.id = found.GetID()
			}
		}
		return run.id != 0, nil
	})
	return run, err
}

// update adds annotations, and completes the run if conclusion is not empty.
func (r *checkRun) update(ctx context.Context, conclusion, title, summary string, annotations []annotate.Annotation) error {
	options := github.UpdateCheckRunOptions{Name: r.name, Output: &github.CheckRunOutput{Title: &title, Summary: &summary}}
	if conclusion != "" {
		options.Status, options.Conclusion = new("completed"), &conclusion
	}
	for _, a := range annotations {
		options.Output.Annotations = append(options.Output.Annotations, &github.CheckRunAnnotation{
			Path: &a.Path, StartLine: &a.StartLine, EndLine: &a.EndLine, AnnotationLevel: new(string(a.Level)), Title: &a.Title, Message: &a.Message,
		})
	}
	err := writeOnce(ctx, func() error {
		_, _, err := r.api.Checks.UpdateCheckRun(ctx, r.owner, r.repo, r.id, options)
		return err
	}, func() (bool, error) {
		if len(annotations) == 0 {
			return repeatable()
		}
		now, _, err := r.api.Checks.GetCheckRun(ctx, r.owner, r.repo, r.id)
		return now.GetOutput().GetAnnotationsCount() >= r.annotations+len(annotations), err
	})
	if err == nil {
		r.annotations += len(annotations)
	}
	return err
}
