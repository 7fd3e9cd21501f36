package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"
)

// Timeout is how long Codex waits for a hook.
const Timeout = time.Minute

// Serve answers hooks on a Unix socket until stop is called. The process that
// Codex starts for a hook only passes it on, so no state and no list of
// credentials is ever on disk, and no hook pays to compile gitleaks' rules.
func (h *Handler) Serve(ctx context.Context, socket string) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return nil, fmt.Errorf("%w (set TMPDIR to a short, writable path)", err)
	}
	var open sync.WaitGroup
	open.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			open.Go(func() { h.answer(conn) })
		}
	})
	return func() {
		_ = listener.Close()
		open.Wait()
	}, nil
}

// answer drops what it cannot read. That leaves no record, and a missing record fails the delegation.
func (h *Handler) answer(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(Timeout))
	var p payload
	if data, err := io.ReadAll(conn); err != nil || json.Unmarshal(data, &p) != nil {
		return
	}
	if r := h.handle(p); r != (reply{}) {
		_ = json.NewEncoder(conn).Encode(r)
	}
}

// Relay passes one hook's payload to the Handler at socket, and its reply back.
func Relay(socket string, payload io.Reader, reply io.Writer) error {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return err
	}
	defer conn.Close()
	_, sendErr := io.Copy(conn, payload)
	closeErr := conn.CloseWrite()
	_, err = io.Copy(reply, conn)
	return errors.Join(sendErr, closeErr, err)
}
