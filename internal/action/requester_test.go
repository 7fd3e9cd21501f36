package action

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/council-action/council-action/ci"
	"github.com/council-action/council-action/internal/testkit/rig"
)

func TestTheRequesterIsThePullRequestsAuthorOrElseTheActor(t *testing.T) {
	payload := filepath.Join(t.TempDir(), "event.json")
	rig.Must(t, os.WriteFile(payload, []byte(`{"pull_request":{"number":1,"user":{"login":"ada"},"base":{"sha":"a"},"head":{"sha":"b"}}}`), 0o600))
	t.Setenv("GITHUB_EVENT_PATH", payload)
	t.Setenv("GITHUB_API_URL", "http://127.0.0.1:1")
	t.Setenv("GITHUB_REPOSITORY", "acme/shop")
	t.Setenv("GITHUB_ACTOR", "bo")
	event := func(name string) ci.Event {
		t.Setenv("GITHUB_EVENT_NAME", name)
		e, err := ci.NewRunner(os.Getenv, io.Discard).Event()
		rig.Must(t, err)
		return e
	}
	for _, c := range []struct {
		event      ci.Event
		discussion *ci.Discussion
		want       string
	}{
		{event("pull_request"), nil, "ada"},
		{ci.Event{Name: "merge_group"}, &ci.Discussion{PullRequest: event("pull_request").PullRequest}, "ada"},
		{event("push"), nil, "bo"},
	} {
		j := &reviewJob{job: &job{event: c.event}, comments: func() *ci.Discussion { return c.discussion }}
		if repository, author := j.requester(); repository != "acme/shop" || author != c.want {
			t.Errorf("%s: got %s in %s", c.event.Name, author, repository)
		}
	}
}
