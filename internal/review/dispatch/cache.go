package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/council-action/council-action/delegate"
)

const maxCacheBytes = 64 << 20

// responseCache holds the outcomes that lost no coverage.
type responseCache struct {
	cfg   StoreConfig
	dir   jsonFolder[sealed]
	index func() *pathIndex
}

// sealed is a cached value. Any job of a branch can write that branch's cache, but only ours has the model's key.
type sealed struct {
	Seal   string          `json:"seal,omitempty"`
	Cached json.RawMessage `json:"cached"`
}

type cached struct {
	delegate.Outcome
	// Read is what the model's commands named, and ReadDigest the state of those files then.
	Read       readSet `json:"named,omitzero"`
	ReadDigest string  `json:"named_digest,omitempty"`
}

// CacheFolder returns the real path of cache-dir. What came from git is the change's, so it fails if that lies there.
func CacheFolder(ctx context.Context, cacheDir string, trackedIn TrackedIn) (string, error) {
	if cacheDir == "" {
		caches, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		cacheDir = filepath.Join(caches, "council-action")
	}
	path, tracked, err := trackedIn(ctx, cacheDir)
	if err != nil {
		return "", err
	}
	if len(tracked) > 0 {
		return "", fmt.Errorf("`%s` holds files that came from git", cacheDir)
	}
	if os.Mkdir(path, 0o755) == nil { // it is ours alone, and may lie in the checkout
		_ = os.WriteFile(filepath.Join(path, ".gitignore"), []byte("*\n"), 0o644)
	}
	return path, nil
}

func openCache(ctx context.Context, cfg StoreConfig) (*responseCache, error) {
	path, err := CacheFolder(ctx, cfg.CacheDir, cfg.TrackedIn)
	if err != nil {
		return nil, err
	}
	return &responseCache{cfg, jsonFolder[sealed](path), sync.OnceValue(func() *pathIndex { return newPathIndex(cfg) })}, nil
}

func (c *responseCache) get(key string) (Result, bool) {
	var e cached
	s, ok := c.dir.get(key)
	if !ok || c.cfg.Key.Exists() && !c.cfg.Key.Sealed(s.Seal, key, string(s.Cached)) || json.Unmarshal(s.Cached, &e) != nil {
		return Result{}, false
	}
	if !e.Response.Covered() || e.Response.Metadata.CodexVersion != c.cfg.CodexVersion() || e.ReadDigest != "" && e.ReadDigest != c.index().digest(e.Read) {
		return Result{}, false
	}
	return Result{Outcome: e.Outcome, Reused: true}, true
}

func (c *responseCache) put(key string, r Result) error {
	e := cached{Outcome: r.Outcome}
	if len(r.Trace.Commands) > 0 {
		e.Read = c.index().named(r.Trace)
		e.ReadDigest = c.index().digest(e.Read)
	}
	raw, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return c.dir.put(key, sealed{c.cfg.Key.Seal(key, string(raw)), raw})
}
