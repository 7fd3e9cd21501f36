package change

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/council-action/council-action/internal/change/filetype"
	"github.com/council-action/council-action/internal/text"
)

// maxFileBytes is the size of the largest file that is read whole.
const maxFileBytes = 8 << 20

// catFile is a running `git cat-file --batch`.
type catFile struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
	// stderr may be read once cmd has ended.
	stderr strings.Builder
}

func (r *Repo) catFile(ctx context.Context, options ...string) (c *catFile, err error) {
	c = &catFile{cmd: r.command(ctx, append([]string{"cat-file", "--batch"}, options...)...)}
	c.cmd.Stderr = &c.stderr
	c.in, err = c.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.out = bufio.NewReaderSize(out, 64<<10)
	return c, c.cmd.Start()
}

// next returns up to maxFileBytes of the blob that was asked for, and its whole size.
func (c *catFile) next(id string) (data []byte, size int, err error) {
	header, err := c.out.ReadString('\n')
	if err != nil {
		return nil, 0, fmt.Errorf("git object %s cannot be read from the checkout: %w", id, c.failed(err))
	}
	size, err = strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(header, id+" blob ")))
	if err != nil {
		return nil, 0, explain(c.failed(err), "git object %s is missing from the checkout", id)
	}
	data = make([]byte, min(size, maxFileBytes))
	if _, err := io.ReadFull(c.out, data); err != nil {
		return nil, 0, c.failed(err)
	}
	_, err = c.out.Discard(size - len(data) + 1)
	return data, size, err
}

// failed ends git, and returns what it said.
func (c *catFile) failed(err error) error {
	c.stop()
	return newFailure(c.cmd, c.stderr.String(), err)
}

func (c *catFile) stop() {
	_ = c.cmd.Process.Kill()
	_ = c.cmd.Wait()
}

// blobReader keeps one catFile running, since a review reads thousands of files.
type blobReader struct {
	start  func() (*catFile, error)
	cancel context.CancelFunc
	mu     sync.Mutex
	cat    *catFile
}

// newBlobReader outlives ctx, since a cancelled run still checks the findings that it has.
func newBlobReader(ctx context.Context, r *Repo) *blobReader {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	return &blobReader{start: func() (*catFile, error) { return r.catFile(ctx) }, cancel: cancel}
}

// read returns up to maxFileBytes of a blob, and its whole size.
func (b *blobReader) read(id string) (data []byte, size int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cat == nil {
		cat, err := b.start()
		if err != nil {
			return nil, 0, err
		}
		b.cat = cat
	}
	if _, err = fmt.Fprintln(b.cat.in, id); err == nil {
		data, size, err = b.cat.next(id)
	}
	if err != nil { // git may have ended, and the next file may still be readable
		b.cat.stop()
		b.cat = nil
	}
	return data, size, err
}

func (b *blobReader) close() {
	b.cancel() // ends a read that holds the lock
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cat != nil {
		b.cat.stop()
		b.cat = nil
	}
}

// rawText is the text of a blob, as text.Raw gives it. For a binary or oversized one, that is a line which says so.
func rawText(path string, data []byte, size int) string {
	if size <= maxFileBytes {
		content := text.Raw(data)
		if !strings.Contains(content, "\x00") || !filetype.Binary(text.Replace(content)) {
			return showNULs(filetype.WithoutImages(path, content))
		}
	}
	return fmt.Sprintf("[%d bytes, binary or too large to show]\n", size)
}

// Neighbouring files go to one worker, since two that write in one folder wait for each other.
const (
	batchFiles = 128
	batchBytes = 1 << 20
	maxWorkers = 4
)

type blob struct {
	path string
	data []byte
	size int
}

// Each calls do, several at a time, with the text of each file as a model sees it. It stops at the first error.
// It has a git process of its own, so it holds up no other reader.
func (r *Repo) Each(ctx context.Context, files []Version, do func(path, text string) error) error {
	ids := blobIDs(files)
	if err := r.prefetch(ctx, ids); err != nil || len(files) == 0 {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	cat, err := r.catFile(ctx, "--buffer")
	if err != nil {
		return err
	}
	defer cat.stop()
	go func() {
		_, _ = io.WriteString(cat.in, strings.Join(ids, "\n")+"\n") // if git has ended, the reader says so
		_ = cat.in.Close()
	}()

	batches := make(chan []blob, 1)
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		group.Go(func() error { return work(ctx, batches, do) })
	}
	group.Go(func() error {
		defer close(batches)
		return cat.feed(ctx, files, batches)
	})
	return group.Wait()
}

func blobIDs(files []Version) []string {
	ids := make([]string, len(files))
	for i, f := range files {
		ids[i] = f.Blob
	}
	return ids
}

func (c *catFile) feed(ctx context.Context, files []Version, batches chan<- []blob) error {
	var batch []blob
	held := 0
	for i, f := range files {
		data, size, err := c.next(f.Blob)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("reading %s: %w", f.Path, err)
		}
		batch, held = append(batch, blob{f.Path, data, size}), held+len(data)
		if len(batch) < batchFiles && held < batchBytes && i < len(files)-1 {
			continue
		}
		select {
		case batches <- batch:
			batch, held = nil, 0
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func work(ctx context.Context, batches <-chan []blob, do func(path, text string) error) error {
	for batch := range batches {
		for _, b := range batch {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := do(b.path, text.Escape(rawText(b.path, b.data, b.size))); err != nil {
				return err
			}
		}
	}
	return nil
}
