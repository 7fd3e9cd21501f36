package ci

import (
	"context"

	"github.com/google/go-github/v60/github"

	"github.com/council-action/council-action/annotate"
)

// See https://docs.github.com/rest/checks/runs.
const annotationsPerRequest = 50

// checkRun is one check run of ours.
type checkRun struct {
	*Client
	name, head, detailsURL string
	// externalID finds the run again if the answer to its creation is lost. It is empty until the first attempt.
	externalID string
	id         int64
	// annotations counts those that GitHub holds. They can only be added to.
	annotations int
}

// create may be called again after an error, and makes no second run.
//
// It also closes the checks that earlier runs left pending on the head. It looks for them while it waits for GitHub
// anyway, and closes them now, since of the checks of one name GitHub lists the one that was completed last.
func (r *checkRun) create(ctx context.Context) error {
	tidying, stop := context.WithTimeout(ctx, tidyingTime)
	defer stop()
	abandoned := make(chan []listedCheck, 1)
	go func() { abandoned <- r.abandonedChecks(tidying, r.head) }()
	if err := r.post(ctx); err != nil {
		return err
	}
	r.closeAbandoned(tidying, <-abandoned)
	return nil
}

func (r *checkRun) post(ctx context.Context) error {
	if r.externalID == "" {
		r.externalID = r.attempt.newExternalID()
	} else if found, err := r.find(ctx); found || err != nil {
		return err
	}
	options := github.CreateCheckRunOptions{Name: r.name, HeadSHA: r.head, ExternalID: &r.externalID, Status: new("in_progress")}
	if r.detailsURL != "" {
		options.DetailsURL = &r.detailsURL
	}
	return r.retrier.writeOnce(ctx, func() error {
		created, _, err := r.api.Checks.CreateCheckRun(ctx, r.owner, r.repo, options)
		r.id = created.GetID()
		return err
	}, func() (bool, error) { return r.find(ctx) })
}

func (r *checkRun) find(ctx context.Context) (bool, error) {
	runs, _, err := r.api.Checks.ListCheckRunsForRef(ctx, r.owner, r.repo, r.head, &github.ListCheckRunsOptions{
		CheckName: &r.name, Filter: new("all"), ListOptions: github.ListOptions{PerPage: 100},
	})
	if err != nil {
		return false, err
	}
	for _, found := range runs.CheckRuns {
		if found.GetExternalID() == r.externalID {
			r.id = found.GetID()
		}
	}
	return r.id != 0, nil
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
	err := r.retrier.writeOnce(ctx, func() error {
		_, _, err := r.api.Checks.UpdateCheckRun(ctx, r.owner, r.repo, r.id, options)
		return err
	}, func() (bool, error) {
		if len(annotations) == 0 {
			return false, nil // it does no harm to make it twice
		}
		now, _, err := r.api.Checks.GetCheckRun(ctx, r.owner, r.repo, r.id)
		return now.GetOutput().GetAnnotationsCount() >= r.annotations+len(annotations), err
	})
	if err == nil {
		r.annotations += len(annotations)
	}
	return err
}
