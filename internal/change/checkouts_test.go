package change_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/council-action/council-action/internal/change"
	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/testkit/rig"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func opened(t *testing.T, checkout *rig.Repo) *change.Repo {
	t.Helper()
	repo, err := change.Open(t.Context(), checkout.Dir)
	rig.Must(t, err)
	t.Cleanup(repo.Close)
	return repo
}

// noise does not compress, so its size shows in what origin sends.
func noise(seed byte) []byte {
	data := make([]byte, bigBytes)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// server is an origin with a pull request of two commits, which keeps count of what it serves.
type server struct {
	*rig.Repo
	t                               *testing.T
	base, earlier, head, tip, merge string
	log                             string
}

// bigBytes is the size of the image and of the large text, which nothing else comes near.
const bigBytes = 200_000

func newServer(t *testing.T) *server {
	s := &server{Repo: rig.NewRepo(t), t: t, log: rig.TempDir(t)}
	s.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	s.Git("config", "uploadpack.allowFilter", "true")
	s.Commit(rig.Files{"ancient.txt": fmt.Sprintf("%x", noise(1))})
	files := rig.Many(40, 3)
	files["ancient.txt"] = rig.Deleted
	files["logo.png"] = "\x00" + string(noise(2))
	files["docs/large.txt"] = fmt.Sprintf("%x", noise(3))
	files["src/a.ts"], files["src/b.ts"] = "one\n", "two\n"
	files["src/.gitattributes"], files[".gitattributes"] = "b.ts linguist-generated\n", "*.gen linguist-generated\n"
	files[".github/council.yml"] = "fail-on: high\n"
	files["src/REVIEW.md"] = "Mind the nulls.\n"
	files["AGENTS.md"] = "Build it.\n"
	s.base = s.Commit(files)
	s.Git("checkout", "--quiet", "-b", "topic")
	s.earlier = s.Commit(rig.Files{"src/a.ts": "one\nfirst try\n"})
	s.head = s.Commit(rig.Files{"src/a.ts": "one\nsecond try\n", "src/b.ts": "three\n"})
	s.Git("checkout", "--quiet", "main")
	s.tip = s.Commit(rig.Files{"NEWS.md": "News.\n"})
	s.merge = s.Git("commit-tree", s.Git("merge-tree", "--write-tree", s.tip, s.head), "-p", s.tip, "-p", s.head, "-m", "Merge")
	s.Git("update-ref", "refs/pull/1/merge", s.merge)
	script := fmt.Sprintf("#!/bin/sh\nprintf . >>%[1]s/requests\ngit upload-pack \"$@\" | tee -a %[1]s/bytes\n", s.log)
	rig.Must(t, os.WriteFile(s.log+"/serve", []byte(script), 0o755))
	return s
}

// served returns the requests and the bytes since the last call.
func (s *server) served() (requests, bytes int) {
	take := func(name string) int {
		data, _ := os.ReadFile(filepath.Join(s.log, name)) // absent if nothing was served
		rig.Must(s.t, os.RemoveAll(filepath.Join(s.log, name)))
		return len(data)
	}
	return take("requests"), take("bytes")
}

// kind is a way to check out the merge commit.
type kind struct {
	fetch       string
	ref, sparse bool
}

func (s *server) checkout(t *testing.T, k kind) *rig.Repo {
	r := rig.NewRepo(t)
	r.Git("remote", "add", "origin", "file://"+s.Dir)
	r.Git("config", "remote.origin.uploadpack", "sh "+s.log+"/serve")
	want := s.merge
	if k.ref {
		want += ":refs/remotes/pull/1/merge"
	}
	r.Git(append(strings.Fields("fetch --quiet "+k.fetch), "origin", want)...)
	if k.sparse {
		r.Git("sparse-checkout", "set", "--no-cone", "/docs/")
	}
	r.Git("checkout", "--quiet", "--detach", s.merge)
	s.served()
	return r
}

func marks(f *change.File) (lines []string) {
	for _, hunk := range f.Hunks {
		for _, l := range hunk {
			lines = append(lines, string(l.Op)+f.Text(l))
		}
	}
	return lines
}

// texts reads every file of a tree but its media.
func texts(ctx context.Context, repo *change.Repo, tree *change.Tree) (map[string]string, error) {
	var files []change.Version
	for _, path := range tree.Paths() {
		if !filetype.Media(path) {
			files = append(files, change.Version{Path: path, Blob: tree.Blob(path)})
		}
	}
	var mu sync.Mutex
	all := map[string]string{}
	return all, repo.Each(ctx, files, func(path, text string) error {
		mu.Lock()
		defer mu.Unlock()
		all[path] = text
		return nil
	})
}

func TestEveryCheckoutReadsTheSameAndFetchesOnlyWhatItLacks(t *testing.T) {
	s := newServer(t)
	for name, c := range map[string]struct {
		kind
		requests int
	}{
		"full":                   {kind{ref: true}, 1},
		"full, no ref":           {kind{}, 1},
		"shallow":                {kind{fetch: "--depth=1", ref: true}, 2},
		"shallow, no ref":        {kind{fetch: "--depth=1"}, 2},
		"sparse":                 {kind{fetch: "--depth=1", ref: true, sparse: true}, 2},
		"blobless":               {kind{fetch: "--depth=1 --filter=blob:none", ref: true}, 4},
		"blobless, sparse":       {kind{fetch: "--depth=1 --filter=blob:none", sparse: true}, 7},
		"blobless, with history": {kind{fetch: "--filter=blob:none", sparse: true}, 6},
		"treeless, sparse":       {kind{fetch: "--depth=1 --filter=tree:0", sparse: true}, 7},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, checkout := t.Context(), s.checkout(t, c.kind)
			state := func() string { return checkout.Git("for-each-ref") + checkout.Git("config", "--list", "--local") }
			repo := opened(t, checkout)
			was := state()
			shallow := strings.Contains(c.fetch, "--depth")
			_, err := repo.Commit(ctx, s.base)
			same(t, "the base is missing", err != nil, shallow)
			same(t, "parents", repo.Parents(ctx, s.merge), []string{s.tip, s.head})

			tip, err := repo.Fetch(ctx, "refs/heads/main", s.base, s.head)
			rig.Must(t, err)
			same(t, "tip", tip, s.tip)
			ch, err := repo.Read(ctx, change.Commits{Base: s.base, Head: s.head, Tree: s.head, Policy: tip})
			rig.Must(t, err)
			for path, want := range map[string]string{".github/council.yml": "fail-on: high\n", "src/REVIEW.md": "Mind the nulls.\n", "AGENTS.md": "Build it.\n"} {
				got, err := ch.Trusted.Read(path)
				rig.Must(t, err)
				same(t, path, got, want)
			}
			generated, err := repo.Attributes(ctx, s.base, []string{"src/a.ts", "src/b.ts", "deep/down/c.gen"})
			rig.Must(t, err)
			same(t, "generated", generated, map[string]change.Attributes{
				"src/a.ts": {}, "src/b.ts": {Generated: true}, "deep/down/c.gen": {Generated: true},
			})
			rig.Must(t, repo.Load(ctx, ch.Files))
			same(t, "diff", marks(ch.Files[0]), []string{" one", "+second try"})

			// An earlier commit is compared with the head while the whole tree is being read.
			var all map[string]string
			done := make(chan error, 1)
			go func() {
				var err error
				all, err = texts(ctx, repo, ch.Head)
				done <- err
			}()
			earlier, err := repo.Fetch(ctx, s.earlier)
			rig.Must(t, err)
			since, err := repo.Diff(ctx, earlier, s.head)
			rig.Must(t, err)
			rig.Must(t, repo.Load(ctx, since))
			same(t, "diff since", marks(since[0]), []string{" one", "-first try", "+second try"})
			rig.Must(t, <-done)
			same(t, "files read", len(all), len(ch.Head.Paths())-1)
			same(t, "an unchanged file", all["pkg3/unit39.ts"], rig.Lines("u39", 3))

			if requests, bytes := s.served(); requests > c.requests || bytes > bigBytes/10 {
				t.Errorf("origin served %d bytes in %d requests, want no large file and at most %d", bytes, requests, c.requests)
			}
			same(t, "refs and configuration", state(), was)
			same(t, "shallow", repo.Shallow(ctx), shallow)
		})
	}
}

func TestManyMissingFilesComeInOneRequest(t *testing.T) {
	s := newServer(t)
	files := rig.Files{}
	for n := range 2100 {
		files[fmt.Sprint("many/", n)] = fmt.Sprintln(n)
	}
	s.merge = s.Commit(files)
	repo := opened(t, s.checkout(t, kind{fetch: "--depth=1 --filter=blob:none", sparse: true}))
	tree, err := repo.Tree(t.Context(), s.merge)
	rig.Must(t, err)
	for _, want := range []int{1, 0} {
		all, err := texts(t.Context(), repo, tree)
		rig.Must(t, err)
		same(t, "a file", all["many/2099"], "2099\n")
		requests, bytes := s.served()
		same(t, "requests", requests, want)
		same(t, "a large file was sent", bytes > bigBytes, false)
	}
}

func TestAFileThatCannotBeFetchedIsAnError(t *testing.T) {
	s := newServer(t)
	checkout := s.checkout(t, kind{fetch: "--depth=1 --filter=blob:none", sparse: true})
	checkout.Git("remote", "set-url", "origin", "file://"+rig.TempDir(t))
	repo := opened(t, checkout)
	tree, err := repo.Tree(t.Context(), s.merge)
	rig.Must(t, err)
	if _, err := texts(t.Context(), repo, tree); err == nil || !strings.Contains(err.Error(), "cannot be fetched") {
		t.Errorf("reading the tree: %v", err)
	}
	if text, err := tree.Read("src/a.ts"); err == nil {
		t.Errorf("a missing file reads as %q", text)
	}
	_, err = tree.Read("docs/large.txt")
	rig.Must(t, err)
}

func TestAttributesOutsideASparseConeStillApply(t *testing.T) {
	s := newServer(t)
	s.Git("sparse-checkout", "set", "--cone", "--sparse-index", "docs")
	generated, err := opened(t, s.Repo).Attributes(t.Context(), s.base, []string{"src/a.ts", "src/b.ts"})
	rig.Must(t, err)
	same(t, "generated", generated, map[string]change.Attributes{"src/a.ts": {}, "src/b.ts": {Generated: true}})
}

func TestFetch(t *testing.T) {
	s, ctx := newServer(t), t.Context()
	checkout := s.checkout(t, kind{fetch: "--depth=2"})
	repo := opened(t, checkout)

	got, err := repo.Fetch(ctx, s.head, s.tip)
	rig.Must(t, err)
	requests, _ := s.served()
	same(t, "commits that it has", fmt.Sprint(got, requests), fmt.Sprint(s.head, 0))

	got, err = repo.Fetch(ctx, s.tip, "topic")
	rig.Must(t, err)
	same(t, "the first commit", got, s.tip)
	same(t, "the history that was checked out", checkout.Git("rev-parse", "HEAD^2"), s.head)

	for ref, cause := range map[string]string{"main:refs/heads/x": "is not a branch", "main\ntopic": "is not a branch", "gone": "couldn't find remote ref"} {
		if _, err := repo.Fetch(ctx, ref); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("fetching %q: %v", ref, err)
		}
	}

	rig.Must(t, repo.Unshallow(ctx, s.tip, s.head))
	base, err := repo.MergeBase(ctx, s.tip, s.head)
	rig.Must(t, err)
	same(t, "merge base", base, s.base)
}

func TestAFetchBuildsOnTheOneBefore(t *testing.T) {
	s := newServer(t)
	repo := opened(t, s.checkout(t, kind{fetch: "--depth=1"}))
	first := s.Commit(rig.Files{"new.txt": fmt.Sprintf("%x", noise(4))})
	second := s.Commit(rig.Files{"NEWS.md": "More news.\n"})
	for i, commit := range []string{second, first} {
		_, err := repo.Fetch(t.Context(), commit)
		rig.Must(t, err)
		_, bytes := s.served()
		same(t, "the large file was sent", bytes > bigBytes, i == 0)
	}
}
