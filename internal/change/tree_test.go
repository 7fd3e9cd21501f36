package change_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
)

func TestATreeThatIsListedAheadIsListedOnce(t *testing.T) {
	s := newServer(t)
	want, err := opened(t, s.Repo).Tree(t.Context(), s.tip)
	rig.Must(t, err)
	checkout := s.checkout(t, kind{})
	trace := filepath.Join(t.TempDir(), "trace")
	t.Setenv("GIT_TRACE", trace)
	repo := opened(t, checkout)

	repo.ListAhead(t.Context(), s.tip, s.tip)
	ended, end := context.WithCancel(t.Context())
	end() // so that Tree can start no listing of its own
	got, err := repo.Tree(ended, s.tip)
	rig.Must(t, err)

	same(t, "paths", got.Paths(), want.Paths())
	same(t, "a blob", got.Blob("NEWS.md"), s.Git("rev-parse", s.tip+":NEWS.md"))
	commands, err := os.ReadFile(trace)
	rig.Must(t, err)
	same(t, "listings", strings.Count(string(commands), "git ls-tree"), 1)
}

func TestListingAheadOfAFetchDoesNotSpoilTheTree(t *testing.T) {
	s := newServer(t)
	for _, options := range []string{"--depth=1", "--depth=1 --filter=tree:0"} {
		repo := opened(t, s.checkout(t, kind{fetch: options}))
		repo.ListAhead(t.Context(), s.earlier)
		_, err := repo.Fetch(t.Context(), s.earlier)
		rig.Must(t, err)
		tree, err := repo.Tree(t.Context(), s.earlier)
		rig.Must(t, err)
		same(t, options, tree.Blob("src/a.ts"), s.Git("rev-parse", s.earlier+":src/a.ts"))
	}
}
