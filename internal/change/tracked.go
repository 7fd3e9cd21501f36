package change

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// TrackedIn returns the real path of one of our folders, and the files in it that
// came from git, which a change could have put there. It refuses a path that
// leads through a symbolic link in the checkout.
func (r *Repo) TrackedIn(ctx context.Context, folder string) (path string, tracked []string, err error) {
	abs, err := filepath.Abs(folder)
	if err != nil {
		return "", nil, err
	}
	path = "/"
	for name := range strings.SplitSeq(abs, "/") {
		_, inside := r.relative(path)
		path = filepath.Join(path, name)
		if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		if inside {
			return "", nil, fmt.Errorf("%s is a symbolic link in the checkout, and is not followed", path)
		}
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return "", nil, err
		}
	}
	rel, inside := r.relative(path)
	if !inside {
		return path, nil, nil
	}
	// Listing from the top folder also finds a submodule that holds the folder.
	top, _, _ := strings.Cut(rel, "/")
	out, err := r.git(ctx, "ls-files", "-z", "--", top)
	for _, file := range fields(out) {
		file = filepath.Join(r.Root, file)
		if Within(file, path) || Within(path, file) {
			tracked = append(tracked, file)
		}
	}
	return path, tracked, err
}

func (r *Repo) relative(path string) (rel string, inside bool) {
	rel, err := filepath.Rel(r.Root, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// Within reports whether path is folder or lies below it.
func Within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }
