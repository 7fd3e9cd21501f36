// Package conductor is the flow of a review, one call for each step. It knows nothing of GitHub or of how a report looks.
package conductor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/checks"
	"github.com/council-action/council-action/internal/dispatch"
	"github.com/council-action/council-action/internal/opinion"
	"github.com/council-action/council-action/internal/plan"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/report"
	"github.com/council-action/council-action/internal/task"
	"github.com/council-action/council-action/internal/workspace"
	"github.com/council-action/council-action/scorecard"
)

// Subject is a change with the policy that it is reviewed under.
type Subject struct {
	Change *change.Change
	policy.InForce
}

// Read lists a change and settles its policy. It fills in what request needs of the repository.
func Read(ctx context.Context, repo *change.Repo, commits change.Commits, request policy.Request) (Subject, error) {
	c, err := repo.Read(ctx, commits)
	if err != nil {
		return Subject{}, err
	}
	request.Trusted, request.Head, request.Touched = c.Trusted, c.Head, c.Touched()
	request.Files = change.Paths(c.Files)
	request.Fetch = func(p policy.Parent, wanted func(string) bool) (map[string]string, error) {
		return repo.ReadSibling(ctx, change.Sibling{Repository: p.Repository, Ref: p.Ref, Token: request.Token}, wanted)
	}
	inForce, err := policy.Settle(request)
	return Subject{c, inForce}, err
}

// Options are what a review needs beside its subject and plan.
type Options struct {
	Runner *delegate.Runner
	// Version is ours. A response is reused only by the version that got it.
	Version string
	// Secrets are our own credentials, masked wherever they turn up.
	Secrets []string
	// PullRequest is the one whose comments gave Waivers and GapsAccepted.
	PullRequest  *scorecard.PullRequest
	Waivers      []scorecard.Waiver
	GapsAccepted *scorecard.Waiver
	// Notices go in the report.
	Notices []string
	// ShardDir is where a shard saves its responses.
	ShardDir string
	// Progress gets one line at a time.
	Progress func(line string)
}

// Result is what a review leaves.
type Result struct {
	Report *scorecard.Report
	// Decisions are the hooks' records.
	Decisions []json.RawMessage
}

// Review carries out a plan. Whatever goes wrong with a delegation, cancellation included, is a gap in the report.
func Review(ctx context.Context, s Subject, p *plan.Plan, opt Options) (Result, error) {
	w, err := workspace.New(ctx, workspace.Contents{Change: s.Change, Loaded: p.Loaded, Rules: s.Rules, Secrets: opt.Secrets})
	if err != nil {
		return Result{}, err
	}
	writer := task.Writer{InForce: s.InForce, Plan: p, Workspace: w, Scan: s.Change.Commits.Base == ""}
	store := dispatch.OpenStore(ctx, dispatch.StoreConfig{
		Change: s.Change, Settings: s.Settings, Version: opt.Version, CodexVersion: opt.Runner.CodexVersion, ShardDir: opt.ShardDir,
	})
	dispatcher := &dispatch.Dispatcher{
		Delegator: opt.Runner.Session(w, s.Settings.Model, s.Settings.Effort), Store: store,
		Concurrency: s.Settings.Concurrency, MaxTokens: s.Settings.MaxTokens, Progress: opt.Progress,
	}
	waivers := report.Waivers(s.Policy.Waivers, opt.Waivers)

	own := checks.Run(p.Loaded, w, s.InForce)
	found, reviews := review(ctx, dispatcher, writer, p.Batches())
	judged, opinions := judge(ctx, dispatcher, writer, found, waivers)

	notices, err := store.Close()
	r, decisions := report.Make(report.Run{
		Commits: s.Change.Commits, InForce: s.InForce, PullRequest: opt.PullRequest, Files: p.Files(), Gaps: p.Gaps(),
		Findings: slices.Concat(own.Findings, judged), Delegations: slices.Concat(reviews, opinions),
		Waivers: waivers, GapsAccepted: opt.GapsAccepted, Notices: slices.Concat(own.Notices, notices, opt.Notices),
	})
	return Result{r, decisions}, err
}

// finding is a model's finding, with the diff that its review was given.
type finding struct {
	scorecard.Checked
	parts []*plan.Part
}

func review(ctx context.Context, d *dispatch.Dispatcher, writer task.Writer, batches []plan.Batch) (found []finding, done []report.Delegation) {
	calls := writer.Reviews(batches)
	for i, result := range d.Run(ctx, "reviews", calls) {
		personas := []string{batches[i].Persona.Name}
		done = append(done, report.Delegation{Result: result, Personas: personas, Files: calls[i].Files})
		for _, f := range result.Response.Findings {
			checked := writer.Workspace.Check(f)
			checked.Personas = personas
			found = append(found, finding{checked, batches[i].Parts})
		}
	}
	return found, done
}

// judge gets the second opinions. Personas that make the very same claim share one.
func judge(ctx context.Context, d *dispatch.Dispatcher, writer task.Writer, found []finding, waivers map[string]*scorecard.Waiver) (judged []scorecard.Checked, done []report.Delegation) {
	var calls []dispatch.Call
	var digests []string
	about, settings := map[string][]int{}, writer.InForce.Settings
	for i, f := range found {
		if judged = append(judged, f.Checked); settings.SecondOpinion && opinion.Wanted(f.Checked, settings.Gate()) && waivers[f.ID] == nil {
			call := writer.SecondOpinion(f.Checked, f.parts)
			digest := call.Task.Digest()
			if about[digest] = append(about[digest], i); len(about[digest]) == 1 {
				calls, digests = append(calls, call), append(digests, digest)
			}
		}
	}
	for n, result := range d.Run(ctx, "second opinions", calls) {
		first := found[about[digests[n]][0]]
		delegation := report.Delegation{Result: result, Files: []string{first.Path}, About: fmt.Sprintf("Second opinion on `%s`: ", first.ID)}
		for _, i := range about[digests[n]] {
			if delegation.Personas = append(delegation.Personas, found[i].Personas...); result.Opinion != nil && result.Response.Covered() {
				judged[i] = opinion.Apply(judged[i], result.Opinion, writer.Workspace)
			}
		}
		done = append(done, delegation)
	}
	return judged, done
}

// Ask delegates one request about the head, with the same personas, masking and sandbox as a review.
func Ask(ctx context.Context, s Subject, p *plan.Plan, request delegate.Request, opt Options) (delegate.Outcome, error) {
	w, err := workspace.New(ctx, workspace.Contents{Change: s.Change, Loaded: p.Loaded, Rules: s.Rules, Secrets: opt.Secrets, Named: task.Files(request)})
	if err != nil {
		return delegate.Outcome{}, err
	}
	t, err := task.Writer{InForce: s.InForce, Plan: p, Workspace: w}.Request(request, s.Change.Head)
	if err != nil {
		return delegate.Outcome{}, err
	}
	return opt.Runner.Session(w, s.Settings.Model, s.Settings.Effort).Run(ctx, t), nil
}
