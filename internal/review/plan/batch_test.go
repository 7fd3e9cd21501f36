package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
)

func TestOneFileLeavesTheOtherBatchesAlone(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	newPart := func(n int) *Part {
		path := fmt.Sprintf("%s%d.go", []string{"", "a/", "a/b/", "c/", fmt.Sprint("d", n%20, "/")}[rng.IntN(5)], n)
		return &Part{file: &change.File{Path: path}, bytes: 1 + rng.IntN(9000), count: 1}
	}
	names := func(parts []*Part) (all []string) {
		count := 0
		for _, b := range batches(nil, parts, BatchBytes) {
			count += len(b.Parts)
			if size(b.Parts) > BatchBytes {
				t.Fatalf("a batch of %d bytes", size(b.Parts))
			}
			all = append(all, strings.Join(Paths(b.Parts), " "))
		}
		if count != len(parts) {
			t.Fatalf("%d of %d files are in a batch", count, len(parts))
		}
		return all
	}
	for range 200 {
		parts := make([]*Part, 300)
		for i := range parts {
			parts[i] = newPart(i)
		}
		before := names(parts)
		// A full batch is cut in a few pieces at worst, out of some fifty.
		if fresh := slices.DeleteFunc(names(append(parts, newPart(999))), func(b string) bool { return slices.Contains(before, b) }); len(fresh) > 4 {
			t.Fatalf("one more file changed %d batches", len(fresh))
		}
	}
}
