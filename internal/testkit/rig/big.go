package rig

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
)

// Bulk is the part of a repository that its pull request leaves alone.
type Bulk struct {
	// Files are source files of about 1.3 kB, twenty to a folder.
	Files int
	// Images are files of ImageBytes that do not compress.
	Images, ImageBytes int
}

// BulkFile returns the path and the content of one of a Bulk's source files.
func BulkFile(n int) (path, content string) {
	return fmt.Sprintf("lib/area%d/pkg%d/unit%d.ts", n/1000, n/20, n), Lines(fmt.Sprint("u", n), 40)
}

// NewBigWorld is NewWorld with bulk beside base. Its origin has no working tree, so it takes no Push or Land.
// After the topic branches off, main gains one more commit.
func NewBigWorld(t T, binary string, bulk Bulk, base, head Files) *World {
	t.Helper()
	w := newWorld(t, binary)
	w.Origin.fastImport(func(out io.Writer) {
		commit := func(branch, from string, files Files) {
			fmt.Fprintf(out, "commit refs/heads/%s\ncommitter rig <rig@example.com> 1700000000 +0000\ndata 6\nChange\n%s", branch, from)
			for path, content := range files {
				importFile(out, path, content)
			}
		}
		commit("main", "", base)
		for n := range bulk.Files {
			path, content := BulkFile(n)
			importFile(out, path, content)
		}
		noise, image := rand.NewChaCha8([32]byte{}), make([]byte, bulk.ImageBytes)
		for n := range bulk.Images {
			_, _ = noise.Read(image) // it cannot fail
			importFile(out, fmt.Sprintf("assets/set%d/photo%d.png", n/50, n), "\x89PNG\r\n\x1a\n\x00"+string(image))
		}
		commit("topic", "from refs/heads/main\n", head)
		commit("main", "", Files{"NEWS.md": "Something else landed.\n"})
	})
	w.GitHub.Head = w.Origin.Git("rev-parse", "topic")
	w.refresh()
	return w
}

func importFile(out io.Writer, path, content string) {
	fmt.Fprintf(out, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
}

// fastImport makes no deltas, so that each file costs as much to read as one that resembles no other.
func (r *Repo) fastImport(write func(io.Writer)) {
	r.t.Helper()
	cmd := r.command("-c", "pack.compression=1", "fast-import", "--quiet", "--depth=0")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	pipe, err := cmd.StdinPipe()
	Must(r.t, err)
	Must(r.t, cmd.Start())
	in := bufio.NewWriterSize(pipe, 1<<20)
	write(in)
	_, _ = in.Flush(), pipe.Close() // git fails if its input is cut short
	if err := cmd.Wait(); err != nil {
		r.t.Fatalf("git fast-import: %v\n%s", err, stderr.String())
	}
}
