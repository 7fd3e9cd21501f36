package hook

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Position is a place in a model's turn at which we would like a say.
type Position struct {
	Name string
	// Event is the Codex hook there, or "" if Codex has none.
	Event string

	// sample calls for a reply that only a Handler gives, and want is a part of that reply.
	sample payload
	want   string
}

const (
	sampleFile       = "huge"
	sampleCredential = "sample-credential"
)

// Positions lists them all.
func Positions() []Position {
	call := func(command string) (p payload) {
		p.ToolInput.Command = command
		return p
	}
	return []Position{
		{"before-call", PreToolUse, call("touch file"), `"permissionDecision":"deny"`},
		{"input-choice", PreToolUse, call("cat " + sampleFile), `"updatedInput"`},
		{"after-tool", PostToolUse, payload{ToolResponse: json.RawMessage(`"` + sampleCredential + `"`)}, "credentials masked"},
		{"is-done", Stop, payload{Message: "no JSON"}, "Not accepted"},
		{Name: "step-start"}, {Name: "tool-choice"},
	}
}

// NewProbe returns a Handler for Position.Try, which may write in dir.
func NewProbe(dir string) (*Handler, error) {
	probe := &Handler{
		Dir: dir, Mask: strings.NewReplacer(sampleCredential, "").Replace,
		Commentary: func() bool { return false }, Meet: func(string) {},
	}
	return probe, os.WriteFile(filepath.Join(dir, sampleFile), make([]byte, hugeFile+1), 0o600)
}

// Try has fire send a sample of the position's hook. It fails unless that reaches probe, and its decision comes back.
func (p Position) Try(probe *Handler, fire func(payload []byte) (reply []byte, err error)) error {
	p.sample.Hook, p.sample.Dir = p.Event, probe.Dir
	sample, _ := json.Marshal(p.sample) // it holds strings and valid JSON
	before := len(probe.Observed().Records)
	reply, err := fire(sample)
	switch {
	case err != nil:
		return err
	case len(probe.Observed().Records) == before:
		return errors.New("its command ran, but did not reach this process")
	case !json.Valid(reply) || !strings.Contains(string(reply), p.want):
		return errors.New("its command did not hand our decision back")
	default:
		return nil
	}
}
