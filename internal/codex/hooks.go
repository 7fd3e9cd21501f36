package codex

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const hooksFile = "hooks.json"

// Hooks is the content of hooks.json.
type Hooks struct {
	Events map[string][]hookGroup `json:"hooks"`
}

type hookGroup struct {
	Hooks []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// NewHooks wires one shell command to each of events.
func NewHooks(command string, timeout time.Duration, events ...string) Hooks {
	h := Hooks{Events: map[string][]hookGroup{}}
	for _, event := range events {
		h.Events[event] = []hookGroup{{[]hookCommand{{"command", command, int(timeout.Seconds())}}}}
	}
	return h
}

// FireHook makes a home as a call does, and runs the command that it wires to event as
// Codex would, with payload as its input. It needs no Codex, so the zero Install will do.
func (i *Install) FireHook(ctx context.Context, home string, s Setup, event string, payload []byte) ([]byte, error) {
	if err := i.writeHome(home, s); err != nil {
		return nil, err
	}
	var written Hooks
	data, _ := os.ReadFile(filepath.Join(home, hooksFile))
	_ = json.Unmarshal(data, &written) // what cannot be read wires nothing
	groups := written.Events[event]
	if len(groups) == 0 || len(groups[0].Hooks) == 0 {
		return nil, fmt.Errorf("%s has no %s command", hooksFile, event)
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var stdout bytes.Buffer
	var stderr strings.Builder
	cmd := i.process(ctx, home, s.Dir, "/bin/sh", "-c", groups[0].Hooks[0].Command)
	cmd.Stdin = bytes.NewReader(payload)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := run(cmd); err != nil {
		return nil, fmt.Errorf("the %s command in %s failed: %w: %s", event, hooksFile, err, stderr.String())
	}
	return stdout.Bytes(), nil
}
