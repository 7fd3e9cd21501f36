package conductor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/store"
	"github.com/council-action/council-action/internal/text"
	"github.com/council-action/council-action/scorecard"
)

const maxCacheBytes = 64 << 20

// entry is a result as the cache and a shard's output both hold it.
type entry struct {
	result
	// Base and Head tie a shard's result to its change.
	Base string `json:"base,omitempty"`
	Head string `json:"head,omitempty"`
	// Named is what the model's commands named, and NamedDigest the state of those files then.
	Named       names  `json:"named,omitzero"`
	NamedDigest string `json:"named_digest,omitempty"`
}

// memory holds results beyond one process: in the cache for later runs, and in a shard's output for the collecting job.
type memory struct {
	plan  *Plan
	opt   Options
	index func() *pathIndex
	// cache is "" if reuse is off. collected is nil unless this run collects.
	cache     store.Dir[entry]
	collected map[string][]entry

	notices  []string
	failed   sync.Once
	shardErr error
}

func newMemory(ctx context.Context, p *Plan, opt Options) *memory {
	m := &memory{plan: p, opt: opt, index: sync.OnceValue(func() *pathIndex { return newPathIndex(p.head) })}
	if p.Settings.Collect != "" {
		m.collect(ctx, p.Settings.Collect)
	} else if err := m.openCache(ctx, p.Settings.CacheDir); err != nil {
		m.notices = append(m.notices, fmt.Sprintf("Reuse is off: %v. Set `cache-dir` to a folder outside the checkout.", err))
	}
	return m
}

func (m *memory) openCache(ctx context.Context, dir string) error {
	switch dir {
	case "none", "None", "NONE":
		return nil
	case "":
		caches, err := os.UserCacheDir()
		if err != nil {
			return err
		}
		dir = filepath.Join(caches, "council-action")
	}
	path, planted, err := m.plan.repo.Planted(ctx, dir)
	if err != nil {
		return err
	}
	if len(planted) > 0 {
		return fmt.Errorf("`%s` holds files that came from git", dir)
	}
	if os.Mkdir(path, 0o755) == nil { // it is ours alone, and may lie in the checkout
		_ = os.WriteFile(filepath.Join(path, ".gitignore"), []byte("*\n"), 0o644)
	}
	m.cache = store.Dir[entry](path)
	return nil
}

func (m *memory) collect(ctx context.Context, dir string) {
	path, planted, err := m.plan.repo.Planted(ctx, dir)
	if err != nil {
		m.collected, m.notices = map[string][]entry{}, append(m.notices, fmt.Sprintf("Nothing was collected: %v.", err))
		return
	}
	m.collected = store.Dir[entry](path).Gather(func(file string) bool {
		return slices.ContainsFunc(planted, func(p string) bool { return change.Within(file, p) })
	})
}

// key leaves out Codex's version, which a collecting job does not know. recall compares it.
func (m *memory) key(c *call) string {
	s := m.plan.Settings
	parts := []string{m.opt.Version, c.task.Digest(), s.BaseURL, s.Model, s.Effort}
	for _, file := range c.files {
		parts = append(parts, file, m.plan.head.Blob(file))
	}
	return text.Digest(parts...)
}

// recall gives c its result if it needs no delegation.
func (m *memory) recall(c *call) bool {
	if m.collected != nil {
		c.result = result{Withheld: scorecard.ShardMissing}
		for _, e := range m.collected[m.key(c)] {
			// A shard that was run again may have left two results.
			if e.Base == m.plan.Base && e.Head == m.plan.Commits.Files && e.worth() >= c.worth() {
				c.result = e.result
			}
		}
		return true
	}
	if m.cache == "" {
		return false
	}
	e, ok := m.cache.Get(m.key(c))
	if !ok || !e.Response.Covered() || e.Response.Metadata.CodexVersion != m.opt.Runner.CodexVersion() || e.NamedDigest != m.index().digest(e.Named) {
		return false
	}
	c.result = result{Outcome: e.Outcome, Reused: true}
	return true
}

// worth ranks results: one that lost no coverage, then any other, each by how much it found.
func (r result) worth() int {
	if r.Response.Covered() {
		return 1<<30 + len(r.Response.Findings)
	}
	return len(r.Response.Findings)
}

// keep saves a fresh result at once, so that a run which is killed has not paid for nothing.
func (m *memory) keep(c *call) {
	if m.cache == "" || !c.Response.Covered() || c.Trace == nil {
		return
	}
	named := m.index().named(c.Trace)
	if err := m.cache.Put(m.key(c), entry{result: c.result, Named: named, NamedDigest: m.index().digest(named)}); err != nil {
		m.failed.Do(func() { m.notices = append(m.notices, fmt.Sprintf("Responses could not be saved for reuse: %v.", err)) })
	}
}

// share saves any result of a shard, failures too.
func (m *memory) share(c *call) {
	if m.plan.Settings.Shards > 0 {
		e := entry{result: c.result, Base: m.plan.Base, Head: m.plan.Commits.Files}
		m.shardErr = errors.Join(m.shardErr, store.Dir[entry](m.opt.ShardDir).Put(m.key(c), e))
	}
}

func (m *memory) close() (notices []string, err error) {
	if m.cache != "" {
		m.cache.Prune(maxCacheBytes)
	}
	return m.notices, m.shardErr
}
