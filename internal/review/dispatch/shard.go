package dispatch

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/scorecard"
)

// shared is a result in a shard's output.
type shared struct {
	Result
	Change string `json:"change"`
}

// shardOutput is where one run of a shard leaves its results.
type shardOutput struct {
	dir            jsonFolder[shared]
	change, origin string
	err            error
}

func newShardOutput(cfg StoreConfig) *shardOutput {
	return &shardOutput{dir: jsonFolder[shared](cfg.ShardDir), change: cfg.Change, origin: rand.Text()}
}

func (o *shardOutput) put(key string, r Result) Result {
	r.Origin = o.origin
	o.err = errors.Join(o.err, o.dir.put(key, shared{r, o.change}))
	return r
}

// collection holds the shards' results for one change, by key.
type collection map[string][]Result

// collect never returns nil, so that a collecting job delegates nothing, whatever it finds.
func collect(ctx context.Context, cfg StoreConfig) (collection, error) {
	c := collection{}
	path, tracked, err := cfg.TrackedIn(ctx, cfg.Role.collect)
	if err != nil {
		return c, err
	}
	fromGit := func(file string) bool {
		return slices.ContainsFunc(tracked, func(t string) bool { return change.Within(file, t) })
	}
	for key, all := range jsonFolder[shared](path).gather(fromGit) {
		for _, s := range all {
			// The same output can lie in two places.
			if s.Change == cfg.Change && !slices.ContainsFunc(c[key], func(r Result) bool { return r.Origin == s.Origin }) {
				c[key] = append(c[key], s.Result)
			}
		}
	}
	return c, nil
}

// result returns the best of a call's results, with the others beside it: a shard that is run again must not roll a finding away.
func (c collection) result(key string, call Call) Result {
	all := slices.Clone(c[key])
	if len(all) == 0 {
		return Result{Withheld: scorecard.ShardMissing, Why: "No shard's output holds this delegation for this commit."}
	}
	for i := range all {
		all[i].Call = call
	}
	slices.SortStableFunc(all, func(a, b Result) int { return b.worth() - a.worth() })
	best := all[0]
	if !call.Task.Kind.AsksOpinion() {
		best.Others = all[1:]
	}
	return best
}

// worth ranks results: one that lost no coverage first, and among opinions the one that lets least through.
func (r Result) worth() (points int) {
	o := r.Answer()
	for _, good := range []bool{r.covered(), o != nil && o.Upheld, o != nil && (o.Introduced == nil || *o.Introduced), o != nil && o.Upheld == (o.Evidence != "")} {
		points *= 2
		if good {
			points++
		}
	}
	return points
}
