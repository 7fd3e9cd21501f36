package delegate

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/council-action/council-action/internal/testkit/rig"
)

func plant(tb testing.TB, root string, files int) {
	for i := range files {
		dir := filepath.Join(root, fmt.Sprint(i/5000), fmt.Sprint(i/50))
		if err := cmp.Or(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), []byte("x"), 0o600)); err != nil {
			tb.Fatal(err)
		}
	}
}

func TestASmallFolderGoesAtOnceAndALargeOneSoonAndNoLinkIsFollowed(t *testing.T) {
	for _, files := range []int{500, manyFiles} {
		root, outside := t.TempDir(), t.TempDir()
		plant(t, root, files)
		plant(t, outside, 1)
		rig.Must(t, os.Symlink(outside, filepath.Join(root, "0", "link")))
		rig.Must(t, remove(root))
		for giveUp := time.Now().Add(time.Minute); files == manyFiles && exists(root) && time.Now().Before(giveUp); {
			time.Sleep(10 * time.Millisecond)
		}
		if exists(root) || !exists(filepath.Join(outside, "0/0/0")) {
			t.Errorf("%d files: the folder is still there, or what it linked to is gone", files)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
