package delegate

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// manyFiles is how many can be removed without keeping anyone waiting. A large repository's copy takes seconds.
const manyFiles = 10_000

// remove removes a folder. It leaves a large one to an `rm` that outlives us, so that the verdict does not wait for it.
func remove(root string) error {
	if !holdsMoreThan(root, manyFiles) {
		return os.RemoveAll(root)
	}
	rm := exec.Command("rm", "-rf", "--", root)
	// When a job ends, GitHub's runner kills the processes that have its tracking variable. A terminal that closes signals its session.
	rm.Env = []string{}
	rm.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := rm.Start(); err != nil {
		return os.RemoveAll(root)
	}
	go func() { _ = rm.Wait() }()
	return nil
}

func holdsMoreThan(root string, limit int) bool {
	seen := 0
	_ = filepath.WalkDir(root, func(string, fs.DirEntry, error) error {
		seen++
		if seen > limit {
			return filepath.SkipAll
		}
		return nil
	})
	return seen > limit
}
