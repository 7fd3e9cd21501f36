package store

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/rig"
)

func key(digit string) string { return strings.Repeat(digit, 64) }

func TestADamagedEntryIsAMiss(t *testing.T) {
	d := Dir[string](t.TempDir())
	rig.Must(t, d.Put(key("a"), "blocked"))
	whole, err := os.ReadFile(d.path(key("a")))
	rig.Must(t, err)
	for name, data := range map[string][]byte{key("a"): bytes.Replace(whole, []byte("blocked"), []byte("passing"), 1), key("b"): whole, key("c"): whole[:20]} {
		rig.Must(t, os.WriteFile(d.path(name), data, 0o644))
		if value, ok := d.Get(name); ok {
			t.Errorf("%.1s gave %q", name, value)
		}
	}
}

func TestAReaderNeverSeesHalfAWrite(t *testing.T) {
	d := Dir[string](t.TempDir())
	rig.Must(t, d.Put(key("a"), ""))
	var group sync.WaitGroup
	for _, letter := range []string{"x", "y", "z"} {
		group.Go(func() {
			for range 20 {
				if _, ok := d.Get(key("a")); !ok || d.Put(key("a"), strings.Repeat(letter, 100_000)) != nil {
					t.Error("a read or a write failed")
				}
			}
		})
	}
	group.Wait()
}

func TestPruneKeepsWhatWasUsedLastAndWhatIsNotOurs(t *testing.T) {
	d := Dir[string](t.TempDir())
	rig.Must(t, os.WriteFile(filepath.Join(string(d), "notes.json"), make([]byte, 9000), 0o644))
	for i, digit := range []string{"a", "b", "c"} {
		rig.Must(t, d.Put(key(digit), strings.Repeat("x", 1000)))
		rig.Must(t, os.Chtimes(d.path(key(digit)), time.Time{}, time.Unix(int64(1000+i), 0)))
	}
	d.Get(key("a"))
	d.Prune(2500)
	left := ""
	entries, _ := os.ReadDir(string(d))
	for _, entry := range entries {
		left += entry.Name()[:1]
	}
	if left != "acn" {
		t.Errorf("left: %s", left)
	}
}
