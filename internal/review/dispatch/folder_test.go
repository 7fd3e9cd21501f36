package dispatch

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
)

func key(digit string) string { return strings.Repeat(digit, 64) }

func TestADamagedEntryIsAMiss(t *testing.T) {
	d := jsonFolder[string](t.TempDir())
	rig.Must(t, d.put(key("a"), "blocked"))
	whole, err := os.ReadFile(d.path(key("a")))
	rig.Must(t, err)
	for name, data := range map[string][]byte{key("a"): bytes.Replace(whole, []byte("blocked"), []byte("passing"), 1), key("b"): whole, key("c"): whole[:20]} {
		rig.Must(t, os.WriteFile(d.path(name), data, 0o644))
		if value, ok := d.get(name); ok {
			t.Errorf("%.1s gave %q", name, value)
		}
	}
}

func TestAReaderNeverSeesHalfAWrite(t *testing.T) {
	d := jsonFolder[string](t.TempDir())
	rig.Must(t, d.put(key("a"), ""))
	var group sync.WaitGroup
	for _, letter := range []string{"x", "y", "z"} {
		group.Go(func() {
			for range 20 {
				if _, ok := d.get(key("a")); !ok || d.put(key("a"), strings.Repeat(letter, 100_000)) != nil {
					t.Error("a read or a write failed")
				}
			}
		})
	}
	group.Wait()
}

func TestPruneKeepsWhatWasUsedLastAndWhatIsNotOurs(t *testing.T) {
	d := jsonFolder[string](t.TempDir())
	rig.Must(t, os.WriteFile(filepath.Join(string(d), "notes.json"), make([]byte, 9000), 0o644))
	for i, digit := range []string{"a", "b", "c"} {
		rig.Must(t, d.put(key(digit), strings.Repeat("x", 1000)))
		rig.Must(t, os.Chtimes(d.path(key(digit)), time.Time{}, time.Unix(int64(1000+i), 0)))
	}
	d.get(key("a"))
	d.prune(2500)
	left := ""
	entries, _ := os.ReadDir(string(d))
	for _, entry := range entries {
		left += entry.Name()[:1]
	}
	if left != "acn" {
		t.Errorf("left: %s", left)
	}
}

func TestOnlyARegularFileWithinTheLimitIsRead(t *testing.T) {
	elsewhere := jsonFolder[string](t.TempDir())
	rig.Must(t, elsewhere.put(key("a"), "value"))
	whole, err := os.ReadFile(elsewhere.path(key("a")))
	rig.Must(t, err)
	padded := func(size int) func(string) error {
		return func(path string) error {
			return os.WriteFile(path, append(bytes.Repeat([]byte(" "), size-len(whole)), whole...), 0o644)
		}
	}
	for name, c := range map[string]struct {
		create func(path string) error
		read   bool
	}{
		"at the limit":   {padded(maxEntryBytes), true},
		"past the limit": {padded(maxEntryBytes + 1), false},
		"a link":         {func(path string) error { return os.Symlink(elsewhere.path(key("a")), path) }, false},
		"a pipe":         {func(path string) error { return syscall.Mkfifo(path, 0o644) }, false},
		"a folder":       {func(path string) error { return os.Mkdir(path, 0o755) }, false},
	} {
		d := jsonFolder[string](t.TempDir())
		rig.Must(t, c.create(d.path(key("a"))))
		_, got := d.get(key("a"))
		gathered := len(d.gather(func(string) bool { return false })) == 1
		if got != c.read || gathered != c.read {
			t.Errorf("%s: got %v, gathered %v", name, got, gathered)
		}
	}
}

func TestAValueThatCouldNotBeReadBackIsRefused(t *testing.T) {
	err := jsonFolder[string](t.TempDir()).put(key("a"), strings.Repeat("x", maxEntryBytes))
	if err == nil || !strings.Contains(err.Error(), "32 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestAnEntryPastTheLimitCrowdsOutNoOther(t *testing.T) {
	d := jsonFolder[string](t.TempDir())
	rig.Must(t, d.put(key("a"), "value"))
	rig.Must(t, os.Chtimes(d.path(key("a")), time.Time{}, time.Unix(1000, 0)))
	rig.Must(t, d.put(key("b"), ""))
	rig.Must(t, os.Truncate(d.path(key("b")), 4*maxEntryBytes))
	d.prune(2 * maxEntryBytes)
	_, kept := d.get(key("a"))
	if _, err := os.Stat(d.path(key("b"))); !kept || err == nil {
		t.Errorf("the small one was kept: %v; the large one: %v", kept, err)
	}
}
