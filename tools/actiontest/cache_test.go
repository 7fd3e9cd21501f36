//go:build act

package actiontest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
	"github.com/council-action/council-action/internal/testkit/standin"
)

func TestAnOutsidersRunRestoresNothingFromTheCache(t *testing.T) {
	r := newRunner(t)
	goCaches := rig.Vars{"GOCACHE": output(t, "go", "env", "GOCACHE"), "GOMODCACHE": output(t, "go", "env", "GOMODCACHE")}
	r.wantBlocked(r.act("main", goCaches))
	entries, _ := filepath.Glob(r.kept + "/*")
	builds, _ := filepath.Glob(r.kept + "/council-action-*/council-action")
	if len(entries) != 2 || len(builds) != 1 {
		t.Fatalf("the cache should hold a build and responses: %v", entries)
	}
	// A run that restored this would pass without a review.
	rig.Must(t, os.WriteFile(builds[0], []byte("#!/bin/sh\nexit 0\n"), 0o755))

	own := r.GitHub.PullJSON()
	base, head, _ := strings.Cut(own, `"head":`)
	for name, pull := range map[string]string{
		"a fork":     base + `"head":` + strings.Replace(head, standin.Repository, "fork/shop", 1),
		"Dependabot": strings.Replace(own, `"login":"author"`, `"login":"dependabot[bot]"`, 1),
	} {
		r.GitHub.Comments = nil // the ledger would spare this run its review
		r.Model.Take()
		r.wantBlocked(r.run(fmt.Sprintf(workflow, "main"), "main", rig.Job{Payload: `"pull_request":` + pull}, goCaches))
		if len(r.Model.Take()) == 0 {
			t.Errorf("%s: the cached responses were used", name)
		}
		if now, _ := filepath.Glob(r.kept + "/*"); len(now) != len(entries) {
			t.Errorf("%s: the cache now holds %v", name, now)
		}
	}
}
