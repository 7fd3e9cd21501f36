package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
)

func partOf(path string, bytes int) *Part {
	return &Part{file: &change.File{Path: path}, bytes: bytes, index: 1, count: 1}
}

func TestRiskGoesByThePath(t *testing.T) {
	for path, want := range map[string]int{
		"src/auth/user.ts": 2, ".github/workflows/ci.yml": 2, "Billing.java": 2,
		"db/migrations/1.rb": 1, "infra/main.tf": 1, "api/list.go": 1,
		"src/colour.ts": 0, "latest.go": 0, "doctor.go": 0,
		"auth_test.go": -1, "docs/deploy.md": -1, "src/login.spec.ts": -1,
	} {
		if got := risk(path); got != want {
			t.Errorf("%s: got %d, want %d", path, got, want)
		}
	}
}

func TestTheRiskiestRunFirstAndAFilesPersonasTogether(t *testing.T) {
	var all []Batch
	for _, name := range []string{"one", "two"} {
		for _, files := range []string{"a_test.go", "b.go", "c.go d/auth.go", "e.go"} {
			batch := Batch{Persona: &policy.Persona{Name: name}}
			for file := range strings.FieldsSeq(files) {
				batch.Parts = append(batch.Parts, partOf(file, 1))
			}
			all = append(all, batch)
		}
	}
	var order []string
	for _, b := range byRisk(all) {
		order = append(order, b.Persona.Name+":"+Paths(b.Parts)[0])
	}
	if got := strings.Join(order, " "); got != "one:c.go two:c.go one:b.go two:b.go one:e.go two:e.go one:a_test.go two:a_test.go" {
		t.Errorf("got %s", got)
	}
}

func TestAContextWindowBoundsABatch(t *testing.T) {
	for window, want := range map[int]int{0: BatchBytes, 12_000: 9750, 32_000: 39_750, 200_000: BatchBytes} {
		if got := room(policy.Settings{ContextWindow: window}); got != want {
			t.Errorf("%d: got %d, want %d", window, got, want)
		}
	}
}

func TestWhereBatchesAreCut(t *testing.T) {
	piece := partOf("a/big", 10)
	piece.count = 2
	for name, c := range map[string]struct {
		parts []*Part
		want  string
	}{
		"what just fits stays together": {[]*Part{partOf("b/1", 50), partOf("a/1", 50)}, "[[a/1 b/1]]"},
		"a byte more is cut":            {[]*Part{partOf("b/1", 51), partOf("a/1", 50)}, "[[a/1] [b/1]]"},
		"a folder stays together":       {[]*Part{partOf("a/1", 40), partOf("b/1", 40), partOf("b/2", 40)}, "[[a/1] [b/1 b/2]]"},
		"a piece of a file goes alone":  {[]*Part{partOf("a/1", 10), piece}, "[[a/big] [a/1]]"},
	} {
		var got [][]string
		for _, b := range batches(nil, c.parts, 100) {
			got = append(got, Paths(b.Parts))
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestABatchHoldsAHundredFilesAtMost(t *testing.T) {
	for files, want := range map[int]int{100: 1, 101: 2} {
		var parts []*Part
		for n := range files {
			parts = append(parts, partOf(fmt.Sprint(n), 1))
		}
		if got := len(batches(nil, parts, BatchBytes)); got != want {
			t.Errorf("%d files: %d batches, want %d", files, got, want)
		}
	}
}
