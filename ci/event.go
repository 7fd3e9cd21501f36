package ci

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// Event is what started the workflow. It is decoded into our own types, because
// go-github v60 fails on a repository that has a multi-select custom property.
type Event struct {
	Name string
	// Head is the commit that the event is about: never a pull request's test merge commit.
	Head string
	// Base is the merge group's base, or a push's before. It is empty if there is none.
	Base string
	// SHA is the commit that the workflow runs on, and Ref its ref.
	SHA, Ref      string
	DefaultBranch string
	// PullRequest is set for the pull request events.
	PullRequest *PullRequest
	// Queued is the number of the pull request that a merge group is for.
	Queued int

	actor, sender string
	// action and before are those of a pull request event.
	action, before string
	run            int64
	// commanded says that the event is a comment whose job reviews the pull request, since its own runs cannot.
	commanded bool
	// closed says that the pull request was closed before this event.
	closed bool
	// comment is nil unless one has just been written on an open pull request.
	comment *written
}

// PullRequest is a pull request at one moment.
type PullRequest struct {
	Number int
	// Base is the tip of its target branch, not the merge base.
	Base, Head string
	// branch is the name of its target branch.
	branch      string
	fork        bool
	author      string
	description string
}

// Description returns its title and text, which its author wrote.
func (p *PullRequest) Description() string { return p.description }

type pullJSON struct {
	Number             int
	State, Title, Body string
	User               struct{ Login string }
	Base, Head         struct {
		SHA, Ref string
		Repo     struct {
			FullName string `json:"full_name"`
		}
	}
}

func (p pullJSON) pullRequest() *PullRequest {
	return &PullRequest{
		Number: p.Number, Base: p.Base.SHA, Head: p.Head.SHA, branch: p.Base.Ref,
		fork: p.Head.Repo.FullName != p.Base.Repo.FullName, author: p.User.Login, description: strings.TrimSpace(p.Title + "\n\n" + p.Body),
	}
}

type payload struct {
	Action  string
	Sender  struct{ Login string }
	Comment *comment
	Review  *reviewJSON
	Changes struct{ Body *struct{ From string } }
	Issue   struct {
		Number      int
		State       string
		PullRequest *struct{} `json:"pull_request"`
	}
	Before, After string
	Repository    struct {
		DefaultBranch string `json:"default_branch"`
	}
	PullRequest *pullJSON `json:"pull_request"`
	MergeGroup  struct {
		Base string `json:"base_sha"`
		Head string `json:"head_sha"`
		Ref  string `json:"head_ref"`
	} `json:"merge_group"`
}

// The events of a comment on a pull request or an issue, of one on a diff, and of a review.
const (
	issueComment  = "issue_comment"
	reviewComment = "pull_request_review_comment"
	pullReview    = "pull_request_review"
)

var queueRef = regexp.MustCompile(`/pr-(\d+)-[0-9a-f]+$`)

// Event reads the event.
func (r *Runner) Event() (Event, error) {
	for _, name := range []string{"GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY", "GITHUB_API_URL"} {
		if r.getenv(name) == "" {
			return Event{}, fmt.Errorf("%s is not set: `action` is for a GitHub workflow, and `review` for a laptop", name)
		}
	}
	var p payload
	data, err := os.ReadFile(r.getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	if err != nil {
		return Event{}, fmt.Errorf("reading the event: %w", err)
	}
	e := Event{
		Name: r.getenv("GITHUB_EVENT_NAME"), Head: r.getenv("GITHUB_SHA"), SHA: r.getenv("GITHUB_SHA"), Ref: r.getenv("GITHUB_REF"),
		DefaultBranch: p.Repository.DefaultBranch, actor: r.getenv("GITHUB_ACTOR"), sender: p.Sender.Login,
	}
	switch e.Name {
	case "pull_request", "pull_request_target":
		if p.PullRequest == nil || p.PullRequest.Head.SHA == "" || p.PullRequest.Base.SHA == "" {
			return Event{}, fmt.Errorf("the %s event holds no pull request", e.Name)
		}
		e.PullRequest = p.PullRequest.pullRequest()
		e.Head, e.closed = e.PullRequest.Head, p.PullRequest.State == "closed" && p.Action != "closed"
		e.action, e.before = p.Action, p.Before
		e.run, _ = strconv.ParseInt(r.getenv("GITHUB_RUN_ID"), 10, 64)
	case issueComment, reviewComment, pullReview:
		e.comment = p.written(e.Name)
	case "merge_group":
		e.Base = p.MergeGroup.Base
		e.Head = p.MergeGroup.Head
		if e.Base == "" || e.Head == "" {
			return Event{}, fmt.Errorf("the %s event holds no merge group", e.Name)
		}
		if m := queueRef.FindStringSubmatch(p.MergeGroup.Ref); m != nil {
			e.Queued, _ = strconv.Atoi(m[1])
		}
	case "push":
		if strings.Trim(p.Before, "0") != "" {
			e.Base = p.Before
		}
		if strings.Trim(p.After, "0") != "" {
			e.Head = p.After
		} else {
			e.Base = e.Head // a branch was deleted, which changes no file
		}
	}
	return e, nil
}

// OwnRun returns the id of this workflow run if its job is the pull request's own, and so the one to run again after a waiver. Otherwise it is 0.
func (e Event) OwnRun() int64 { return e.run }
