package dispatch

import (
	"context"
	"fmt"
	"sync"

	"github.com/council-action/council-action/internal/secrets/seal"
	"github.com/council-action/council-action/internal/text"
)

// Tree is the files that a model can read.
type Tree interface {
	Paths() []string
	// Blob identifies a file's content.
	Blob(path string) string
}

// TrackedIn returns the real path of a folder, and the files in it that came from git.
type TrackedIn func(ctx context.Context, folder string) (path string, tracked []string, err error)

// StoreConfig says where results are kept, and what they must match to be used.
type StoreConfig struct {
	Role Role
	// CacheDir is the setting, and Reuses says that it allows a cache.
	CacheDir  string
	Reuses    bool
	TrackedIn TrackedIn
	// Change identifies the commits, which a shard's result is tied to.
	Change string
	Head   Tree
	// Base holds the blob of each changed file as it was, and ChangeList the text of changed.txt.
	Base       map[string]string
	ChangeList string
	// CodexVersion is asked only when there is a result to compare it with.
	CodexVersion func() string
	Key          seal.Key
	// Epoch changes when a person orders a new review, and Fixes, by file, when a recheck shows a finding fixed. Either ends reuse.
	Epoch string
	Fixes map[string]string
	// ShardDir is where a shard saves its results.
	ShardDir string
}

// Store holds results beyond one process: in the cache for later runs, and in a shard's output for the collecting job.
type Store struct {
	cfg StoreConfig
	// cache is nil if reuse is off, shard unless this run is one, and collected unless it collects.
	cache     *responseCache
	shard     *shardOutput
	collected collection

	notices []string
	failed  sync.Once
}

// OpenStore never fails: a folder that cannot be used is a notice from Close.
func OpenStore(ctx context.Context, cfg StoreConfig) *Store {
	s := &Store{cfg: cfg}
	var err error
	switch {
	case cfg.Role.collect != "":
		s.collected, err = collect(ctx, cfg)
		if err != nil {
			s.notices = append(s.notices, fmt.Sprintf("Nothing was collected: %v.", err))
		}
	case cfg.Reuses:
		s.cache, err = openCache(ctx, cfg)
		if err != nil {
			s.notices = append(s.notices, fmt.Sprintf("Reuse is off: %v. Set `cache-dir` to a folder outside the checkout.", err))
		}
	}
	if cfg.Role.shards > 0 {
		s.shard = newShardOutput(cfg)
	}
	return s
}

func (s *Store) cacheKey(c Call) string {
	parts := []string{c.Fingerprint, s.cfg.Epoch}
	for _, file := range c.Files {
		parts = append(parts, s.cfg.Fixes[file])
	}
	return text.Digest(parts...)
}

// recall returns the result of a call that needs no delegation.
func (s *Store) recall(c Call) (Result, bool) {
	switch {
	case s.collected != nil:
		return s.collected.result(c.Fingerprint, c), true
	case s.cache != nil:
		return s.cache.get(s.cacheKey(c))
	default:
		return Result{}, false
	}
}

// keep saves a fresh result at once, so that a run which is killed has not paid for nothing.
func (s *Store) keep(r Result) {
	if s.cache == nil || !r.covered() || r.Trace == nil {
		return
	}
	if err := s.cache.put(s.cacheKey(r.Call), r); err != nil {
		s.failed.Do(func() { s.notices = append(s.notices, fmt.Sprintf("Responses could not be saved for reuse: %v.", err)) })
	}
}

// share saves any result of a shard, failures too, and returns it as the collecting job will see it.
func (s *Store) share(r Result) Result {
	if s.shard == nil {
		return r
	}
	return s.shard.put(r.Call.Fingerprint, r)
}

// Close returns what a reader should know of the folders. It fails if a shard could not save its results.
func (s *Store) Close() (notices []string, err error) {
	if s.cache != nil {
		s.cache.dir.prune(maxCacheBytes)
	}
	if s.shard != nil {
		err = s.shard.err
	}
	return s.notices, err
}
