package change_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/testkit/rig"
)

func loaded(t *testing.T, base, head rig.Files) *change.Change {
	t.Helper()
	checkout := rig.NewRepo(t)
	from, to := checkout.Commit(base), checkout.Commit(head)
	repo := opened(t, checkout)
	c, err := repo.Read(t.Context(), change.Commits{Base: from, Head: to, Tree: to, Policy: from})
	rig.Must(t, err)
	rig.Must(t, repo.Load(t.Context(), c.Files))
	return c
}

func TestHunks(t *testing.T) {
	for name, c := range map[string]struct {
		base, head rig.Files
		want       []string
	}{
		"added":             {nil, rig.Files{"a": "x\ny"}, []string{"+x", "+y"}},
		"deleted":           {rig.Files{"a": "x\n"}, rig.Files{"a": rig.Deleted}, []string{"-x"}},
		"three of context":  {rig.Files{"a": "1\n2\n3\n4\n5\n"}, rig.Files{"a": "1\n2\n3\n4\n6\n"}, []string{" 2", " 3", " 4", "-5", "+6"}},
		"CRLF":              {rig.Files{"a": "x\r\ny\r\n"}, rig.Files{"a": "x\r\nz\r\n"}, []string{" x", "-y", "+z"}},
		"UTF-16":            {rig.Files{"a": "\xff\xfex\x00\n\x00"}, rig.Files{"a": "\xff\xfey\x00\n\x00"}, []string{"-x", "+y"}},
		"like a header":     {rig.Files{"a": "-- a/z\n"}, rig.Files{"a": "++ b/z\n"}, []string{"--- a/z", "+++ b/z"}},
		"odd name":          {rig.Files{"é \"\n": "x\n"}, rig.Files{"é \"\n": "y\n"}, []string{"-x", "+y"}},
		"hidden from diffs": {rig.Files{".gitattributes": "* -diff\n", "a": "x\n"}, rig.Files{"a": "y\n"}, []string{"-x", "+y"}},
		"link":              {rig.Files{"a": rig.Link("b")}, rig.Files{"a": rig.Link("../c")}, []string{"-b", "+../c"}},
		"becomes a link":    {rig.Files{"a": "b"}, rig.Files{"a": rig.Link("b")}, []string{"+b"}},
		"named as an image": {nil, rig.Files{"a.png": "<?php run();\n"}, []string{"+<?php run();"}},
	} {
		t.Run(name, func(t *testing.T) {
			files := loaded(t, c.base, c.head).Files
			same(t, "files", len(files), 1)
			same(t, "lines", marks(files[0]), c.want)
		})
	}
}

func TestRenames(t *testing.T) {
	c := loaded(t, rig.Files{"a.ts": rig.Lines("a", 20), "b.ts": rig.Lines("other", 9)},
		rig.Files{"a.ts": rig.Deleted, "b.ts": rig.Deleted, "x.ts": rig.Lines("a", 21), "y.ts": rig.Lines("other", 9)})
	same(t, "paths", c.Touched(), []string{"x.ts", "a.ts", "y.ts", "b.ts"})
	same(t, "same content", []bool{c.Files[0].SameContent(), c.Files[1].SameContent()}, []bool{false, true})
	same(t, "the edit", c.Files[0].Hunks[0][3:], change.Hunk{{Op: change.Added, Old: 21, New: 21}})
}

func TestTreeRead(t *testing.T) {
	c := loaded(t, rig.Files{"gone": "old\n"}, rig.Files{
		"gone": rig.Deleted, "link": rig.Link("../outside"), "crlf": "a\r\n", "data": "\x00\x01\x02", "huge": strings.Repeat("x", 8<<20+1), "z": "",
		"marked": "\ufeffa", "utf16": "\xff\xfea\x00", "latin1": "caf\xe9",
	})
	want := map[string]string{
		"link": "../outside", "crlf": "a\r\n", "z": "", "marked": "a", "utf16": "a", "latin1": "caf\xe9",
		"data": "[3 bytes, binary or too large to show]\n", "huge": "[8388609 bytes, binary or too large to show]\n",
	}
	for path, text := range want {
		got, err := c.Head.Read(path)
		rig.Must(t, err)
		same(t, path, got, text)
	}
	all, err := texts(t.Context(), c.Repo, c.Head)
	rig.Must(t, err)
	want["latin1"] = `caf\xe9`
	same(t, "each file", all, want)
	_, err = c.Head.Read("gone")
	same(t, "a deleted file is absent", errors.Is(err, fs.ErrNotExist), true)
	same(t, "the default branch", c.Trusted.Paths(), []string{"gone"})
}

func TestChangesShareTheDefaultBranchUntilItMoves(t *testing.T) {
	c := loaded(t, rig.Files{"a": "1"}, rig.Files{"b": "2"})
	again, err := c.Repo.Read(t.Context(), c.Commits)
	rig.Must(t, err)
	same(t, "listed once", again.Trusted == c.Trusted, true)
	c.Commits.Policy = c.Commits.Head
	moved, err := c.Repo.Read(t.Context(), c.Commits)
	rig.Must(t, err)
	same(t, "after a move", moved.Trusted.Paths(), []string{"a", "b"})
}

func TestEachStopsEarly(t *testing.T) {
	c := loaded(t, nil, rig.Files{"a": "text"})
	files := make([]change.Version, 50_000)
	for i := range files {
		files[i] = c.Files[0].New
	}
	full := errors.New("the disk is full")
	for _, want := range []error{full, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		var calls atomic.Int32
		err := c.Repo.Each(ctx, files, func(string, string) error {
			calls.Add(1)
			if errors.Is(want, full) {
				return full
			}
			cancel()
			return nil
		})
		cancel()
		if !errors.Is(err, want) || calls.Load() > 4 {
			t.Errorf("got %v after %d files, want %v at once", err, calls.Load(), want)
		}
	}
}

func TestTrackedIn(t *testing.T) {
	checkout, outside := rig.NewRepo(t), rig.TempDir(t)
	checkout.Commit(rig.Files{"out/run/report.json": "{}", "output/other": "", "file": "", "link": rig.Link(outside)})
	checkout.Write(rig.Files{"out/untracked": ""})
	rig.Must(t, os.Symlink(checkout.Dir, outside+"/way"))
	repo, in := opened(t, checkout), func(path string) string { return filepath.Join(checkout.Dir, path) }
	for folder, want := range map[string][]string{
		in("out"):            {in("out"), in("out/run/report.json")},
		in("out/new"):        {in("out/new")},
		in("file/below"):     {in("file/below"), in("file")},
		outside + "/cache":   {outside + "/cache"},
		outside + "/way/out": {in("out"), in("out/run/report.json")},
	} {
		path, tracked, err := repo.TrackedIn(t.Context(), folder)
		rig.Must(t, err)
		same(t, folder, append([]string{path}, tracked...), want)
	}
	for _, folder := range []string{in("link"), in("link/cache"), outside + "/way/link"} {
		if _, _, err := repo.TrackedIn(t.Context(), folder); err == nil || !strings.Contains(err.Error(), "symbolic link") {
			t.Errorf("%s: %v", folder, err)
		}
	}
}
