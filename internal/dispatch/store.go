package dispatch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/store"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const maxCacheBytes = 64 << 20

// Tree is the reviewed files.
type Tree interface {
	Paths() []string
	Blob(path string) string
}

// StoreConfig says where results are kept, and what they must match to be used.
type StoreConfig struct {
	Change   *change.Change
	Settings policy.Settings
	// Version is ours. CodexVersion is asked only when there is a result to compare it with.
	Version      string
	CodexVersion func() string
	// ShardDir is where a shard saves its results.
	ShardDir string
}

// entry is a result as the cache and a shard's output both hold it.
type entry struct {
	Result
	// Base and Head tie a shard's result to its change.
	Base string `json:"base,omitempty"`
	Head string `json:"head,omitempty"`
	// Named is what the model's commands named, and NamedDigest the state of those files then.
	Named       mentions `json:"named,omitzero"`
	NamedDigest string   `json:"named_digest,omitempty"`
}

// Store holds results beyond one process: in the cache for later runs, and in a shard's output for the collecting job.
type Store struct {
	StoreConfig
	index func() *pathIndex
	// cache is "" if reuse is off. collected is nil unless this run collects.
	cache     store.Dir[entry]
	collected map[string][]entry

	notices  []string
	failed   sync.Once
	shardErr error
}

// OpenStore never fails: a folder that cannot be used is a notice from Close.
func OpenStore(ctx context.Context, cfg StoreConfig) *Store {
	s := &Store{StoreConfig: cfg, index: sync.OnceValue(func() *pathIndex { return newPathIndex(cfg.Change.Head) })}
	if cfg.Settings.Collect != "" {
		s.collect(ctx, cfg.Settings.Collect)
	} else if err := s.openCache(ctx, cfg.Settings.CacheDir); err != nil {
		s.notices = append(s.notices, fmt.Sprintf("Reuse is off: %v. Set `cache-dir` to a folder outside the checkout.", err))
	}
	return s
}

func (s *Store) openCache(ctx context.Context, dir string) error {
	if !s.Settings.Reuses() {
		return nil
	}
	if dir == "" {
		caches, err := os.UserCacheDir()
		if err != nil {
			return err
		}
		dir = filepath.Join(caches, "council-action")
	}
	path, tracked, err := s.Change.Repo.TrackedIn(ctx, dir)
	if err != nil {
		return err
	}
	if len(tracked) > 0 {
		return fmt.Errorf("`%s` holds files that came from git", dir)
	}
	if os.Mkdir(path, 0o755) == nil { // it is ours alone, and may lie in the checkout
		_ = os.WriteFile(filepath.Join(path, ".gitignore"), []byte("*\n"), 0o644)
	}
	s.cache = store.Dir[entry](path)
	return nil
}

func (s *Store) collect(ctx context.Context, dir string) {
	path, tracked, err := s.Change.Repo.TrackedIn(ctx, dir)
	if err != nil {
		s.collected, s.notices = map[string][]entry{}, append(s.notices, fmt.Sprintf("Nothing was collected: %v.", err))
		return
	}
	s.collected = store.Dir[entry](path).Gather(func(file string) bool {
		return slices.ContainsFunc(tracked, func(p string) bool { return change.Within(file, p) })
	})
}

// key leaves out Codex's version, which a collecting job does not know. recall compares it.
func (s *Store) key(c Call) string {
	parts := []string{s.Version, c.Task.Digest(), s.Settings.BaseURL, s.Settings.Model, s.Settings.Effort}
	for _, file := range c.Files {
		parts = append(parts, file, s.Change.Head.Blob(file))
	}
	return text.Digest(parts...)
}

// recall returns the result of a call that needs no delegation.
func (s *Store) recall(c Call) (Result, bool) {
	if s.collected != nil {
		r := Result{Withheld: scorecard.ShardMissing}
		for _, e := range s.collected[s.key(c)] {
			// A shard that was run again may have left two results.
			if e.Base == s.Change.Commits.Base && e.Head == s.Change.Commits.Tree && e.worth() >= r.worth() {
				r = e.Result
			}
		}
		return r, true
	}
	if s.cache == "" {
		return Result{}, false
	}
	e, ok := s.cache.Get(s.key(c))
	if !ok || !e.Response.Covered() || e.Response.Metadata.CodexVersion != s.CodexVersion() || e.NamedDigest != s.index().digest(e.Named) {
		return Result{}, false
	}
	return Result{Outcome: e.Outcome, Reused: true}, true
}

// worth ranks results: one that lost no coverage, then any other, each by how much it found.
func (r Result) worth() int {
	if r.Response.Covered() {
		return 1<<30 + len(r.Response.Findings)
	}
	return len(r.Response.Findings)
}

// keep saves a fresh result at once, so that a run which is killed has not paid for nothing.
func (s *Store) keep(c Call, r Result) {
	if s.cache == "" || !r.Response.Covered() || r.Trace == nil {
		return
	}
	named := s.index().named(r.Trace)
	if err := s.cache.Put(s.key(c), entry{Result: r, Named: named, NamedDigest: s.index().digest(named)}); err != nil {
		s.failed.Do(func() { s.notices = append(s.notices, fmt.Sprintf("Responses could not be saved for reuse: %v.", err)) })
	}
}

// share saves any result of a shard, failures too.
func (s *Store) share(c Call, r Result) {
	if s.Settings.Shards > 0 {
		e := entry{Result: r, Base: s.Change.Commits.Base, Head: s.Change.Commits.Tree}
		s.shardErr = errors.Join(s.shardErr, store.Dir[entry](s.ShardDir).Put(s.key(c), e))
	}
}

// Close returns what a reader should know of the folders. It fails if a shard could not save its results.
func (s *Store) Close() (notices []string, err error) {
	if s.cache != "" {
		s.cache.Prune(maxCacheBytes)
	}
	return s.notices, s.shardErr
}
