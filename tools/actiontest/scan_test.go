//go:build act

package actiontest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

const nightly = `on: schedule
jobs:
  scan:
    runs-on: ubuntu-24.04
    steps:
      - run: cp -R "$CHECKOUT" shop
      - uses: council-action/council-action@v1.2.3
        with:
          working-directory: shop
          base-url: ${{ env.MODEL_URL }}
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          head: topic
`

func TestAFailedScansLedgerReachesTheNextNight(t *testing.T) {
	r := newRunner(t)
	r.release()
	night := func(want string) {
		t.Helper()
		run := r.run(nightly, "v1.2.3", rig.Job{Event: "schedule"}, nil)
		if run.Code == 0 || !strings.Contains(run.Log, want) {
			t.Fatalf("exit code %d. It should fail, and say %q:\n%s", run.Code, want, run.Log)
		}
	}
	night("This is a first scan")

	responses, _ := filepath.Glob(r.kept + "/council-responses-*")
	if len(responses) != 1 {
		t.Fatalf("the cache should hold one entry of responses: %v", responses)
	}
	rig.Must(t, os.RemoveAll(responses[0]))
	r.Model.Follow(standin.Reviewer())
	night("0 new, 1 open, 0 fixed")
}
