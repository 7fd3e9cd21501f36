package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/policy"
	"github.com/council-action/council-action/internal/secrets"
	"github.com/council-action/council-action/internal/testkit/rig"
)

const ownKey = "our-own-key-of-some-length"

// between makes the workspace of a change, in which nothing below excluded/ is loaded.
func between(t *testing.T, checkout *rig.Repo, base, head string, named ...string) *Workspace {
	t.Helper()
	repo, err := change.Open(t.Context(), checkout.Dir)
	rig.Must(t, err)
	t.Cleanup(repo.Close)
	c, err := repo.Read(t.Context(), change.Commits{Base: base, Head: head, Tree: head, Policy: base})
	rig.Must(t, err)
	loaded := slices.DeleteFunc(slices.Clone(c.Files), func(f *change.File) bool { return f.SameContent() || change.Within(f.Path, "excluded") })
	rig.Must(t, repo.Load(t.Context(), loaded))
	w, err := New(t.Context(), Contents{Change: c, Loaded: loaded, Rules: secrets.Default(), Secrets: []string{ownKey}, Named: named})
	rig.Must(t, err)
	return w
}

func wantCopy(t *testing.T, w *Workspace, want rig.Files) {
	t.Helper()
	dir, got := rig.TempDir(t), rig.Files{}
	rig.Must(t, errors.Join(w.CopyTo(t.Context(), dir+"/head"), w.CopyChangeTo(t.Context(), dir)))
	rig.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			t.Errorf("%s is no plain file", path)
		}
		data, err := os.ReadFile(path)
		got[strings.TrimPrefix(path, dir+"/")] = string(data)
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("the copy holds\n%q, want\n%q", got, want)
	}
}

func credential(seed string) string { return fmt.Sprintf("ghp_%.18x\n", sha256.Sum256([]byte(seed))) }

func TestTheCopyHoldsTheHeadTheBaseAndTheList(t *testing.T) {
	checkout, masked := rig.NewRepo(t), secrets.Masked+"\n"
	base := checkout.Commit(rig.Files{
		"edited": credential("removed"), "deleted": "gone\n", "moved": "only moved\n", "both": rig.Lines("b", 9), "excluded/env": credential("old"),
		"unchanged": ownKey + "\n", "link": rig.Link("../outside"), "was-data": "\x00\x01", "logo.PNG": "\x00\x01", "shell.png": "<?php a();\n",
	})
	head := checkout.Commit(rig.Files{
		"edited": "clean\n", "deleted": rig.Deleted, "moved": rig.Deleted, "to/moved": "only moved\n", "both": rig.Deleted, "to/both": rig.Lines("b", 10),
		"excluded/env": credential("new"), "was-data": "text\n", "shell.png": "<?php b();\n", "odd\nname": credential("added"),
	})
	wantCopy(t, between(t, checkout, base, head), rig.Files{
		"head/edited": "clean\n", "head/to/moved": "only moved\n", "head/to/both": rig.Lines("b", 10), "head/excluded/env": masked, "head/unchanged": masked,
		"head/link": "../outside", "head/was-data": "text\n", "head/logo.PNG": notCopied, "head/shell.png": "<?php b();\n", "head/odd\nname": masked,
		"base/edited": masked, "base/deleted": "gone\n", "base/moved": "only moved\n", "base/both": rig.Lines("b", 9), "base/excluded/env": masked,
		"base/was-data": "[2 bytes, binary or too large to show]\n", "base/shell.png": "<?php a();\n",
		"changed.txt": "deleted\tdeleted\nmodified\tedited\nmodified\texcluded/env\nadded\t\"odd\\nname\"\nmodified\tshell.png\n" +
			"renamed and modified\tboth\tto/both\nrenamed\tmoved\tto/moved\nmodified\twas-data\n",
	})
}

func TestAScanAndARequestHaveNoBase(t *testing.T) {
	checkout := rig.NewRepo(t)
	base, head := checkout.Commit(rig.Files{"a": "1\n", "named.png": "text\n"}), checkout.Commit(rig.Files{"a": "2\n"})
	for _, w := range []*Workspace{between(t, checkout, "", head), between(t, checkout, base, head, "named.png")} {
		wantCopy(t, w, rig.Files{"head/a": "2\n", "head/named.png": "text\n"})
		if list := w.ChangeList(); list != "" {
			t.Errorf("the list is %q", list)
		}
	}
}

func TestOnlyAScanLeavesTheFilesOutsideItsPathsUnsearched(t *testing.T) {
	checkout, masked := rig.NewRepo(t), secrets.Masked+"\n"
	empty, head := checkout.Commit(nil), checkout.Commit(rig.Files{"in": credential("in"), "out": credential("out") + ownKey})
	for base, want := range map[string]rig.Files{
		"":    {"head/in": masked, "head/out": credential("out") + secrets.Masked},
		empty: {"head/in": masked, "head/out": masked + secrets.Masked, "changed.txt": "added\tin\nadded\tout\n"},
	} {
		c, err := between(t, checkout, head, head).change.Repo.Read(t.Context(), change.Commits{Base: base, Head: head, Tree: head})
		rig.Must(t, err)
		settings, err := policy.Resolve(policy.Values{"paths": "in"})
		rig.Must(t, err)
		w, err := New(t.Context(), Contents{Change: c, Rules: secrets.Default(), Secrets: []string{ownKey}, Paths: settings.Paths})
		rig.Must(t, err)
		wantCopy(t, w, want)
	}
}

func TestPathsThatGitWouldRefuseAreNotCopied(t *testing.T) {
	for path, want := range map[string]bool{
		"a/b": true, ".github/x": true, "a.git/x": true, "..a": true,
		".git/config": false, "a/.GIT/x": false, "../a": false, "a/../b": false, "/a": false, "./a": false,
	} {
		if checksOut(path) != want {
			t.Errorf("%q: want %t", path, want)
		}
	}
}

func TestACancelledCopyFails(t *testing.T) {
	checkout := rig.NewRepo(t)
	w := between(t, checkout, checkout.Commit(rig.Files{"a": "1\n"}), checkout.Commit(rig.Files{"a": "2\n"}))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, err := range []error{w.CopyTo(ctx, rig.TempDir(t)), w.CopyChangeTo(ctx, rig.TempDir(t))} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
