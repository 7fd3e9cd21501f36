package review

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"testing"

	"github.com/council-action/council-action/delegate"
	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/plan"
	"github.com/council-action/council-action/internal/testkit/rig"
)

// Prose has no delegation whose gap would show the cancellation.
func TestACancelledCredentialSearchGivesNoVerdict(t *testing.T) {
	r := rig.NewRepo(t)
	base, head := r.Commit(nil), r.Commit(rig.Files{"notes.md": fmt.Sprintf("ghp_%.18x\n", sha256.Sum256(nil))})
	repo, err := change.Open(t.Context(), r.Dir)
	rig.Must(t, err)
	defer repo.Close()
	subject, err := Read(t.Context(), repo, change.Commits{Base: base, Head: head, Tree: head, Policy: base}, policy.Request{Given: policy.Values{"cache-dir": "none"}})
	rig.Must(t, err)
	p, err := plan.New(t.Context(), subject.Change, subject.InForce, plan.Options{})
	rig.Must(t, err)
	runner, err := delegate.NewRunner(t.Context(), delegate.Config{BaseURL: "http://127.0.0.1:1"})
	rig.Must(t, err)
	defer runner.Close()

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result, err := Run(ctx, subject, p, Options{Runner: runner}); !errors.Is(err, context.Canceled) {
		t.Errorf("got the report %v, and the error %v", result.Report, err)
	}
}
