package dispatch

import (
	"fmt"
	"slices"

	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/review/plan"
)

// Role is the part that one job plays in a review. A review can be shared out among shards, whose results a last job collects.
// The zero Role does it all alone.
type Role struct {
	// shard counts from 1 up to shards.
	shard, shards int
	// collect is the folder of the shards' output.
	collect string
}

// RoleOf returns the role that the settings give this job.
func RoleOf(s policy.Settings) Role {
	return Role{shard: s.Shard, shards: s.Shards, collect: s.Collect}
}

// Alone reports whether no other job takes part. Only then can it go by credit: the collecting job has no key, and must plan as the shards did.
func (r Role) Alone() bool { return r == Role{} }

// Delegates reports whether the job may call a model.
func (r Role) Delegates() bool { return r.collect == "" }

// Rechecks reports whether the job asks about the ledger's findings, which only one shard does.
func (r Role) Rechecks() bool { return r.shard <= 1 }

// Concludes reports whether the job sees every result, and so has a verdict.
func (r Role) Concludes() bool { return r.shards == 0 }

// Own returns the batches that are this job's. A batch goes to the same shard on every push, so that each shard's cache stays useful.
func (r Role) Own(batches []plan.Batch) []plan.Batch {
	return slices.DeleteFunc(batches, func(b plan.Batch) bool { return r.shards > 0 && int(b.Hash()%uint32(r.shards)) != r.shard-1 })
}

// Handover is what a job says in place of a verdict.
func (r Role) Handover(responses int, folder string) string {
	return fmt.Sprintf("Shard %d/%d saved %d responses in %s. The run that collects them gives the verdict.", r.shard, r.shards, responses, folder)
}
