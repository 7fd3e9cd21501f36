package dispatch

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/plan"
)

func TestEachBatchHasOneShard(t *testing.T) {
	var batches []plan.Batch
	for n := range 60 {
		file := &change.File{Path: fmt.Sprint(n), New: change.Version{Lines: []string{"a"}}, Hunks: []change.Hunk{{{Op: change.Added, New: 1}}}}
		parts, _ := new(plan.Plan).Fit([]*change.File{file})
		batches = append(batches, plan.Batch{Persona: &policy.Persona{Name: "p"}, Parts: parts})
	}
	owners := map[*plan.Part]int{}
	for shard := 1; shard <= 3; shard++ {
		own := Role{shard: shard, shards: 3}.Own(slices.Clone(batches))
		if len(own) < 10 {
			t.Errorf("shard %d has only %d batches", shard, len(own))
		}
		for _, b := range own {
			owners[b.Parts[0]]++
		}
	}
	if len(owners) != len(batches) || slices.Max(slices.Collect(maps.Values(owners))) != 1 || len(Role{}.Own(batches)) != len(batches) {
		t.Errorf("owners by batch: %v", owners)
	}
}
