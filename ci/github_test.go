package ci

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
	"github.com/council-action/council-action/scorecard"
)

const (
	name      = "Council"
	findingID = "0123456789ab"
)

// hub is a stand-in for GitHub, with a pull request that adds a.ts.
type hub struct {
	*standin.GitHub
	t   *testing.T
	env map[string]string
	log strings.Builder
}

func newHub(t *testing.T) *hub {
	t.Helper()
	repo := rig.NewRepo(t)
	h := &hub{GitHub: standin.NewGitHub(filepath.Join(repo.Dir, ".git")), t: t}
	t.Cleanup(h.Close)
	h.Base, h.Head = repo.Commit(rig.Files{"README.md": "Hello.\n"}), repo.Commit(rig.Files{"a.ts": "one();\n"})
	h.env = map[string]string{
		"GITHUB_REPOSITORY": standin.Repository, "GITHUB_API_URL": h.URL + standin.APIPath, "GITHUB_GRAPHQL_URL": h.URL + "/api/graphql",
		"GITHUB_EVENT_PATH": filepath.Join(t.TempDir(), "event.json"),
	}
	return h
}

// connect is the start of a run.
func (h *hub) connect() (*Runner, *Client) {
	h.t.Helper()
	runner := NewRunner(func(key string) string { return h.env[key] }, &h.log)
	client, err := runner.Client(standin.Token)
	rig.Must(h.t, err)
	return runner, client
}

// event reads an event whose JSON has members.
func (h *hub) event(kind, members string) Event {
	h.t.Helper()
	h.env["GITHUB_EVENT_NAME"] = kind
	rig.Must(h.t, os.WriteFile(h.env["GITHUB_EVENT_PATH"], []byte("{"+members+"}"), 0o644))
	runner, _ := h.connect()
	e, err := runner.Event()
	rig.Must(h.t, err)
	return e
}

func (h *hub) commented(c *standin.Comment) Event {
	text, err := json.Marshal(c)
	rig.Must(h.t, err)
	if c.Path != "" {
		return h.event(reviewComment, fmt.Sprintf(`"action":"created","comment":%s,"pull_request":%s`, text, h.PullJSON()))
	}
	return h.event(issueComment, fmt.Sprintf(`"action":"created","comment":%s,"issue":{"number":%d,"pull_request":{}}`, text, standin.PullNumber))
}

func (h *hub) start(target Target) *Publisher {
	runner, client := h.connect()
	target.Name = name
	target.Head = cmp.Or(target.Head, h.Head)
	if target.Queued == 0 {
		target.PullRequest = standin.PullNumber
	}
	return runner.Start(h.t.Context(), client, target)
}

func (h *hub) discussion() *Discussion {
	_, client := h.connect()
	return client.discussion(h.t.Context(), PullRequest{Number: standin.PullNumber}, name)
}

// report has a blocker on a.ts for each status.
func (h *hub) report(statuses ...scorecard.Status) *scorecard.Report {
	r := &scorecard.Report{
		Verdict: scorecard.Pass, Gate: scorecard.Gate{FailOn: scorecard.Blocker}, Base: h.Base, Head: h.Head,
		PullRequest: &scorecard.PullRequest{Number: standin.PullNumber, Head: h.Head}, Usage: scorecard.Usage{Delegations: 1},
	}
	for _, status := range statuses {
		r.Findings = append(r.Findings, scorecard.Checked{
			ID: findingID, Status: status, Personas: []string{"code-reviewer"}, InDiff: true,
			Location: scorecard.Location{Path: "a.ts", StartLine: 1, EndLine: 1},
			Finding:  scorecard.Finding{Severity: scorecard.Blocker, Claim: "It is wrong.", Evidence: "one();"},
		})
		if status == scorecard.Open {
			r.Verdict = scorecard.Blocked
		}
	}
	return r
}

// blocked publishes a blocker with its thread, and the ledger "1.first".
func (h *hub) blocked() *hub {
	h.start(Target{Inline: true}).publish(h.t.Context(), h.report(scorecard.Open), store("1.first"))
	return h
}

// publish does as a review does, with the ledger that next returns.
func (p *Publisher) publish(ctx context.Context, r *scorecard.Report, next func(Stored) string) {
	p.Summarise(ctx, r, func(now Stored) (string, *scorecard.Report) { return next(now), r })
	p.Complete(ctx, r)
}

func store(ledger string) func(Stored) string { return func(Stored) string { return ledger } }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.2000s", part, text)
		}
	}
}
