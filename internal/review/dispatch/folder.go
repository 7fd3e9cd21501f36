package dispatch

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

// maxEntryBytes is far above any real value. Others can write the folder, so it bounds what a read takes.
const maxEntryBytes = 32 << 20

// jsonFolder keeps values of type T, one file for each key, which is a SHA-256 digest in hex.
// Writes are atomic, so runs can share a folder, and a damaged file reads as absent.
type jsonFolder[T any] string

var entryName = regexp.MustCompile(`^[0-9a-f]{64}\.json$`)

type entry struct {
	// Checksum covers the key too, so that a file is worthless under another name.
	Checksum string          `json:"checksum"`
	Value    json.RawMessage `json:"value"`
}

func checksum(key string, value []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(append([]byte(key), value...)))
}

func (d jsonFolder[T]) path(key string) string { return filepath.Join(string(d), key+".json") }

// put stores a value, or fails if get would find it too large.
func (d jsonFolder[T]) put(key string, value T) error {
	raw, err := json.Marshal(value)
	if err != nil {
		return err
	}
	data, err := json.Marshal(entry{checksum(key, raw), raw})
	if err != nil {
		return err
	}
	if len(data) > maxEntryBytes {
		return fmt.Errorf("a value of %d bytes is over the limit of %d MiB", len(data), maxEntryBytes>>20)
	}
	if err := os.MkdirAll(string(d), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(d.path(key), data, 0o644, renameio.WithTempDir(string(d)))
}

// get returns a value, and marks it as recently used.
func (d jsonFolder[T]) get(key string) (value T, ok bool) {
	data, err := readEntry(d.path(key))
	var e entry
	if err != nil || json.Unmarshal(data, &e) != nil || e.Checksum != checksum(key, e.Value) || json.Unmarshal(e.Value, &value) != nil {
		return value, false
	}
	_ = os.Chtimes(d.path(key), time.Time{}, time.Now()) // at worst it is pruned early
	return value, true
}

// readEntry follows no link, and does not wait for a pipe's writer.
func readEntry(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !readable(info) {
		return nil, fs.ErrInvalid
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

func readable(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Size() <= maxEntryBytes }

// prune removes the least recently used values until the rest fit in limit bytes. It leaves other files alone.
func (d jsonFolder[T]) prune(limit int64) {
	files, _ := os.ReadDir(string(d)) // no folder, nothing to prune
	var entries []fs.FileInfo
	for _, file := range files {
		if info, err := file.Info(); err == nil && entryName.MatchString(file.Name()) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range entries {
		if readable(info) { // what cannot be read must not crowd out what can
			limit -= info.Size()
		}
		if limit < 0 || !readable(info) {
			_ = os.Remove(filepath.Join(string(d), info.Name())) // another run may have been first
		}
	}
}

// gather returns the values anywhere below d, by key. It follows no link, and passes over what skip names.
func (d jsonFolder[T]) gather(skip func(path string) bool) map[string][]T {
	values := map[string][]T{}
	_ = filepath.WalkDir(string(d), func(path string, file fs.DirEntry, err error) error {
		if err == nil && file.Type().IsRegular() && entryName.MatchString(file.Name()) && !skip(path) {
			key := strings.TrimSuffix(file.Name(), ".json")
			if value, ok := jsonFolder[T](filepath.Dir(path)).get(key); ok {
				values[key] = append(values[key], value)
			}
		}
		return nil // what cannot be read is absent
	})
	return values
}
