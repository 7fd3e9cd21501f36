package change

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"sync"
)

// maxFileBytes is the size of the largest file that is read whole.
const maxFileBytes = 8 << 20

// blobReader keeps one `git cat-file` running, since a review reads thousands of files.
type blobReader struct {
	repo *Repo
	mu   sync.Mutex
	cmd  *exec.Cmd
	in   io.WriteCloser
	out  *bufio.Reader
}

// read returns up to maxFileBytes of a blob, and its whole size.
func (b *blobReader) read(id string) (data []byte, size int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd == nil {
		if err := b.start(); err != nil {
			return nil, 0, err
		}
	}
	if _, err := fmt.Fprintln(b.in, id); err != nil {
		return nil, 0, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := b.out.ReadString('\n')
	if err != nil {
		return nil, 0, fmt.Errorf("git cat-file: %w", err)
	}
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, 0, fmt.Errorf("git object %s is missing from the checkout", id)
	}
	data = make([]byte, min(size, maxFileBytes))
	if _, err := io.ReadFull(b.out, data); err != nil {
		return nil, 0, fmt.Errorf("git cat-file: %w", err)
	}
	_, err = b.out.Discard(size - len(data) + 1)
	return data, size, err
}

func (b *blobReader) start() (err error) {
	cmd := b.repo.command(context.Background(), "cat-file", "--batch") // ended by close
	if b.in, err = cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	b.cmd, b.out = cmd, bufio.NewReaderSize(out, 64<<10)
	return nil
}

func (b *blobReader) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd != nil {
		_ = b.cmd.Process.Kill()
		_ = b.cmd.Wait()
	}
}
