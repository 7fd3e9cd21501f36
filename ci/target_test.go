package ci

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

func TestARunIsOnlyItsOwnPullRequests(t *testing.T) {
	t.Parallel()
	h := newHub(t)
	h.env["GITHUB_RUN_ID"] = fmt.Sprint(runID)
	_, client := h.connect()
	for number, want := range map[int]int64{standin.PullNumber: runID, 99: 0} {
		pull := strings.Replace(h.PullJSON(), fmt.Sprint(standin.PullNumber), fmt.Sprint(number), 1)
		e, err := h.event("pull_request", `"pull_request":`+pull).About(t.Context(), client, standin.PullNumber)
		rig.Must(t, err)
		equal(t, fmt.Sprint("the run on an event of ", number), e.OwnRun(), want)
	}
}
