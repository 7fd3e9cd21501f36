package change

import (
	"errors"
	"strings"
	"testing"

	"github.com/council-action/council-action/internal/testkit/rig"
)

func TestOnlyTextCountsTowardsTheLimit(t *testing.T) {
	const limit = 100
	words := strings.Repeat("word\n", 12)
	data := strings.Repeat("\x00\x01", 60)
	huge := strings.Repeat("x", maxFileBytes+1)
	for name, c := range map[string]struct {
		base, head rig.Files
		// refused says whether it is, and read whether any content was read to tell.
		refused, read bool
	}{
		"at the limit":       {nil, rig.Files{"a.go": words, "b.go": words[:40]}, false, false},
		"past it":            {nil, rig.Files{"a.go": words, "b.csv": words[:41], "c": data}, true, false},
		"both sides":         {rig.Files{"a.go": words}, rig.Files{"a.go": words + "x"}, true, false},
		"deleted":            {rig.Files{"a.go": words + words}, rig.Files{"a.go": rig.Deleted}, true, false},
		"images":             {nil, rig.Files{"a.go": words, "b.png": data}, false, false},
		"a file too large":   {rig.Files{"a.go": words + words}, rig.Files{"a.go": huge}, false, false},
		"a base too large":   {rig.Files{"a.go": huge}, rig.Files{"a.go": words}, false, false},
		"a small unknown":    {nil, rig.Files{"a.dat": words}, false, false},
		"unknown, and text":  {nil, rig.Files{"a.go": words, "b.dat": words}, true, true},
		"unknown, and bytes": {nil, rig.Files{"a.go": words, "b.dat": data}, false, true},
	} {
		checkout := rig.NewRepo(t)
		base, head := checkout.Commit(c.base), checkout.Commit(c.head)
		repo, err := Open(t.Context(), checkout.Dir)
		rig.Must(t, err)
		t.Cleanup(repo.Close)
		files, err := repo.Diff(t.Context(), base, head)
		rig.Must(t, err)
		err = repo.checkSize(t.Context(), files, limit)
		if read := repo.blobs.cat != nil; errors.Is(err, errTooLarge) != c.refused || !c.refused && err != nil || read != c.read {
			t.Errorf("%s: got %v, read %v", name, err, read)
		}
	}
}
